"""Requests to the REST API, which wait for a server that is restarting."""

import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import httpx

from workspace.errors import BadInput, PlayproofError, Unavailable

Json = dict[str, Any]
Say = Callable[[str], None]

EMBEDDED = "embedded"
PATIENCE_SECONDS = 120
PAUSE_SECONDS = 0.3
BETWEEN_RESTARTS = (502, 503, 504)
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout)


class Address(NamedTuple):
    url: str
    token: str


class Missing(BadInput):
    """The server has no such thing, or not for this user."""


class Overtaken(PlayproofError):
    """The task moved on before the request arrived."""


class Api:
    def __init__(self, name: str, locate: Callable[[], Address | None], say: Say) -> None:
        """`name` stays the same for one server, wherever `locate` finds it."""
        self.name, self._locate, self._say = name, locate, say
        self.embedded = name == EMBEDDED
        self.patience: float = PATIENCE_SECONDS
        # A named server that has never answered is a wrong address, not a restart.
        self._known = self.embedded
        # Mounts outrank the environment's proxies, which must not see what is meant for loopback.
        direct = {f"all://{host}": None for host in ("127.0.0.1", "localhost", "[::1]")}
        self._http = httpx.Client(timeout=httpx.Timeout(600, connect=10), mounts=direct)

    @property
    def address(self) -> Address:
        if (address := self._locate()) is None:
            raise Unavailable("The server has stopped.")
        return address

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        return _decoded(self.request("GET", path, params=query))

    def post(self, path: str, body: Json | None = None) -> Any:
        """For what does no harm when it arrives twice."""
        return _decoded(self.request("POST", path, json=body or {}))

    def create(self, path: str, **options: Any) -> Any:
        return _decoded(self.request("POST", path, repeatable=False, **options))

    def request(
        self, method: str, path: str, *, repeatable: bool = True, **options: Any
    ) -> httpx.Response:
        deadline = None
        while True:
            try:
                return self._attempt(method, path, repeatable, options)
            except ConnectionError as error:
                if deadline is None and self.patience:
                    deadline = time.monotonic() + self.patience
                    self._say(f"{error} Waiting for it to come back.")
                elif deadline is None or time.monotonic() > deadline:
                    raise Unavailable(str(error)) from error
            time.sleep(PAUSE_SECONDS)

    def _attempt(self, method: str, path: str, repeatable: bool, options: Json) -> httpx.Response:
        """Raises ConnectionError when another attempt may do better."""
        address = self._locate()
        if address is None:
            raise ConnectionError("The server has stopped.")
        self._http.headers["Authorization"] = f"Bearer {address.token}"
        try:
            url = f"{address.url}/api/v1/{path}"
            response = self._http.request(method, url, **options)
        except httpx.RequestError as error:
            cause = f"The server at {address.url} does not answer ({error})."
            if self._known and (repeatable or isinstance(error, NEVER_SENT)):
                raise ConnectionError(cause) from error
            raise Unavailable(cause) from error
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise ConnectionError(_cause(response))
        if response.status_code in BETWEEN_RESTARTS and self._known and repeatable:
            raise ConnectionError(_cause(response))
        if not response.is_success:
            raise _refusal(response)
        self._known = True
        return response


def _decoded(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise Unavailable(f"What answers at {response.url} is not Playproof's API.") from None


def _refusal(response: httpx.Response) -> PlayproofError:
    if response.status_code == 401:
        return BadInput("The server does not know this PLAYPROOF_TOKEN.")
    if response.is_redirect:
        return BadInput(
            f"The server redirects to {response.headers['location']}. Use that address."
        )
    kind = {404: Missing, 409: Overtaken}.get(response.status_code, BadInput)
    return (Unavailable if response.is_server_error else kind)(_cause(response))


def _cause(response: httpx.Response) -> str:
    try:
        body = response.json()
    except ValueError:
        return f"{response.url} answered {response.status_code} {response.reason_phrase}."
    detail = body.get("detail") if isinstance(body, dict) else None
    return str(detail or json.dumps(body, ensure_ascii=False))
