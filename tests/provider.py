"""A local stand-in for OpenAI's Chat Completions and Gemini's generateContent, on loopback.

    with FakeProvider(lambda asked: {"total": "12.50"}) as provider:
        os.environ.update(provider.environment)      # then use openai:test or gemini:test
        provider.script += [Failure(429, retry_after="1"), Say("{", "cut_off")]

`answer(asked)` and each entry of `script`, which comes first, is data, a `Say` or a `Failure`.
As the real APIs do, it turns down a wrong key, an unknown model and an unsupported schema.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789"
MODELS = ("test", "other")

_FINISH = {
    "openai": {"whole": "stop", "cut_off": "length", "filtered": "content_filter"},
    "gemini": {"whole": "STOP", "cut_off": "MAX_TOKENS", "filtered": "SAFETY"},
}
_COMMON = {"type", "title", "description", "enum", "format", "anyOf", "items", "properties"}
_COMMON |= {"required", "additionalProperties", "minItems", "maxItems", "minimum", "maximum"}
_KEYWORDS = {"openai": _COMMON | {"pattern", "const"}, "gemini": _COMMON | {"propertyOrdering"}}
_DOCUMENT = re.compile(r"<(document-\w+)>\n(.*)\n</\1>", re.DOTALL)


@dataclass
class Say:
    """A reply's text. `finish` is whole, cut_off, filtered, refused, or the API's own word."""

    text: str
    finish: str = "whole"
    delay: float = 0


@dataclass
class Failure:
    """An error response. Status 0 drops the connection; `raw` replaces the whole body."""

    status: int
    message: str = "Something went wrong."
    code: str | None = None
    retry_after: str | None = None
    raw: bytes | None = None


@dataclass
class Asked:
    """One request. `turns` are the texts of the messages that follow the instructions."""

    api: str
    model: str
    instructions: str
    turns: list[str]
    images: list[str]
    schema: dict | None
    body: dict = field(repr=False)

    @property
    def document(self):
        """The document, or the part of it, that is to be extracted."""
        return _DOCUMENT.search(self.turns[-1])[2]


class FakeProvider(ThreadingHTTPServer):
    """`asked` holds every request, and `most_at_once` the most that were open together."""

    request_queue_size = 256

    def __init__(self, answer=lambda asked: {}, delay=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.delay = answer, delay
        self.script, self.asked = [], []
        self.open = self.most_at_once = 0
        self.lock, self.closing = threading.Lock(), threading.Event()
        url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {
            "OPENAI_BASE_URL": f"{url}/v1",
            "GOOGLE_GEMINI_BASE_URL": url,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        } | dict.fromkeys(("OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"), KEY)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def reply_to(self, asked, key):
        with self.lock:
            self.asked.append(asked)
            if rejection := _rejection(asked, key):
                return rejection
            scripted = [self.script.pop(0)] if self.script else []
            self.open += 1
            self.most_at_once = max(self.most_at_once, self.open)
        try:
            reply = scripted[0] if scripted else self.answer(asked)
            reply = reply if isinstance(reply, Say | Failure) else Say(json.dumps(reply))
            self.closing.wait(self.delay + getattr(reply, "delay", 0))
            return reply
        finally:
            with self.lock:
                self.open -= 1


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/chat/completions":
            asked = _openai_request(body)
            key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        elif found := re.fullmatch(r"/v1(?:beta)?/models/(.+):generateContent", self.path):
            asked, key = _gemini_request(found[1], body), self.headers.get("x-goog-api-key")
        else:
            return self._send(404, b"Not Found")
        reply = self.server.reply_to(asked, key)
        if isinstance(reply, Say):
            return self._send(200, json.dumps(_RESPONSES[asked.api](asked, reply)).encode())
        raw = json.dumps(_error(asked.api, reply)).encode() if reply.raw is None else reply.raw
        return self._send(reply.status, raw, reply.retry_after)

    def _send(self, status, raw, retry_after=None):
        if not status:
            self.close_connection = True
            return
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(raw)))
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(raw)

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # The client gave up waiting, or was killed.
            return

    def log_message(self, *_):
        pass


def _openai_request(body):
    contents = [message["content"] for message in body["messages"]]
    parts = [p for c in contents for p in ([{"text": c}] if isinstance(c, str) else c)]
    texts = [part["text"] for part in parts if "text" in part]
    images = [p["image_url"]["url"].partition(";base64,")[2] for p in parts if "image_url" in p]
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return Asked("openai", body["model"], texts[0], texts[1:], images, schema, body)


def _gemini_request(model, body):
    parts = [part for content in body["contents"] for part in content["parts"]]
    texts = [part["text"] for part in parts if "text" in part]
    images = [part["inlineData"]["data"] for part in parts if "inlineData" in part]
    instructions = body["systemInstruction"]["parts"][0]["text"]
    schema = body["generationConfig"].get("responseJsonSchema")
    return Asked("gemini", model, instructions, texts, images, schema, body)


def _rejection(asked, key):
    if key != KEY and asked.api == "openai":
        return Failure(401, f"Incorrect API key provided: {key}.", "invalid_api_key")
    if key != KEY:
        return Failure(400, "API key not valid. Please pass a valid API key.", "INVALID_ARGUMENT")
    if asked.model not in MODELS:
        code = "model_not_found" if asked.api == "openai" else "NOT_FOUND"
        return Failure(404, f"The model {asked.model} is not found.", code)
    if asked.schema and (flaw := next(schema_flaws(asked.api, asked.schema), None)):
        return Failure(400, f"Invalid schema: {flaw}")
    return None


def schema_flaws(api, schema):
    """What OpenAI's strict mode, or Gemini's subset of JSON Schema, does not allow."""
    nodes = list(_nodes(schema, 1))
    if api == "openai":
        if schema.get("type") != "object":
            yield "the root must be an object"
        if sum(len(node.get("enum", ())) for node, _ in nodes) > 1000:
            yield "more than 1000 enum values"
        if sum(len(node.get("properties", ())) for node, _ in nodes) > 5000:
            yield "more than 5000 properties"
    for node, depth in nodes:
        types = node.get("type", [])
        yield from (f"{keyword} is not permitted" for keyword in node.keys() - _KEYWORDS[api])
        if not types and "anyOf" not in node:
            yield "a type is missing"
        if "array" in types and "items" not in node:
            yield "an array has no items"
        if api == "gemini" and any(type(c) not in (str, int, float) for c in node.get("enum", ())):
            yield "an enum holds only strings and numbers"
        if api == "openai" and "object" in types:
            if node.get("additionalProperties") is not False:
                yield "additionalProperties must be false"
            if set(node.get("required", ())) != set(node.get("properties", ())):
                yield "every property must be required"
            if depth > 10:
                yield "more than 10 levels of nesting"


def _nodes(node, depth):
    yield node, depth
    for member in node.get("properties", {}).values():
        yield from _nodes(member, depth + 1)
    for inner in [*node.get("anyOf", ()), *([node["items"]] if "items" in node else ())]:
        yield from _nodes(inner, depth)


def tokens_of(asked, say):
    """The tokens read, written and thought."""
    return len("".join([asked.instructions, *asked.turns])) // 4, len(say.text) // 4, 7


def _openai_response(asked, say):
    read, written, thought = tokens_of(asked, say)
    refused = say.finish == "refused"
    content, refusal = (None, say.text) if refused else (say.text, None)
    message = {"role": "assistant", "content": content, "refusal": refusal}
    finish = "stop" if refused else _FINISH["openai"].get(say.finish, say.finish)
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": asked.model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written + thought,
            "total_tokens": read + written + thought,
            "completion_tokens_details": {"reasoning_tokens": thought},
        },
    }


def _gemini_response(asked, say):
    read, written, thought = tokens_of(asked, say)
    usage = {"promptTokenCount": read}
    if say.finish == "refused":
        return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
    content = {"role": "model", "parts": [{"text": say.text}]}
    finish = _FINISH["gemini"].get(say.finish, say.finish)
    return {
        "candidates": [{"content": content, "finishReason": finish, "index": 0}],
        "usageMetadata": usage | {"candidatesTokenCount": written, "thoughtsTokenCount": thought},
    }


def _error(api, failure):
    if api == "openai":
        return {"error": {"message": failure.message, "type": "error", "code": failure.code}}
    return {"error": {"code": failure.status, "message": failure.message, "status": failure.code}}


_RESPONSES = {"openai": _openai_response, "gemini": _gemini_response}
