import pytest

from doctriage_shared.content import Content
from doctriage_shared.settings import Settings
from doctriage_shared.tasks.load import load_task
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Job
from doctriage_workers.extractors.registry import make_extractor
from tests.provider import FakeProvider


@pytest.fixture
def provider(monkeypatch):
    with FakeProvider() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(params=["openai", "gemini"])
def api(request):
    return request.param


@pytest.fixture
def extract(provider, api):
    """Runs a document through the API's real SDK, against the local server."""

    def run(content="Total 9.50", task=None, model="test", settings=None, **job):
        extractor = make_extractor(f"{api}:{model}", Settings(**settings or {}))
        content = Content(content) if isinstance(content, str) else content
        return run_extractor(extractor, Job(task or load_task("receipt"), content, **job))

    return run
