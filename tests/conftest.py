"""A real Redis and a real PostgreSQL, private to the test run and started when first asked for."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, is_ready, **options):
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log, **options) as server,
    ):
        try:
            deadline = time.monotonic() + 60
            while subprocess.run(is_ready, capture_output=True).returncode:
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    pytest.fail(f"{command[0]} did not start:\n{log.read().decode()}")
                time.sleep(0.05)
            yield
        finally:
            server.send_signal(signal.SIGINT)


@pytest.fixture
def redis_url(real_programs, tmp_path_factory):
    """An empty Redis. Each test has its own, as channels ignore database numbers."""
    port = str(free_port())
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with running(command, ["redis-cli", "-p", port, "ping"], cwd=tmp_path_factory.mktemp("redis")):
        yield f"redis://127.0.0.1:{port}/0"


@pytest.fixture(scope="session")
def postgres_server(real_programs):
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs, port, password = Path(initdb).resolve().parent, str(free_port()), uuid.uuid4().hex
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        Path(folder, "password").write_text(password)
        create = [initdb, "-U", "playproof", "-A", "scram-sha-256", "--pwfile=password"]
        create += ["-E", "UTF8", "--no-locale", "--no-sync", "data"]
        subprocess.run(create, check=True, capture_output=True, umask=0o077, **options)
        address = ["-h", "127.0.0.1", "-p", port]
        command = [programs / "postgres", "-D", "data", "-k", "", "-F", *address]
        with running(command, [programs / "pg_isready", *address], **options):
            yield f"postgres://playproof:{password}@127.0.0.1:{port}"


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database."""
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres_server}/{name}"


pytest_plugins = ["tests.cast", "tests.tiers"]
