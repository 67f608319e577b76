"""Health, metrics, and the description of the API."""

from typing import Any

from litestar import Response, get

from doctriage.web.call import Call

_MEMBERS = {"error": {"type": "string"}, "problems": {"type": "array", "items": {"type": "object"}}}
_ERROR = {
    "description": "What was wrong. A refused answer also has its `problems`.",
    "content": {"application/json": {"schema": {"type": "object", "properties": _MEMBERS}}},
}


@get("/health", public=True, security=[{}], sync_to_thread=True)
def health(request: Call) -> dict[str, str]:
    """200 while the database and Redis answer, and 503 otherwise. It needs no token."""
    request.triage.check_health()
    return {"status": "ok"}


@get("/metrics", role="submit", media_type="text/plain", sync_to_thread=True)
def metrics(request: Call) -> Response[bytes]:
    """In Prometheus's text format."""
    return Response(request.services.metrics.text(), media_type="text/plain; version=0.0.4")


@get("/openapi.json", sync_to_thread=True)
def openapi(request: Call) -> dict[str, Any]:
    """This description."""
    described: dict[str, Any] = request.app.openapi_schema.to_schema()
    for operation in (each for path in described["paths"].values() for each in path.values()):
        # Litestar describes its own errors, which are not the ones that are sent.
        operation["responses"].pop("400", None)
        operation["responses"]["default"] = _ERROR
    return described


ROUTES = [health, metrics, openapi]
