"""What may be reached on a repository's behalf, and the one origin that gets its credential."""

import re
import ssl
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import IO, Any

import httpx

from workspace import network
from workspace.errors import BadInput, Unavailable
from workspace.git.objects import CHUNK
from workspace.messages import say

MAX_REDIRECTS = 5
STALL_SECONDS = 60
MAX_ANSWER_BYTES = 16 << 20
# GitHub and GitLab accept any name beside a token; a GitHub App's token needs this one.
DEFAULT_USERNAME = "x-access-token"


@dataclass(frozen=True)
class Access:
    url: str
    """The repository, with no credential in it."""
    username: str = ""
    token: str = field(default="", repr=False)
    trusted: bool = False
    """An administrator gave the URL, so it may itself be on the server's disk or network."""
    allow_local: bool = False
    """So may whatever it leads to, which anyone who can push to it decides."""

    @classmethod
    def of(cls, url: str, username: str = "", token: str = "", **leave: bool) -> "Access":
        """Takes any credential out of the URL."""
        url = url.strip()
        if is_http(url):
            given = parsed(url)
            if given.userinfo and not token:
                named = bool(given.password)
                username = given.username if named else ""
                token = given.password or given.username
            username = username or (given.username if token != given.username else "")
            url = str(given.copy_with(userinfo=b"", query=None, fragment=None))
        if not re.fullmatch(r"[ -~]*", token := token.strip()):
            raise BadInput(
                say(
                    "git-token-invalid",
                    "The token holds a character that no token has. Copy it again.",
                )
            )
        return cls(url, username.strip(), token, **leave)

    def leading_to(self, url: str) -> "Access":
        """For a repository that this one names. Leave and credential hold for its origin only."""
        other = Access.of(url, allow_local=self.allow_local)
        if is_http(other.url) and self.is_home(httpx.URL(other.url)):
            return replace(self, url=other.url)
        return replace(other, trusted=self.allow_local and not is_http(self.url))

    def is_home(self, url: httpx.URL) -> bool:
        return is_http(self.url) and origin(url) == origin(httpx.URL(self.url))

    def redacted(self, text: object) -> str:
        """A host's own words, fit for a message. It may have echoed the token."""
        words = str(text).replace(self.token, "…") if self.token else str(text)
        return " ".join("".join(c if c.isprintable() else " " for c in words).split())[:500]

    @contextmanager
    def request(
        self,
        method: str,
        url: httpx.URL,
        headers: Mapping[str, str],
        body: bytes | Iterable[bytes] = b"",
        *,
        signed: bool = True,
        timeout: float = STALL_SECONDS,
    ) -> Iterator[httpx.Response]:
        if url.scheme not in ("http", "https") or not url.host:
            raise BadInput(say("git-not-http", "The git host led to an address that is not HTTP."))
        home = self.is_home(url)
        signed = signed and home and "authorization" not in map(str.lower, headers)
        auth = (self.username or DEFAULT_USERNAME, self.token) if signed and self.token else None
        local = self.allow_local or (self.trusted and home)
        try:
            with network.request(
                method, url, headers, body, allow_local=local, timeout=timeout, auth=auth
            ) as response:
                if response.status_code in (429, 500, 502, 503, 504):
                    status = response.status_code
                    raise Unavailable(
                        say(
                            "git-host-failed",
                            "{host} answered HTTP {status}. Try again later.",
                            host=url.host,
                            status=status,
                        )
                    )
                yield response
        except httpx.TimeoutException:
            raise Unavailable(
                say("git-host-slow", "{host} took too long to answer.", host=url.host)
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
            cause = self.redacted(error)
            raise Unavailable(
                say(
                    "git-connection-failed",
                    "The connection to {host} failed: {cause}",
                    host=url.host,
                    cause=cause,
                )
            ) from None


def is_http(url: str) -> bool:
    return re.match(r"(?i)https?://", url) is not None


def origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def parsed(url: str) -> httpx.URL:
    try:
        found = httpx.URL(url)
        # A password with / ? or # in it is read as a host, which messages would then name.
        misread = "@" in re.sub(r"^\w+://[^/?#]*", "", url).partition("/@")[0]
        if found.host and not misread and (found.port or 0) < 65536:
            return found
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise BadInput(
        say("git-url-invalid", "The git URL is not valid. Percent-encode / ? and # in a password.")
    )


def json_of(response: httpx.Response) -> Any:
    """None if the answer is not JSON."""
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            return None
    try:
        return httpx.Response(200, content=bytes(body)).json()
    except (ValueError, RecursionError):
        return None


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while chunk := file.read(CHUNK):
        yield chunk
