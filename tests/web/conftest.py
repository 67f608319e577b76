"""A server on a loopback port, clients for it, and Chromium."""

import shutil
import threading
from contextlib import ExitStack

import httpx2
import pytest

from doctriage.web.server import Server


@pytest.fixture
def server(triage):
    with Server(triage, "127.0.0.1", 0, ["triage.test"]) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        yield server
        server.stop()
        thread.join()


@pytest.fixture
def client_for(triage, server):
    """Makes a client with a new token, or with none."""
    with ExitStack() as clients:

        def make(name=None, *roles):
            token = name and triage.tokens.create(name, roles or "review")
            headers = {"authorization": f"Bearer {token}"} if token else {}
            # Plain HTTP on loopback, so there are no certificates to load.
            client = httpx2.Client(
                base_url=server.url, headers=headers, timeout=60, trust_env=False, verify=False
            )
            return clients.enter_context(client)

        yield make


@pytest.fixture
def admin(client_for):
    return client_for("admin", "admin")


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, triage, server):
    """Logged in as "clerk". A script's error, or a breach of the content policy, fails the test."""
    with browser.new_context(base_url=server.url, viewport={"width": 1400, "height": 900}) as tabs:
        token = triage.tokens.create("clerk", ["review", "submit"])
        tabs.request.get(f"/login?token={token}", max_redirects=0)
        page, faults = tabs.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        yield page
    assert not faults
