"""The server of one home, inside this process: the web part and, without Redis, the jobs."""

import gc
import logging
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager

import django
import uvicorn
from django.conf import settings
from filelock import FileLock

from playproof import home_lock
from playproof.home import made_home
from playproof.home_lock import RunningServer
from workspace.errors import BadInput, PlayproofError, Unavailable

LOOPBACK = "127.0.0.1"
USUAL_PORT = 7529
GRACE_SECONDS = 2
OWN_TOKEN = "Commands on this machine"

logger = logging.getLogger(__name__)


def set_up_django() -> None:
    """Loads the settings and brings the database up to date. Models can be imported afterwards."""
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    os.environ["DJANGO_SETTINGS_MODULE"] = "playproof.settings"
    one_at_a_time = FileLock(made_home() / "migrations.lock")
    try:
        django.setup()
        with one_at_a_time:
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False)
    except OperationalError as error:
        raise Unavailable(f"The database cannot be used: {error}") from error


def sign_in_link(server_url: str, next_path: str = "") -> str:
    from django.urls import reverse
    from django.utils.http import urlencode

    from services.team.credentials import issue_sign_in_code, local_administrator

    path = reverse("sign_in_link", args=[issue_sign_in_code(local_administrator())])
    query = f"?{urlencode({'next': next_path})}" if next_path else ""
    return f"{settings.PUBLIC_URL or server_url}{path}{query}"


def open_browser(link: str) -> None:
    # Without a desktop, `webbrowser` would hand the terminal to a text browser.
    desktop = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    if desktop or sys.platform != "linux":
        opening = threading.Thread(target=webbrowser.open, args=[link], daemon=True)
        opening.start()
        opening.join(GRACE_SECONDS)


@contextmanager
def embedded_server(port: int | None, *, temporary: bool = False) -> Iterator[RunningServer]:
    """Raises home_lock.Taken when the home already has a server."""
    with home_lock.holding(), listening(LOOPBACK, port) as listener:
        set_up_django()
        from playproof.pool import running_jobs

        with web_server(listener) as url, running_jobs():
            server = RunningServer(url, _renew_own_token(), temporary)
            with home_lock.announcing(server):
                prepare_for_jobs()
                yield server


def listening(host: str, port: int | None) -> socket.socket:
    """With no port asked for, the usual one or else any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and host == LOOPBACK:
            return listening(host, 0)
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        where = f"{host}, port {port or USUAL_PORT}"
        raise BadInput(f"Cannot listen on {where}: {cause}. Choose another --port.") from error


@contextmanager
def web_server(listener: socket.socket) -> Iterator[str]:
    """Serves on a thread, so that signals and the terminal stay with the command."""
    from playproof.asgi import application

    settled = threading.Event()

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            settled.set()

    def run() -> None:
        try:
            server.run([listener])
        finally:
            settled.set()

    host, port = listener.getsockname()[:2]
    config = uvicorn.Config(
        application,
        log_config=None,
        # Sign-in links are paths.
        access_log=False,
        lifespan="on",
        server_header=False,
        # Only a player's inputs come in. Compressing anew for every viewer would not pay.
        ws_max_size=4096,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = Server(config)
    thread = threading.Thread(target=run, name="web", daemon=True)
    thread.start()
    try:
        settled.wait()
        if not server.started:
            raise Unavailable("The web server did not start. The cause is logged above.")
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        settings.OWN_URL = settings.PUBLIC_URL or url
        yield url
    finally:
        server.should_exit = True
        thread.join()


def prepare_for_jobs(*, sandboxes: bool = True, models: bool = True) -> None:
    """In the background, so that start-up waits for neither Docker nor the models' libraries."""

    def prepare() -> None:
        from sandbox import isolation
        from workers import llm
        from workers.sandboxes import sandbox_owner

        if sandboxes:
            try:
                isolation.sweep(sandbox_owner())
            except PlayproofError as error:
                logger.warning("%s", error)
        if models:
            llm.preload()
        gc.freeze()  # The libraries stay for good, so no later collection need look at them.

    threading.Thread(target=prepare, name="prepare", daemon=True).start()


def _renew_own_token() -> str:
    from services.team.credentials import local_administrator, replace_token

    return replace_token(local_administrator(), OWN_TOKEN)
