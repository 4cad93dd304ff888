"""Where a fetch may connect: the tool's own hosts, and the administrator's hosts and mirrors."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urlsplit

from sandbox.dependencies.fetcher import NotFetched

HOSTS_VARIABLE = "PLAYPROOF_FETCH_HOSTS"
MIRROR_PREFIX = "PLAYPROOF_MIRROR_"
PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f:]+")


@dataclass(frozen=True)
class Mirror:
    """The sandbox knows it by an alias over plain HTTP. The host adds TLS and the credentials."""

    scheme: str
    host: str
    port: int
    authority: str
    path: str
    authorization: str = field(repr=False)

    @classmethod
    def parse(cls, name: str, url: str) -> "Mirror":
        parts = _split(url)
        if not parts or parts.scheme not in PORTS:
            raise NotFetched(f"The mirror {name} is not set to an http:// or https:// URL.")
        return cls(
            scheme=parts.scheme,
            host=parts.hostname or "",
            port=parts.port or PORTS[parts.scheme],
            authority=parts.netloc.rpartition("@")[2],
            path=parts.path.rstrip("/") + "/",
            authorization=authorization(parts),
        )

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def alias(self) -> str:
        return f"m{hashlib.sha256(self.origin.encode()).hexdigest()[:12]}.mirror.internal"

    @property
    def url(self) -> str:
        return f"http://{self.alias}{self.path}"

    def covers(self, path: str) -> bool:
        """Whether the credentials are meant for this path."""
        return path.startswith(self.path) and not re.search(r"[/\\]\.\.", unquote(unquote(path)))


class Allowed:
    def __init__(self, hosts: Iterable[str], mirrors: Iterable[Mirror]) -> None:
        self.mirrors = sorted(mirrors, key=lambda mirror: -len(mirror.path))
        self._places = {(mirror.host, mirror.port) for mirror in self.mirrors}
        for entry in [*hosts, *os.environ.get(HOSTS_VARIABLE, "").replace(",", " ").split()]:
            parts = _split(entry if "://" in entry else f"//{entry}")
            if not parts:
                raise NotFetched(f"{entry!r} in {HOSTS_VARIABLE} is not a host or host:port.")
            port = parts.port or PORTS.get(parts.scheme)
            self._places |= {
                (parts.hostname or "", p) for p in ([port] if port else PORTS.values())
            }

    def has(self, host: str, port: int) -> bool:
        return bool(_HOST.fullmatch(host)) and any(
            port == allowed_port
            and (host.endswith(allowed[1:]) if allowed.startswith("*.") else host == allowed)
            for allowed, allowed_port in self._places
        )


def configured_mirrors(found: Mapping[str, str]) -> dict[str, Mirror]:
    """The administrator's mirrors take the place of those with the same name."""
    urls = dict(found) | {
        name.removeprefix(MIRROR_PREFIX).lower(): url.strip()
        for name, url in os.environ.items()
        if name.startswith(MIRROR_PREFIX) and url.strip()
    }
    return {name: Mirror.parse(name, url) for name, url in sorted(urls.items())}


def authorization(url: SplitResult) -> str:
    user, password = unquote(url.username or ""), unquote(url.password or "")
    if not user:
        return password and f"Bearer {password}"
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        return None
    return parts if _HOST.fullmatch(host.removeprefix("*.")) else None
