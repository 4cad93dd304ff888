"""Requests to an address that a user gave, which must not reach the server's own network."""

import ipaddress
import os
import socket
import ssl
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from urllib.request import getproxies, proxy_bypass

import httpx

from workspace.errors import BadInput
from workspace.messages import say

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip in _NAT64:
            return is_public(str(ipaddress.IPv4Address(ip.packed[-4:])))
        if inner := ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(inner))
        if ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


def checked_addresses(host: str, *, allow_local: bool) -> list[str]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise BadInput(
            say("network-no-host", "The host {host} was not found.", host=host)
        ) from None
    addresses = [str(entry[4][0]) for entry in found]
    if not allow_local and not all(map(is_public, addresses)):
        raise BadInput(
            say(
                "network-private",
                "{host} is on the server's own machine or private network, which only an "
                "administrator may open.",
                host=host,
            )
        )
    return addresses


@contextmanager
def request(
    method: str,
    url: httpx.URL,
    headers: Mapping[str, str],
    body: bytes | Iterable[bytes],
    *,
    allow_local: bool,
    timeout: float,
    total_seconds: float | None = None,
    auth: tuple[str, str] | None = None,
) -> Iterator[httpx.Response]:
    """Connects to the very address that was checked, streams the answer, and follows no redirect.

    `timeout` bounds each silence, and `total_seconds` an answer that trickles in.
    """
    host = url.raw_host.decode()
    proxy = None if proxy_bypass(host) else getproxies().get(url.scheme)
    # Behind a proxy, this machine may be unable to look up any name. It tries only if it must.
    addresses = [] if proxy and allow_local else checked_addresses(host, allow_local=allow_local)
    targets = [url] if proxy else [url.copy_with(host=address) for address in addresses]
    with ExitStack() as stack:
        trust = _trust(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        client = stack.enter_context(
            httpx.Client(proxy=proxy, trust_env=False, verify=trust, timeout=timeout)
        )
        if total_seconds:
            hang_up = threading.Timer(total_seconds, client.close)
            stack.callback(hang_up.cancel)
            hang_up.start()
        for target in targets:
            outgoing = client.build_request(
                method,
                target,
                content=body,
                headers={**headers, "Host": url.netloc.decode()},
                extensions={"sni_hostname": host},
            )
            try:
                response = client.send(outgoing, auth=auth, stream=True)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if target is targets[-1] or client.is_closed:
                    raise
                continue
            with closing(response):
                yield response
            return


@cache
def _trust(*_settings: str | None) -> ssl.SSLContext:
    """Reading the certificates takes longer than most requests, and LFS makes one for each file."""
    return httpx.create_ssl_context()
