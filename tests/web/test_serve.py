import subprocess

import httpx2

from tests import samples
from tests.web import stock


def test_serve_prints_a_link_works_on_a_folder_and_stops_cleanly(home, tmp_path):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    (inbox / "a.txt").write_text(samples.text(1))
    command = samples.command("serve", "--port", 0, "--watch", inbox, "--task", "receipt")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as serving:
        try:
            link = serving.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            with httpx2.Client(base_url=link.partition("/login")[0], trust_env=False) as client:
                assert "Approve" in client.get(link, follow_redirects=True, timeout=60).text
                stock.eventually(lambda: client.get("/api/status").json()["states"]["review"])
                busy = samples.cli("serve", "--port", client.base_url.port, exits=2)
                assert "choose another --port" in busy.stderr
        finally:
            serving.terminate()
    assert serving.returncode == 0


def test_tokens_and_webhooks_are_kept_from_the_command_line(triage):
    triage.configure("receipt")
    token = samples.cli("token", "create", "a", "--role", "submit", "--role", "review").stdout
    assert triage.tokens.holder_of(token.strip()).roles == ("submit", "review")
    assert samples.cli("token", "list").stdout == "a: submit, review\n"
    samples.cli("token", "revoke", "a")
    assert triage.tokens.holders() == []
    assert samples.cli("webhook", "add", "https://hook.test/").stdout.startswith("whsec_")
    assert "hook.test/: 0 changes behind" in samples.cli("webhook", "list").stdout


def test_a_user_without_a_name_gets_a_login_link(server, client_for, monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: {}["uid"])
    page = client_for().get(server.login_link(), follow_redirects=True)
    assert "<span>admin</span>" in page.text
