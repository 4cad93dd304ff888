"""Carries libgit2's HTTP requests to a git host.

libgit2 resolves names and follows redirects by itself, and cannot be stopped while it waits. So it
is pointed at this relay on loopback, which checks each address, connects to the very one that it
checked, and counts time and bytes.
"""

import secrets
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import cast

import httpx

from sandbox import network
from sandbox.errors import BadInput, PlayproofError, Unavailable

MAX_REDIRECTS = 5
STALL_SECONDS = 60


class Relay(ThreadingHTTPServer):
    def __init__(self, url: httpx.URL, allow_local: bool, seconds: float, max_bytes: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.failure: PlayproofError | None = None
        # Other programs on this machine must not be able to borrow the credentials.
        self.token = secrets.token_hex(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}"
        self._auth = (url.username, url.password) if url.userinfo else None
        self._remote = url.copy_with(userinfo=b"", query=None, fragment=None)
        self._allow_local, self._seconds, self._max_bytes = allow_local, seconds, max_bytes
        self._deadline = time.monotonic() + seconds
        self._received = 0

    def server_bind(self) -> None:
        """Skips HTTPServer's reverse look-up of its own name, which can take seconds."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    @contextmanager
    def running(self) -> Iterator["Relay"]:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield self
        finally:
            self.shutdown()
            self.server_close()

    def forward(self, request: "_Handler", body: bytes) -> None:
        ending = request.path.removeprefix(f"/{self.token}")
        headers = {name: request.headers.get(name, "*/*") for name in ("Accept", "Content-Type")}
        headers |= {"User-Agent": "git/2.0 (Playproof)", "Accept-Encoding": "identity"}
        for _ in range(MAX_REDIRECTS + 1):
            url = httpx.URL(str(self._remote).rstrip("/") + ending)
            with self._send(request.command, url, headers, body) as response:
                if not response.has_redirect_location:
                    self._check(response)
                    return self._pass_on(response, request)
                self._move_to(url.join(response.headers["Location"]), ending)
        raise BadInput("The git URL redirects too many times.")

    def _send(
        self, method: str, url: httpx.URL, headers: dict[str, str], body: bytes
    ) -> AbstractContextManager[httpx.Response]:
        timeout, local = min(STALL_SECONDS, self._time_left()), self._allow_local
        return network.request(
            method, url, headers, body, allow_local=local, timeout=timeout, auth=self._auth
        )

    def _move_to(self, url: httpx.URL, ending: str) -> None:
        old, suffix = self._remote, ending.partition("?")[0]
        if url.scheme not in ("https", old.scheme) or not url.path.endswith(suffix):
            raise BadInput("The git URL redirects to something that is not a git repository.")
        if (url.host, url.port) != (old.host, old.port):
            self._auth = None
        path = url.path.removesuffix(suffix)
        self._remote = url.copy_with(userinfo=b"", path=path, query=None, fragment=None)

    def _check(self, response: httpx.Response) -> None:
        host, status = self._remote.host, response.status_code
        if status in (401, 403, 404):
            raise BadInput(
                f"{host} has no such repository, or does not give access to it (HTTP {status}). "
                "For a private one, put a token in the URL: https://USER:TOKEN@host/path."
            )
        if status >= 500 or status == 429:
            raise Unavailable(f"{host} answered HTTP {status}. Try again later.")
        if status != 200 or "x-git-upload-pack" not in response.headers.get("Content-Type", ""):
            raise BadInput(f"That address on {host} is not a git repository. Use its clone URL.")

    def _pass_on(self, response: httpx.Response, request: "_Handler") -> None:
        request.send_response(200)
        request.send_header("Content-Type", response.headers["Content-Type"])
        request.send_header("Transfer-Encoding", "chunked")
        request.send_header("Connection", "close")
        request.end_headers()
        for chunk in filter(None, response.iter_raw()):
            self._time_left()
            self._received += len(chunk)
            if self._received > self._max_bytes:
                raise BadInput(
                    f"The repository is over {self._max_bytes >> 20:,} MiB with its history. "
                    "Import a zip of its files instead."
                )
            request.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        request.wfile.write(b"0\r\n\r\n")

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise Unavailable(f"The repository took longer than {self._seconds:g} s to fetch.")
        return left

    def explain(self, error: Exception) -> PlayproofError:
        host = self._remote.host
        if isinstance(error, PlayproofError):
            return error
        if isinstance(error, httpx.TimeoutException):
            return Unavailable(f"{host} took too long to answer.")
        return Unavailable(f"The connection to {host} failed: {error}")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        relay = cast(Relay, self.server)
        self.close_connection = True
        if not self.path.startswith(f"/{relay.token}/"):
            return
        # libgit2 hangs up as soon as it has what it needs.
        with suppress(ConnectionError):
            try:
                relay.forward(self, self._body())
            except (PlayproofError, httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
                relay.failure = relay.explain(error)

    do_POST = do_GET

    def _body(self) -> bytes:
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def log_message(self, format: str, *args: object) -> None:
        pass
