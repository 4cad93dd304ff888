"""The fetch sandbox's way out: proxy.py, told where it may connect and what to add for a mirror."""

import logging
import re
import socket
import ssl
from argparse import Namespace
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass

from proxy.common.flag import flags
from proxy.common.types import Descriptors
from proxy.core.connection import TcpServerConnection
from proxy.http.connection import HttpClientConnection
from proxy.http.exception import HttpRequestRejected
from proxy.http.handler import HttpProtocolHandler
from proxy.http.parser import HttpParser, httpParserStates
from proxy.http.proxy import HttpProxyBasePlugin, HttpProxyPlugin

from sandbox.dependencies.allowed import PORTS, Allowed, Mirror, authorization

CONNECT_SECONDS = 20
IDLE_SECONDS = 120
MAX_NOTED = 10
_WAITING_PIECES = 64
_PASSED_HEADERS = re.compile(rb"accept(-encoding)?|user-agent|range|if-[a-z-]+|cache-control")
_PRINTABLE = re.compile(rb"[ -~]*")
_BAD_STATUS = re.compile(rb"HTTP/1\.[01] (5\d\d|401|403|407|429) ")

# What goes wrong is noted by the gateway, and reaches the verdict.
logging.getLogger("proxy").setLevel(logging.CRITICAL)


class Gateway:
    def __init__(self, allowed: Allowed) -> None:
        self.allowed = allowed
        self.refused: dict[str, str] = {}
        self.failed: dict[str, str] = {}
        """Why, for each host that could not be reached or did not serve."""
        # Its `initialize` would set up logging and make folders for the whole process.
        self._flags: Namespace = flags.parser.parse_args([])
        vars(self._flags).update(
            gateway=self,
            threadless=False,
            timeout=IDLE_SECONDS,
            keyfile=None,
            disable_headers=[b"via"],
            plugins={b"HttpProtocolHandlerPlugin": [_Proxy], b"HttpProxyBasePlugin": [_Requests]},
        )

    def serve(self, connection: socket.socket) -> None:
        HttpProtocolHandler(HttpClientConnection(connection, None), flags=self._flags).run()


class _Route:
    """Where the first request of a connection leads. All later ones must lead there too."""

    def __init__(self, request: HttpParser, allowed: Allowed) -> None:
        self.asked = self.host, self.port = _destination(request)
        self.tunnel = request.is_https_tunnel
        self.mirrors: list[Mirror] = [
            mirror for mirror in allowed.mirrors if mirror.alias == self.host and not self.tunnel
        ]
        self.scheme = "https" if self.tunnel else "http"
        if self.mirrors:
            first = self.mirrors[0]
            self.scheme, self.host, self.port = first.scheme, first.host, first.port
        self.name = f"[{self.host}]" if ":" in self.host else self.host
        if self.port != PORTS[self.scheme]:
            self.name += f":{self.port}"
        self.upstream: SplitResult | None = None

    def connect(self) -> socket.socket:
        if (url := getproxies().get(self.scheme)) and not proxy_bypass(self.name):
            self.upstream = urlsplit(url if "://" in url else f"http://{url}")
        host, port = self.host, self.port
        if self.upstream:
            host, port = self.upstream.hostname or "", self.upstream.port or 80
        connection = HTTPConnection(host, port, timeout=CONNECT_SECONDS)
        if self.upstream and self.scheme == "https":
            connection.set_tunnel(self.host, self.port, self.upstream_headers())
        connection.connect()
        if self.scheme == "https" and not self.tunnel:
            context = ssl.create_default_context()
            return context.wrap_socket(connection.sock, server_hostname=self.host)
        return connection.sock

    def upstream_headers(self) -> dict[str, str]:
        value = self.upstream and authorization(self.upstream)
        return {"Proxy-Authorization": value} if value else {}


class _Proxy(HttpProxyPlugin):
    def connect_upstream(self) -> None:
        gateway: Gateway = self.flags.gateway
        route = _Route(self.request, gateway.allowed)
        if not gateway.allowed.has(route.host, route.port):
            _note(gateway.refused, route.name, "")
            raise HttpRequestRejected(403, b"Not an allowed package host")
        try:
            connection = route.connect()
        except (OSError, HTTPException, ValueError) as error:
            _note(gateway.failed, route.name, f"could not be reached ({error})")
            raise HttpRequestRejected(502, b"Package host out of reach") from error
        connection.setblocking(False)
        self.upstream = TcpServerConnection(route.host, route.port)
        self.upstream._conn, self.upstream.closed = connection, False
        for plugin in self.plugins.values():
            assert isinstance(plugin, _Requests)
            plugin.route = route
        # Parsing a response would keep all of it in memory.
        self.response.state = httpParserStates.COMPLETE

    def handle_pipeline_response(self, raw: memoryview) -> None:
        pass

    async def get_descriptors(self) -> Descriptors:
        """Stops reading from a host while the sandbox is behind."""
        readable, writable = await super().get_descriptors()
        return [] if len(self.client.buffer) > _WAITING_PIECES else readable, writable

    def access_log(self, log_attrs: dict[str, Any]) -> None:
        pass


class _Requests(HttpProxyBasePlugin):
    route: _Route

    def handle_client_request(self, request: HttpParser) -> HttpParser:
        """Plain requests are cut down to a download, so that credentials serve nothing else."""
        route, path = self.route, request.path or b"/"
        if route.tunnel:
            return request
        if _destination(request) != route.asked:
            raise HttpRequestRejected()  # Hangs up, on which a client connects again.
        if request.method not in (b"GET", b"HEAD") or not re.fullmatch(rb"/[!-~]*", path):
            raise HttpRequestRejected(405, b"Only downloads are allowed")
        request.headers = {
            name: (name, value)
            for name, (_, value) in (request.headers or {}).items()
            if _PASSED_HEADERS.fullmatch(name) and _PRINTABLE.fullmatch(value)
        }
        request.version, request.body, request.chunk = b"HTTP/1.1", None, None
        request._is_chunked_encoded = False
        added = {"Host": route.name}
        covering = [mirror for mirror in route.mirrors if mirror.covers(path.decode())]
        if covering and covering[0].authorization:
            added["Authorization"] = covering[0].authorization
        if route.upstream and route.scheme == "http":
            request.path = f"http://{route.name}".encode() + path
            added |= route.upstream_headers()
        for name, value in added.items():
            # Under its usual key, proxy.py would take Proxy-Authorization for the client's.
            request.headers[f"our {name}".encode()] = name.encode(), value.encode()
        return request

    def handle_upstream_chunk(self, chunk: memoryview) -> memoryview:
        if not self.route.tunnel and (status := _BAD_STATUS.match(chunk)):
            _note(self.flags.gateway.failed, self.route.name, f"answered {int(status[1])}")
        return chunk


def _destination(request: HttpParser) -> tuple[str, int]:
    host = (request.host or b"").decode("ascii", errors="replace")
    return host.lower().strip("[]"), request.port or 0


def _note(notes: dict[str, str], host: str, cause: str) -> None:
    if len(notes) < MAX_NOTED:
        notes[re.sub(r"[^\w.:\[\]-]", "?", host[:260])] = cause
