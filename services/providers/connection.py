"""Lets an administrator try a model's settings before a task depends on them."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import httpx
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.projects.access import require_administrator
from services.providers.addresses import may_use_proxy
from services.providers.catalog import Route
from services.providers.codex import turns as codex
from services.providers.codex.server import models as codex_models
from services.providers.errors import ModelRefused, ModelUnavailable, failure, not_a_stream
from services.providers.routes import DEFAULT, draft_route, route_for
from services.providers.transcript import Said

# Long enough for a local server to load its model.
PATIENCE = 60
LARGEST_ANSWER = 16 * 2**20


def list_models(user: User, role: str = DEFAULT, **draft: Any) -> list[str]:
    """The provider's models. `draft` takes `save_model`'s fields, in place of the saved ones."""
    if draft and not draft.get("model"):
        draft["model"] = "any"
    route = _route(user, role, draft)
    if route.protocol == "codex":
        return sorted(model["slug"] for model in codex_models() if model["visibility"] == "list")
    # Anthropic pages its list, 20 at a time unless asked for more.
    query = {"limit": 1000} if route.provider == "anthropic" else {}
    query = {"pageSize": 1000} if route.protocol == "gemini" else query
    content = _fetch(route, "GET", "/models", params=query)
    try:
        if route.protocol == "gemini":
            return sorted(
                one["name"].removeprefix("models/") for one in json.loads(content)["models"]
            )
        return sorted({str(model["id"]) for model in json.loads(content)["data"] or ()})
    except (ValueError, LookupError, TypeError):
        raise ModelRefused(_("%s gave no list of models. Check the address.") % route.url) from None


def test_connection(user: User, role: str = DEFAULT, **draft: Any) -> str:
    """Asks for a few tokens, offering a tool: a list of models proves neither key nor tool use."""
    route = _route(user, role, draft)
    started = time.monotonic()
    if route.protocol == "codex":
        codex.complete(route, "Be brief.", [Said(text="Say OK.")])
    else:
        _greet(route)
    seconds = time.monotonic() - started
    return _("%(model)s answered in %(seconds).1f s.") % {"model": route.name, "seconds": seconds}


def _greet(route: Route) -> None:
    path, body = _greeting(route)
    body |= {} if route.protocol == "gemini" else {"model": route.model, "stream": True}
    content = _fetch(route, "POST", path, json=body)
    events = list(_events(content))
    if not events:
        raise not_a_stream(route, 200, content)
    for event in events:
        if event.get("type") == "error" or event.get("error"):
            raise failure(route, None, event)
        if event.get("type") == "response.failed":
            raise failure(route, None, event.get("response"))


def _route(user: User, role: str, draft: dict[str, Any]) -> Route:
    require_administrator(user)
    return draft_route(user, role, **draft) if draft else route_for(role)


def _greeting(route: Route) -> tuple[str, dict[str, Any]]:
    said = [{"role": "user", "content": "Say OK."}]
    tool, schema = {"name": "wait", "description": "Waits."}, {"type": "object", "properties": {}}
    tools: list[dict[str, Any]]
    if route.protocol == "gemini":
        return f"/models/{route.model}:streamGenerateContent?alt=sse", {
            "contents": [{"role": "user", "parts": [{"text": "Say OK."}]}],
            "tools": [{"functionDeclarations": [tool]}],
        }
    if route.protocol == "messages":
        tools = [{**tool, "input_schema": schema}]
        return "/messages", {"messages": said, "tools": tools, "max_tokens": 16}
    if route.protocol == "responses":
        tools = [{"type": "function", **tool, "parameters": schema, "strict": False}]
        return "/responses", {
            "input": said,
            "tools": tools,
            "max_output_tokens": 16,
            "store": False,
        }
    tools = [{"type": "function", "function": {**tool, "parameters": schema}}]
    # No limit on tokens: servers disagree on its name, and some refuse the other one.
    return "/chat/completions", {"messages": said, "tools": tools}


def _events(content: bytes) -> Iterator[dict[str, Any]]:
    for line in content.splitlines():
        with suppress(ValueError):
            if line.startswith(b"data:") and isinstance(event := json.loads(line[5:]), dict):
                yield event


def _fetch(route: Route, method: str, path: str, **options: Any) -> bytes:
    headers = {"Authorization": f"Bearer {route.key}"} if route.key else {}
    if route.protocol == "gemini":
        headers = {"x-goog-api-key": route.key}
    if route.protocol == "messages":
        headers |= {"x-api-key": route.key, "anthropic-version": "2023-06-01"}
    deadline, content = time.monotonic() + PATIENCE, bytearray()
    try:
        with (
            httpx.Client(timeout=PATIENCE, trust_env=may_use_proxy(route.url)) as client,
            client.stream(method, route.url + path, headers=headers, **options) as response,
        ):
            for piece in response.iter_bytes():
                content += piece
                if time.monotonic() > deadline or len(content) > LARGEST_ANSWER:
                    raise httpx.ReadTimeout(_("its answer did not end in time"))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        reason = route.redact(str(error)) or type(error).__name__
        raise ModelUnavailable(
            _("No answer from %(url)s: %(reason)s") % {"url": route.url, "reason": reason}
        ) from None
    if not response.is_success:
        raise not_a_stream(route, response.status_code, bytes(content))
    return bytes(content)
