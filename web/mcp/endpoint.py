"""/mcp, ahead of Django: a call may wait for minutes, and holds no thread meanwhile."""

import asyncio
from importlib import import_module
from io import BytesIO
from typing import Any

from channels.db import database_sync_to_async
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest

from services.errors import TooOften
from services.team.credentials import find_token
from web.api.rates import count_request
from web.callers import bearer_secret, comes_from_portal
from web.refusals import refuse


class McpEndpoint:
    def __init__(self, application: Any) -> None:
        self._application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["path"] not in ("/mcp", "/mcp/"):
            return await self._application(scope, receive, send)
        request = ASGIRequest(scope, BytesIO())
        try:
            request.get_host()
        except DisallowedHost:
            return await self._application(scope, receive, send)
        if "Origin" in request.headers and not comes_from_portal(request):
            return await refuse(send, 403, "Pages of other sites cannot use this address.")
        secret = bearer_secret(request)
        token = await database_sync_to_async(find_token)(secret) if secret else None
        if token is None:
            return await refuse(send, 401, "Send an API token as `Authorization: Bearer TOKEN`.")
        if request.method != "POST":
            return await refuse(send, 405, "This server takes only POST, and keeps no session.")
        try:
            count_request(token.user, reads=True)
        except TooOften as error:
            return await refuse(send, 429, str(error), error)
        request.user = token.user
        return await _serve(request, receive, send)


async def _serve(request: ASGIRequest, receive: Any, send: Any) -> None:
    # The library takes a second to load, which neither start-up nor other requests should wait for.
    tools = await asyncio.to_thread(import_module, "web.mcp.tools")
    from mcp.server.transport_security import TransportSecuritySettings

    tools.REQUEST.set(request)
    application = tools.SERVER.streamable_http_app(
        streamable_http_path=request.scope["path"],
        stateless_http=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    async with application.router.lifespan_context(application):
        await application(dict(request.scope), receive, send)
