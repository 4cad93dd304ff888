import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock

import pytest
from django.db.transaction import Atomic

from core.engines import ENGINES
from sandbox import isolation
from services.jobs.models import Queue
from services.jobs.queue import claim_next
from services.projects import creation
from services.tasks.requests import create_task
from services.tasks.review import plans
from tests.safeguards.notes import FILES, Agent, EmptySandbox, Notes
from tests.safeguards.world import World
from workspace.errors import Unavailable


@pytest.fixture
def engine(monkeypatch):
    notes = Notes()
    monkeypatch.setitem(ENGINES, notes.name, notes)
    monkeypatch.setattr(isolation, "toolchain_id", lambda *_: notes.toolchain)
    monkeypatch.setattr(isolation, "open_sandbox", lambda *_, **__: EmptySandbox(notes.toolchain))
    return notes


@pytest.fixture
def game(engine, make_project):
    return make_project(FILES, engine.name)


@pytest.fixture
def agent(model):
    model.answer_with(scripted := Agent())
    return scripted


@pytest.fixture
def next_claim(worker):
    return lambda: next(filter(None, (claim_next(queue, worker.name) for queue in Queue)), None)


@pytest.fixture
def start(game, developer, agent, work, worker, next_claim):
    """Starts a fix, and works until it waits or is in the state `until`."""

    def start(approval="auto", until=None):
        task = create_task(developer, game.id, "fix", "Mend it.", approval)
        while task.state != until and (claim := next_claim()):
            worker._attempt(claim)
            task.refresh_from_db()
        task.project.refresh_from_db()
        return task

    return start


@pytest.fixture
def offered(start, developer, work):
    return lambda: work(plans.approve(developer, start("manual").id, 1))


class Unhelpful(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_error(404)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def only_host(monkeypatch):
    """A loopback server that has nothing. Looking up or reaching any other host fails the test."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Unhelpful)
    server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    strays, real_connect, real_look_up = [], socket.socket.connect, socket.getaddrinfo

    def refuse(target):
        strays.append(target)
        raise OSError(f"This test may not reach {target}.")

    def connect(sock, address):
        return real_connect(sock, address) if address == server.server_address else refuse(address)

    def look_up(host, *rest, **options):
        own = host in ("127.0.0.1", b"127.0.0.1")
        return real_look_up(host, *rest, **options) if own else refuse(host)

    def start_no_program(*_, **__):
        raise Unavailable("This test starts no program, since that could reach any host.")

    monkeypatch.setattr(subprocess.Popen, "_execute_child", start_no_program)
    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setattr(socket.socket, "connect_ex", connect)
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    yield server
    server.shutdown()
    server.server_close()
    assert not strays


@pytest.fixture
def world(make_project, developer, outsider, only_host, monkeypatch):
    # A request is undone by rolling it back, which would bring no deleted repository back.
    monkeypatch.setattr(creation, "shutil", Mock())
    # Inside the test's transaction, a block that expects to be outermost needs a savepoint.
    always = property(lambda _: True, lambda block, value: vars(block).update(savepoint=value))
    monkeypatch.setattr(Atomic, "savepoint", always, False)
    return World(make_project, developer, only_host.url)
