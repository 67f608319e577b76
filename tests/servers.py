"""Real servers on loopback, for tests and benchmarks that start, stop and restart them."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, what="a condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


class Server:
    """A program with a folder of its own, which outlives a restart."""

    user = None
    crash_signal = signal.SIGKILL

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="doctriage-"))
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command(), cwd=self.folder, user=self.user, **quiet)
        wait_until(self.answers, what=type(self).__name__)

    def crash(self):
        self.process.send_signal(self.crash_signal)
        self.process.wait()


class Redis(Server):
    program = shutil.which("redis-server")

    def __init__(self, *options):
        super().__init__()
        self.options = options
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        return [self.program, *address, "--save", "", *self.options]

    def answers(self):
        import redis

        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.RedisError:
            return False

    def flush(self):
        import redis

        with redis.Redis.from_url(self.url) as client:
            client.flushall()


def _find_initdb():
    """Debian keeps PostgreSQL's server programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return str(debian[-1]) if debian else shutil.which("initdb")


class Postgres(Server):
    program = _find_initdb()
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    crash_signal = signal.SIGQUIT

    def __init__(self, *options):
        super().__init__()
        self.options = options
        if self.user:
            shutil.chown(self.folder, self.user)
        subprocess.run(
            [self.program, "-D", "data", "-U", "doctriage", "-A", "trust", "-E", "UTF8", "-N"],
            cwd=self.folder,
            user=self.user,
            env={"LC_ALL": "C", "PATH": os.environ["PATH"]},
            check=True,
            capture_output=True,
        )

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [
            str(Path(self.program).with_name("postgres")),
            "-D",
            "data",
            *address,
            *self.options,
        ]

    def url(self, database):
        return f"postgresql://doctriage@127.0.0.1:{self.port}/{database}"

    def answers(self):
        import psycopg

        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        import psycopg

        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)
