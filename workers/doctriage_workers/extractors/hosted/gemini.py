"""Google's Gemini API."""

import re
from typing import TYPE_CHECKING, Any

from doctriage_shared.errors import Blocked
from doctriage_workers.extractors.extractor import Call
from doctriage_workers.extractors.hosted import failures, faults
from doctriage_workers.extractors.hosted.provider import Provider, Request, Turn

if TYPE_CHECKING:
    from google.genai import Client
    from google.genai.types import GenerateContentResponse

_FILTERS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY")
_FAULTS = {"STOP": None, "MAX_TOKENS": faults.CUT_OFF} | dict.fromkeys(_FILTERS, faults.REFUSED)
_MODEL = re.compile(r"\w+(?:[./-]\w+)*", re.ASCII)


class GeminiProvider(Provider["Client"]):
    kind = "gemini"
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    default_url = "https://generativelanguage.googleapis.com"

    def check(self) -> None:
        super().check()
        if not _MODEL.fullmatch(self.model):
            raise Blocked(f"{self.name} names no model: use its id, without spaces")

    def connect(self, key: str) -> "Client":
        import httpx2
        from google.genai import Client, types

        options = types.HttpOptions(
            base_url=self.url,
            timeout=max(round(self.settings.call_seconds * 1000), 1),
            retry_options=types.HttpRetryOptions(attempts=1),
            # The workers bound how many calls run at once; the default pool would too, at 100.
            client_args={"limits": httpx2.Limits(max_connections=None)},
        )
        return Client(api_key=key, vertexai=False, http_options=options)

    def call(self, request: Request) -> Call:
        models = self.client().models
        import httpx2
        from google.genai.errors import APIError

        try:
            return _call(models.generate_content(**self._body(request)))
        except APIError as error:
            details = error.details
            body = details.get("error", details) if isinstance(details, dict) else details
            return Call("", failures.fault_of(self, error.code, body, error.response.headers))
        except (httpx2.RequestError, UnicodeDecodeError) as error:
            # The SDK fails on a proxy's error page that is not UTF-8, and loses its status.
            raise failures.no_response(self, error) from None
        except (ValueError, TypeError, AttributeError):
            # The SDK takes a response apart before it checks its shape.
            raise failures.garbled(self) from None

    def _body(self, request: Request) -> dict[str, Any]:
        config: dict[str, Any] = {
            "system_instruction": request.instructions,
            "max_output_tokens": self.settings.max_output_tokens,
            "automatic_function_calling": {"disable": True},
        }
        if request.schema:
            config["response_mime_type"] = "application/json"
            config["response_json_schema"] = request.schema
        return {"model": self.model, "contents": [*map(_content, request.turns)], "config": config}


def _content(turn: Turn) -> dict[str, Any]:
    images = [{"inline_data": {"mime_type": "image/jpeg", "data": image}} for image in turn.images]
    role = "user" if turn.role == "user" else "model"
    return {"role": role, "parts": [*images, {"text": turn.text}]}


def _call(response: "GenerateContentResponse") -> Call:
    usage = response.usage_metadata
    tokens_in = (usage.prompt_token_count or 0) if usage else 0
    tokens_out = (
        (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0) if usage else 0
    )
    if response.prompt_feedback and response.prompt_feedback.block_reason:
        return Call("", faults.REFUSED, tokens_in, tokens_out)
    if not response.candidates:
        raise ValueError("no candidate")
    reason = response.candidates[0].finish_reason
    fault = _FAULTS.get(reason.value if reason else "", faults.UNFINISHED)
    return Call(response.text or "", fault, tokens_in, tokens_out)
