"""The routes, put together behind their guards."""

from collections.abc import Iterable
from importlib.metadata import version

from litestar import Litestar, Router
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.types import ASGIApp

from doctriage.client import Triage
from doctriage.web import pages
from doctriage.web.access import authorise
from doctriage.web.api import documents, monitoring, reviews, tasks
from doctriage.web.assets import asset
from doctriage.web.call import MAX_BODY_BYTES, MAX_FILES, Call, Services
from doctriage.web.errors import explain
from doctriage.web.shield import Shield


def make_app(triage: Triage, hosts: Iterable[str]) -> ASGIApp:
    """`hosts` are the names by which it may be reached, beside localhost and IP addresses."""
    routes = [*tasks.ROUTES, *documents.ROUTES, *reviews.ROUTES, *monitoring.ROUTES]
    services = Services(triage)
    app = Litestar(
        [Router("/api", route_handlers=routes), pages.ROUTER, asset],
        state=State({"services": services}),
        request_class=Call,
        guards=[authorise],
        exception_handlers={Exception: explain},
        request_max_body_size=MAX_BODY_BYTES,
        multipart_form_part_limit=MAX_FILES,
        openapi_config=_openapi(),
        logging_config=None,
        debug=False,
    )
    return services.metrics.timed(Shield(app, hosts))


def _openapi() -> OpenAPIConfig:
    return OpenAPIConfig(
        "doctriage",
        version("doctriage"),
        path="/api/schema",
        render_plugins=[JsonRenderPlugin()],
        components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
        security=[{"token": []}],
        use_handler_docstrings=True,
    )
