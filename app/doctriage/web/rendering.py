"""Templates as replies. Everything put into one is escaped."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from litestar import MediaType, Response


def render(template: str, status: int = 200, /, **values: Any) -> Response[str]:
    page = _TEMPLATES.get_template(template).render({"holder": None, "task": None} | values)
    return Response(page, status_code=status, media_type=MediaType.HTML)


def _link(path: str, **query: Any) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


_TEMPLATES = Environment(
    loader=PackageLoader("doctriage.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["link"] = _link
_TEMPLATES.filters |= {
    "count": "{:,}".format,
    "percent": lambda share: f"{round(100 * share, 1):g}%",
    "sentence": lambda text: text[:1].upper() + text[1:],
    "moment": lambda seconds: datetime.fromtimestamp(seconds, UTC),
}
