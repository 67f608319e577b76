"""OpenAI's Chat Completions, which most other servers speak too."""

from base64 import b64encode
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta, Struct

from doctriage_workers.extractors.extractor import Call
from doctriage_workers.extractors.hosted import failures, faults
from doctriage_workers.extractors.hosted.provider import Provider, Request, Turn

if TYPE_CHECKING:
    from openai.resources.chat.completions import CompletionsWithRawResponse

_CONNECT_SECONDS = 10
_FAULTS = {"stop": None, "eos": None, "length": faults.CUT_OFF, "content_filter": faults.REFUSED}


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0


class _Completion(Struct):
    """What we read of a response. The SDK's own types let any JSON through unchecked."""

    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


class OpenAIProvider(Provider["CompletionsWithRawResponse"]):
    kind = "openai"
    key_variables = ("OPENAI_API_KEY",)
    url_variable = "OPENAI_BASE_URL"
    default_url = "https://api.openai.com/v1"

    def connect(self, key: str) -> "CompletionsWithRawResponse":
        from openai import OpenAI, Timeout

        timeout = Timeout(self.settings.call_seconds, connect=_CONNECT_SECONDS)
        client = OpenAI(api_key=key, base_url=self.url, timeout=timeout, max_retries=0)
        return client.chat.completions.with_raw_response

    def call(self, request: Request) -> Call:
        completions = self.client()
        from openai import APIConnectionError, APIStatusError

        try:
            response = completions.create(**self._body(request))
            return _call(msgspec.json.decode(response.content, type=_Completion))
        except APIStatusError as error:
            headers = error.response.headers
            return Call("", failures.fault_of(self, error.status_code, error.body, headers))
        except APIConnectionError as error:
            raise failures.no_response(self, error.__cause__) from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise failures.garbled(self) from None

    def _body(self, request: Request) -> dict[str, Any]:
        system = {"role": "system", "content": request.instructions}
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [system, *map(_message, request.turns)],
            "max_completion_tokens": self.settings.max_output_tokens,
        }
        if request.schema:
            json_schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        # Other servers may reject a parameter that they do not know.
        return body if self.is_own_server else body | {"store": False}


def _message(turn: Turn) -> dict[str, Any]:
    urls = (f"data:image/jpeg;base64,{b64encode(image).decode()}" for image in turn.images)
    images = [{"type": "image_url", "image_url": {"url": url, "detail": "high"}} for url in urls]
    content = [*images, {"type": "text", "text": turn.text}] if images else turn.text
    return {"role": turn.role, "content": content}


def _call(completion: _Completion) -> Call:
    choice, usage = completion.choices[0], completion.usage or _Usage()
    stopped = _FAULTS.get(choice.finish_reason or "", faults.UNFINISHED)
    # Some servers count thinking only in the total.
    tokens_out = max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens)
    fault = faults.REFUSED if choice.message.refusal else stopped
    return Call(choice.message.content or "", fault, usage.prompt_tokens, tokens_out)
