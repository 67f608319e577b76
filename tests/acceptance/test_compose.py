"""docker-compose.yml's commands, run as processes that share no folder."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx2
import yaml

from doctriage import Triage
from tests.samples import TASK, cli, command, review_all, sources
from tests.servers import Redis, free_port, wait_until

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())[
    "services"
]
OURS = {name: service for name, service in SERVICES.items() if "build" in service}


def test_only_the_server_is_published_and_no_password_is_given():
    assert {name: s["ports"] for name, s in SERVICES.items() if "ports" in s} == {
        "web": ["127.0.0.1:8000:8000"]
    }
    assert all("healthcheck" in service for service in SERVICES.values())
    assert SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith(
        "${POSTGRES_PASSWORD:?"
    )


def answers(url):
    try:
        return httpx2.get(url, trust_env=False).is_success
    except httpx2.TransportError:
        return False


def test_services_draft_review_and_refit_together(postgres, redis_server, tmp_path):
    port = free_port()
    here = {"0.0.0.0": "127.0.0.1", "8000": port}
    with Redis() as redis, ExitStack() as running:
        servers = {"database_url": postgres.new_database(), "redis_url": redis.url}
        named = {f"DOCTRIAGE_{name.upper()}": url for name, url in servers.items()}
        environment = os.environ | named | {"DOCTRIAGE_TRAIN_SECONDS": "0"}
        processes = []
        for name, service in OURS.items():
            assert named.keys() <= service["environment"].keys()
            (tmp_path / name).mkdir()
            words = command(*(here.get(word, word) for word in service["command"]))
            processes.append(subprocess.Popen(words, cwd=tmp_path / name, env=environment))
            running.enter_context(processes[-1])
            running.callback(processes[-1].terminate)
        with Triage(**servers) as triage:
            triage.enqueue(sources(range(5)), TASK)
            wait_until(lambda: triage.status().states["review"] == 5)
            review_all(triage)
            wait_until(lambda: triage.status().tasks["bill"].model_version)
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/api/health"))
        cli(*OURS["worker"]["healthcheck"]["test"][2:], env=environment)
    assert [process.returncode for process in processes] == [0] * len(OURS)
