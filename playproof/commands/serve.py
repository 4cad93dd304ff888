import os
import time
from contextlib import closing, suppress
from typing import Annotated

import typer

from playproof.shutdown import stop_on_signals, wait_until_stopped
from workspace.errors import BadInput


def serve(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="By default 7529, or else a free one."),
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. For a team install only.")
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Run the portal, the API and the agents, and print a one-time sign-in link."""
    stop_on_signals()
    with suppress(KeyboardInterrupt):
        if os.environ.get("PLAYPROOF_REDIS_URL"):
            _serve_web_part(host, port, no_open)
        elif host in (None, "127.0.0.1", "localhost"):
            _serve_everything(port, no_open)
        else:
            raise BadInput("--host is for a team install, which sets PLAYPROOF_REDIS_URL.")


def _serve_everything(port: int | None, no_open: bool) -> None:
    from playproof import embedded, home_lock

    waiting = False
    while True:
        with suppress(home_lock.Taken), embedded.embedded_server(port) as server:
            _invite(f"Playproof is running at {server.url}. Ctrl-C stops it.", server.url, no_open)
            wait_until_stopped()
            return
        other = home_lock.running_server()
        if other and not other.temporary:
            embedded.set_up_django()
            _invite(f"Playproof is already running at {other.url}.", other.url, no_open)
            return
        if other and not waiting:
            waiting = True
            embedded.set_up_django()
            news = f"`playproof run` is serving at {other.url}. This takes over when that ends."
            _invite(news, other.url, no_open=True)
        time.sleep(0.2)


def _serve_web_part(host: str | None, port: int | None, no_open: bool) -> None:
    from playproof import embedded

    with embedded.listening(host or embedded.LOOPBACK, port) as listener:
        embedded.set_up_django()
        with embedded.web_server(listener) as url:
            public = os.environ.get("PLAYPROOF_PUBLIC_URL") if host else None
            news = f"Playproof is running at {public or url}. Jobs wait for `playproof worker`."
            # A service's log is kept and shared, so it gets a link only for the first sign-in.
            if host is not None and _anyone_has_signed_in():
                typer.echo(f"{news}\nAn administrator who is locked out runs `playproof link`.")
            else:
                _invite(news, url, no_open or host is not None)
            wait_until_stopped()


def _anyone_has_signed_in() -> bool:
    from django.db import connection

    from services.accounts.models import User

    with closing(connection):
        return User.objects.filter(last_login__isnull=False).exists()


def _invite(news: str, url: str, no_open: bool) -> None:
    from playproof.embedded import open_browser, sign_in_link

    typer.echo(f"{news}\nSign in (works once, for an hour): {sign_in_link(url)}")
    if not no_open:
        open_browser(sign_in_link(url))
