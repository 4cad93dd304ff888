"""Where a key and a project's source may be sent."""

import os
import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from workspace.errors import BadInput

# People paste the address of an endpoint as often as the base that it hangs from.
ENDPOINTS = ("/chat/completions", "/responses", "/messages", "/models")


def origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (80 if parts.scheme == "http" else 443)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def may_use_proxy(url: str) -> bool:
    """A proxy named in the environment would read plain HTTP, and cannot reach our loopback."""
    scheme, host, _port = origin(url)
    return scheme == "https" and not is_loopback(host)


def base_url(text: str, *, allow_http: bool = False) -> str:
    """The address in its usual form. Errors never quote it, as it may hold a key."""
    text = text.strip()
    try:
        parts = urlsplit(text)
        scheme, host, _port = origin(text)
    except ValueError:
        scheme = host = ""
    is_plain = " " not in text and text.isprintable() and re.fullmatch(r"[a-z0-9_.:-]+", host)
    if scheme not in ("http", "https") or not is_plain:
        raise BadInput(_("The model's address must be a URL, such as http://localhost:11434/v1."))
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise BadInput(_("The model's address cannot hold a password, a query or a fragment."))
    named = os.environ.get("PLAYPROOF_HTTP_HOSTS", "").lower().replace(",", " ").split()
    if scheme == "http" and not (allow_http or is_loopback(host) or host in named):
        raise BadInput(
            _(
                "Plain HTTP would send your code and key to %(host)s unencrypted. Use HTTPS, or "
                "allow that host in the model's settings or in PLAYPROOF_HTTP_HOSTS."
            )
            % {"host": host}
        )
    path = parts.path.rstrip("/")
    for endpoint in ENDPOINTS:
        path = path.removesuffix(endpoint)
    return f"{scheme}://{parts.netloc}{path}"
