"""A home for each test, and the backends that the same tests run on."""

import os
import shutil
import threading

import pytest
from hypothesis import settings

from tests.servers import Postgres, Redis

IN_CI = bool(os.environ.get("CI"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", deadline=None, database=None, max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_configure(config):
    config.addinivalue_line("markers", "browser: needs Chromium")


def pytest_runtest_setup(item):
    if item.get_closest_marker("browser") and not shutil.which("chromium"):
        pytest.skip("chromium is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _skip_fails_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _skip_fails_in_ci((yield))


def _skip_fails_in_ci(report):
    if IN_CI and report.skipped:
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True, scope="session")
def _no_outside_settings():
    """No test may reach the developer's own store, or spend with their keys."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("DOCTRIAGE_", "OPENAI_", "GEMINI_", "GOOGLE_")):
                patch.delenv(name)
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCTRIAGE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    if not Postgres.program:
        pytest.skip("PostgreSQL is not installed")
    with Postgres("-c", "fsync=off") as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    if not Redis.program:
        pytest.skip("redis-server is not installed")
    with Redis() as server:
        yield server


@pytest.fixture
def fake_redis_url():
    from fakeredis import TcpFakeServer

    with TcpFakeServer(("127.0.0.1", 0)) as server:
        server.daemon_threads, server.block_on_close = True, False
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"redis://127.0.0.1:{server.server_address[1]}/0"
        server.shutdown()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, home, monkeypatch):
    """Ask for this before `triage` to run a test on both databases."""
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("DOCTRIAGE_DATABASE_URL", url)
    return request.param


@pytest.fixture(params=["embedded", "fakeredis", "servers"])
def backend(request, home, monkeypatch):
    """Ask for this before `triage` to run a test on every broker."""
    if request.param == "fakeredis":
        monkeypatch.setenv("DOCTRIAGE_REDIS_URL", request.getfixturevalue("fake_redis_url"))
    if request.param == "servers":
        redis = request.getfixturevalue("redis_server")
        # A database number of its own keeps the last test's stopping consumers away.
        redis.tests = getattr(redis, "tests", 0) + 1
        monkeypatch.setenv("DOCTRIAGE_REDIS_URL", f"{redis.url[:-1]}{redis.tests % 16}")
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("DOCTRIAGE_DATABASE_URL", url)
    return request.param


@pytest.fixture
def triage(home):
    from doctriage import Triage

    with Triage() as client:
        yield client
