"""Prometheus metrics. All but the requests' times come from the store, so any server has them."""

import time
from collections.abc import Callable, Iterator

from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from doctriage.client import Triage
from doctriage.service.queues import reviews_wanted, steps_waiting
from doctriage.service.status import TaskStatus

_Figure = tuple[type[CounterMetricFamily | GaugeMetricFamily], str, Callable[[TaskStatus], float]]
_FIGURES: dict[str, _Figure] = {
    "accepting": (GaugeMetricFamily, "1 while documents are accepted", lambda t: t.accepting),
    "drift": (GaugeMetricFamily, "The drift watch's level", lambda t: t.audits.drift),
    "troubles": (GaugeMetricFamily, "Extractors that do not answer", lambda t: len(t.troubles)),
    "audits": (CounterMetricFamily, "Audits done", lambda t: t.audits.done),
    "audits_wrong": (CounterMetricFamily, "Audits that found an error", lambda t: t.audits.wrong),
    "cost": (CounterMetricFamily, "What paid calls have cost", lambda t: t.spending.cost),
    "tokens_in": (CounterMetricFamily, "Tokens sent", lambda t: t.spending.tokens_in),
    "tokens_out": (CounterMetricFamily, "Tokens received", lambda t: t.spending.tokens_out),
}


class Metrics(Collector):
    def __init__(self, triage: Triage) -> None:
        self._triage = triage
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self._requests = Histogram(
            "doctriage_request_seconds",
            "Time until this server began to answer",
            ["route", "status"],
            registry=self._registry,
        )

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def timed(self, app: ASGIApp) -> ASGIApp:
        async def timed_app(scope: Scope, receive: Receive, send: Send) -> None:
            began = time.perf_counter()

            async def send_timed(message: Message) -> None:
                if message["type"] == "http.response.start":
                    route = self._requests.labels(scope.get("path_template", ""), message["status"])
                    route.observe(time.perf_counter() - began)
                await send(message)

            await app(scope, receive, send_timed)

        return timed_app

    def collect(self) -> Iterator[Metric]:
        tasks = self._triage.status().tasks
        for name, (kind, meaning, read) in _FIGURES.items():
            family = kind(f"doctriage_{name}", meaning, labels=["task"])
            for task, status in tasks.items():
                family.add_metric([task], read(status))
            yield family
        documents = _gauge("documents", "Documents in each state", "task", "state")
        for task, status in tasks.items():
            for state, count in status.states.items():
                documents.add_metric([task, state], count)
        yield documents
        yield from self._backlogs()

    def _backlogs(self) -> Iterator[Metric]:
        store = self._triage.runtime.store
        reviews = _gauge("reviews_wanted", "Reviews that wait or are claimed", "task")
        steps = _gauge("steps_waiting", "Steps that wait for an actor", "task", "queue")
        for row in store.rows():
            reviews.add_metric([row.name], reviews_wanted(store, row.id))
            for queue, count in steps_waiting(store, row.id).items():
                steps.add_metric([row.name, queue], count)
        behind = _gauge("webhook_behind", "Changes not yet delivered", "task", "webhook")
        for hook in self._triage.webhooks.all():
            behind.add_metric([hook.task, str(hook.id)], hook.behind)
        yield from (reviews, steps, behind)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"doctriage_{name}", meaning, labels=labels)
