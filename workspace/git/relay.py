"""Carries libgit2's HTTP requests to a git host.

libgit2 resolves names and follows redirects by itself, and cannot be stopped while it waits. So it
is pointed at this relay on loopback, which checks each address, connects to the very one that it
checked, and counts time and bytes. It never sees the credential.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import SpooledTemporaryFile
from typing import IO, cast

import httpx

from workspace.errors import BadInput, PlayproofError, Unavailable
from workspace.git.access import MAX_REDIRECTS, STALL_SECONDS, Access, chunks_of
from workspace.git.objects import CHUNK
from workspace.messages import say


class Relay(ThreadingHTTPServer):
    def __init__(self, access: Access, seconds: float, max_bytes: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.failure: PlayproofError | None = None
        # Other programs on this machine must not be able to borrow the credentials.
        self.token = secrets.token_hex(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}"
        self._access, self._remote = access, httpx.URL(access.url)
        self._seconds, self._max_bytes = seconds, max_bytes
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

    def forward(self, request: "_Handler", body: IO[bytes]) -> None:
        ending = request.path.removeprefix(f"/{self.token}")
        headers = {name: request.headers.get(name, "*/*") for name in ("Accept", "Content-Type")}
        headers |= {"User-Agent": "git/2.0 (Playproof)", "Accept-Encoding": "identity"}
        if size := body.tell():
            headers["Content-Length"] = str(size)
        for _ in range(MAX_REDIRECTS + 1):
            url = httpx.URL(str(self._remote).rstrip("/") + ending)
            content, timeout = chunks_of(body) if size else b"", self._time_left()
            with self._access.request(
                request.command, url, headers, content, timeout=min(STALL_SECONDS, timeout)
            ) as response:
                if not response.has_redirect_location:
                    self._check(response, pushing=ending.endswith("receive-pack"))
                    return self._pass_on(response, request)
                self._move_to(url.join(response.headers["Location"]), ending)
        raise BadInput(say("git-redirects", "The git URL redirects too many times."))

    def _move_to(self, url: httpx.URL, ending: str) -> None:
        suffix = ending.partition("?")[0]
        if url.scheme not in ("https", self._remote.scheme) or not url.path.endswith(suffix):
            raise BadInput(
                say(
                    "git-redirects-elsewhere",
                    "The git URL redirects to something that is not a git repository.",
                )
            )
        path = url.path.removesuffix(suffix)
        self._remote = url.copy_with(userinfo=b"", path=path, query=None, fragment=None)

    def _check(self, response: httpx.Response, *, pushing: bool) -> None:
        host, status = self._remote.host, response.status_code
        if status in (401, 403, 404) and pushing:
            raise BadInput(
                say(
                    "git-may-not-push",
                    "{host} does not let the stored token push (HTTP {status}).",
                    host=host,
                    status=status,
                )
            )
        if status in (401, 403, 404):
            raise BadInput(
                say(
                    "git-no-access",
                    "{host} has no such repository, or does not give access to it (HTTP "
                    "{status}). A private one needs a token that can read it.",
                    host=host,
                    status=status,
                )
            )
        if status == 413:
            raise BadInput(
                say("git-push-too-large", "{host} refuses a push of this size.", host=host)
            )
        if status != 200 or "x-git-" not in response.headers.get("Content-Type", ""):
            raise BadInput(
                say(
                    "git-no-repository",
                    "That address on {host} is not a git repository. Use its clone URL.",
                    host=host,
                )
            )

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
                    say(
                        "git-too-large",
                        "The repository is over {max_bytes} MiB with its history. Import a zip of"
                        " its files instead.",
                        max_bytes=f"{self._max_bytes >> 20:,}",
                    )
                )
            request.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        request.wfile.write(b"0\r\n\r\n")

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise Unavailable(
                say(
                    "git-slow",
                    "The repository took longer than {seconds} s to answer.",
                    seconds=f"{self._seconds:g}",
                )
            )
        return left


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        relay = cast(Relay, self.server)
        self.close_connection = True
        if not self.path.startswith(f"/{relay.token}/"):
            return
        # libgit2 hangs up as soon as it has what it needs.
        with suppress(ConnectionError), SpooledTemporaryFile(CHUNK) as body:
            body.writelines(self._body())
            try:
                relay.forward(self, body)
            except PlayproofError as error:
                relay.failure = error

    do_POST = do_GET

    def _body(self) -> Iterator[bytes]:
        """A push comes in chunks, which some hosts' proxies refuse, so it is sent on whole."""
        if self.headers.get("Transfer-Encoding") != "chunked":
            yield self.rfile.read(int(self.headers.get("Content-Length", 0)))
            return
        while size := int(self.rfile.readline() or b"0", 16):
            yield self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()

    def log_message(self, format: str, *args: object) -> None:
        pass
