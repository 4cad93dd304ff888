"""Trying a media provider without paying, and putting what one says into plain words."""

import json
import re
from contextlib import suppress
from html import unescape

import httpx
from django.utils.html import strip_tags
from django.utils.translation import gettext as _

from services.assets.catalog import PROVIDERS, MediaRoute
from services.providers.addresses import may_use_proxy
from services.providers.errors import LONGEST_QUOTE
from workspace.errors import BadInput

PATIENCE = 20
RESTRICTED_KEY = re.compile("missing_permissions|Missing scopes")
"""ElevenLabs' and OpenAI's words for a true key that may make things, but not read the account."""
MESSAGE_FIELDS = ("message", "error", "detail", "msg", "status_msg", "base_resp", "errors")


class KeyRefused(BadInput):
    pass


class NoAnswer(BadInput):
    pass


def test_connection(route: MediaRoute) -> str:
    path = PROVIDERS[route.provider].free_path
    address, headers = route.url + path, route.key_headers if path else {}
    try:
        with (
            httpx.Client(timeout=PATIENCE, trust_env=may_use_proxy(route.url)) as client,
            client.stream("GET", address, headers=headers) as response,
        ):
            start = next(response.iter_bytes(2**16), b"").decode(errors="replace")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        reason = route.redact(str(error)) or type(error).__name__
        facts = {"url": route.url, "reason": reason}
        raise NoAnswer(_("No answer from %(url)s: %(reason)s") % facts) from None
    if not path or RESTRICTED_KEY.search(start):
        return _("%s answers. Only an order can try its key.") % route.url
    if not response.is_success:
        said = route.redact(plain_words(start))[:LONGEST_QUOTE]
        facts = {"url": route.url, "reason": f"HTTP {response.status_code}. {said}"}
        # Gemini answers a wrong key with 400.
        is_key = response.status_code in (401, 403) or "API_KEY_INVALID" in start
        raise (KeyRefused if is_key else BadInput)(_("%(url)s refused: %(reason)s") % facts)
    return _("%s answers, and takes the key.") % route.url


def plain_words(said: object) -> str:
    """The sentence in an error's JSON or HTML."""
    if isinstance(said, str) and said.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            said = json.loads(said)
    while isinstance(said, dict | list) and said:
        inner = (
            said[0]
            if isinstance(said, list)
            else next(filter(None, map(said.get, MESSAGE_FIELDS)), None)
        )
        if inner is None:
            values = said.values() if isinstance(said, dict) else said
            inner = " ".join(str(value) for value in values if isinstance(value, str | int))
        said = inner
    text = str(said)
    if text.lstrip().startswith("<"):
        heading = re.search(r"(?is)<(title|h1)\b[^>]*>(.*?)</\1>", text)
        text = unescape(strip_tags(heading[2] if heading else text))
    return " ".join(text.split())
