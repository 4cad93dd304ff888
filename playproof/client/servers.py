"""Which server a command talks to."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from tempfile import TemporaryDirectory

import httpx

from playproof import home_lock
from playproof.client.api import EMBEDDED, Address, Api, Say
from workspace.errors import BadInput

# What would tie a scratch server to the person's own install.
OWN_INSTALL = ("DATABASE_URL", "REDIS_URL", "PUBLIC_URL", "PREVIEW_DOMAIN", "OIDC_URL")


@contextmanager
def connected(say: Say) -> Iterator[Api]:
    """To PLAYPROOF_URL, else to the home's server, which is started for the block if none runs."""
    with ExitStack() as stack:
        if os.environ.get("PLAYPROOF_URL"):
            address = _named_address()
            api = Api(address.url, lambda: address, say)
        elif os.environ.get("PLAYPROOF_REDIS_URL"):
            raise BadInput("On a team install, set PLAYPROOF_URL and PLAYPROOF_TOKEN.")
        else:
            api = Api(EMBEDDED, _HomeServer(stack).locate, say)
        yield stack.enter_context(closing(api))


@contextmanager
def scratch_server(
    environment: dict[str, str], port: int | None, say: Say
) -> Iterator[tuple[Api, str]]:
    """A server and its URL, in a home that is removed after the block. Once for a process."""
    from playproof.embedded import embedded_server

    for name in OWN_INSTALL:
        os.environ.pop(f"PLAYPROOF_{name}", None)
    with TemporaryDirectory(prefix="playproof-home-", ignore_cleanup_errors=True) as home:
        os.environ.update(environment, PLAYPROOF_HOME=home)
        with (
            embedded_server(port) as server,
            closing(Api(EMBEDDED, lambda: Address(server.url, server.token), say)) as api,
        ):
            yield api, server.url


def _named_address() -> Address:
    url = os.environ["PLAYPROOF_URL"].strip().rstrip("/")
    token = os.environ.get("PLAYPROOF_TOKEN", "").strip()
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    extras = parsed.userinfo or parsed.query or parsed.fragment
    if parsed.scheme not in ("http", "https") or not parsed.host or extras:
        raise BadInput("PLAYPROOF_URL has to look like https://playproof.example.com.")
    if not (token and token.isascii() and token.isprintable()):
        raise BadInput("Set PLAYPROOF_TOKEN to an API token. `playproof token` prints one.")
    return Address(url, token)


class _HomeServer:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._may_start = True

    def locate(self) -> Address | None:
        """Asked before each request, so no token goes to whoever took a dead server's port."""
        server = home_lock.running_server()
        if server is None and self._may_start:
            from playproof.embedded import embedded_server

            with suppress(home_lock.Taken):
                server = self._stack.enter_context(embedded_server(port=0, temporary=True))
        if server is None:
            return None
        # A `playproof serve` that went away is waited for: its settings may not be ours.
        self._may_start = server.temporary
        return Address(server.url, server.token)
