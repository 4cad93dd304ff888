"""Requests to a provider, which carry its key, and downloads, which never do."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import httpx

from core.media.facts import LARGEST_FILE
from services.assets.catalog import MediaRoute
from services.assets.connection import plain_words
from services.providers.addresses import may_use_proxy, origin
from services.providers.errors import LONGEST_QUOTE, QUOTA
from workers.media.run import Answer, Busy, Obstacle, Refused, Run
from workspace import network
from workspace.errors import BadInput, Unavailable

PATIENCE = 600
TIMEOUT = httpx.Timeout(PATIENCE, connect=20)
LARGEST_ANSWER = 2 * LARGEST_FILE + 2**20
MAX_REDIRECTS = 5


class Provider:
    """A route in use by one run. A subclass knows how its service reports a fault in a 200."""

    def __init__(self, run: Run, route: MediaRoute) -> None:
        self.run, self.route = run, route

    def check(self, body: dict[str, Any]) -> None:
        if body.get("error"):
            raise self.refusal(body)

    def buy(
        self, step: str, path: str, ticket: Callable[[Any], str] | None = None, **request: Any
    ) -> Answer:
        """A paid POST. `ticket` finds the id of the work that it starts."""

        def send() -> Answer:
            content = self.request("POST", path, **request)
            with self.reading():
                return Answer(content, str(ticket(json.loads(content))) if ticket else "")

        return self.run.paid(step, self.route, self.route.each, send)

    def request(self, method: str, path: str, **request: Any) -> bytes:
        route, headers = self.route, self.route.key_headers

        def exchange() -> tuple[httpx.Response, bytes]:
            with (
                httpx.Client(timeout=TIMEOUT, trust_env=may_use_proxy(route.url)) as client,
                client.stream(method, route.url + path, headers=headers, **request) as response,
            ):
                return response, self._content(response, LARGEST_ANSWER)

        try:
            response, content = self._interruptible(exchange)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Busy(f"{route.url} cannot be reached: {self.quoted(error)}.") from None
        except httpx.HTTPError as error:
            raise Unavailable(f"{route.name} did not answer: {self.quoted(error)}.") from None
        try:
            body = json.loads(content) if content.lstrip()[:1] == b"{" else None
        except (ValueError, RecursionError):
            body = None
        if not response.is_success:
            raise self._failure(response, body or content[:2000].decode(errors="replace"))
        if body:
            with self.reading():
                self.check(body)
        return content

    def download(self, link: str) -> bytes:
        """Only the provider's own origin, which an administrator chose, may be a private one."""

        def fetch() -> bytes:
            url = httpx.URL(self.route.url).join(link)
            for _ in range(MAX_REDIRECTS + 1):
                own = origin(str(url)) == origin(self.route.url)
                if url.scheme not in ("http", "https"):
                    raise BadInput(f"{self.route.name} gave a link that is not HTTP.")
                with network.request(
                    "GET", url, {}, b"", allow_local=own, timeout=60, total_seconds=PATIENCE
                ) as response:
                    if response.is_success:
                        return self._content(response, LARGEST_FILE)
                    if not response.has_redirect_location:
                        passing = response.is_server_error or response.status_code == 429
                        fault = Unavailable if passing else Obstacle
                        raise fault(f"The result's link answered HTTP {response.status_code}.")
                    url = url.join(response.headers["Location"])
            raise BadInput("The result's link redirects too many times.")

        try:
            return self._interruptible(fetch)
        except httpx.InvalidURL:
            raise BadInput(f"{self.route.name} gave a link that is not valid.") from None
        except httpx.HTTPError as error:
            raise Unavailable(f"The download failed: {type(error).__name__}.") from None

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise BadInput(f"{self.route.name} answered in a form that is not known.") from None

    def refusal(self, said: object) -> Refused:
        return Refused(f"{self.route.name} refused the request: {self.quoted(said)}")

    def quoted(self, said: object) -> str:
        words = self.route.redact(plain_words(said))
        return words[:LONGEST_QUOTE] or type(said).__name__

    def _failure(self, response: httpx.Response, body: object) -> Exception:
        status, name = response.status_code, self.route.name
        said = self.quoted(body or f"HTTP {status}")
        if response.is_redirect:
            return Refused(f"{self.route.url} redirects elsewhere. Set the address it leads to.")
        if status == 402 or QUOTA.search(str(body)):
            return Refused(f"The account for {name} is out of credit: {said}")
        if status in (401, 403):
            return Refused(f"{name} did not accept its key: {said}")
        if status in (429, 503):
            busy, asked = Busy(f"{name} is busy: {said}"), response.headers.get("Retry-After", "")
            busy.retry_after = float(asked) if asked.isdecimal() else None
            return busy
        if status >= 500 or status == 408:
            return Unavailable(f"{name} failed: {said}")
        return self.refusal(said)

    def _content(self, response: httpx.Response, most: int) -> bytes:
        deadline, content = time.monotonic() + PATIENCE, bytearray()
        for piece in response.iter_bytes():
            self.run.cancellation.check()
            content += piece
            if len(content) > most:
                raise BadInput(f"{self.route.name}'s answer is larger than {most >> 20} MiB.")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("its answer did not end in time")
        return bytes(content)

    def _interruptible(self, work: Callable[[], Any]) -> Any:
        """A blocked socket cannot be woken on every system, so it waits on a thread of its own."""
        future: Future[Any] = Future()
        over = threading.Event()

        def attempt() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            over.set()

        with self.run.cancellation.interrupting(over.set):
            threading.Thread(target=attempt, daemon=True).start()
            over.wait()
        if not future.done():
            self.run.cancellation.check()
        return future.result()
