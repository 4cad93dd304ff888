"""Keeps keys out of every request to a model, whichever file, log or message they stand in."""

import re
import threading
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from services.providers.transcript import Entry
from workspace.cache import cache_folder
from workspace.key_files import CREDENTIAL_NAME, looks_random
from workspace.paths import MASK

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Kingfisher knows keys by their issuer's format. These are told by what stands before them.
_NAMED = re.compile(
    rf"""{CREDENTIAL_NAME}\\?["']?(?:\ ?:\ ?\w{{1,12}})?\ {{0,20}}(?::=|[:=])\ {{0,4}}
        \\?["'`]?(?P<value>[\w+/.~=-]{{16,400}})(?![\w+/.~=(\[-])""",
    re.VERBOSE | re.IGNORECASE,
)
_WEBHOOK = re.compile(r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})")
_loading = threading.Lock()


def masked_history(history: Sequence[Entry], known: frozenset[str]) -> list[Entry]:
    """Replies stay as they are: a model can only repeat what it was sent."""

    def safe(entry: Entry) -> Entry:
        if entry.kind == "reply" or (text := masked(entry.text, known)) == entry.text:
            return entry
        return entry.model_copy(update={"text": text})

    return [safe(entry) for entry in history]


@lru_cache(maxsize=2048)
def masked(text: str, known: Collection[str] = frozenset()) -> str:
    """`known` are masked too. The whole history is sent on every step, hence the cache."""
    findings = scanner().scan(text.encode(errors="replace"))
    keys = {found.secret for found in findings if found.visible}
    keys |= {value for value in _NAMED.findall(text) if looks_random(value)}
    for key in sorted({*keys, *_WEBHOOK.findall(text), *known}, key=len, reverse=True):
        text = text.replace(key, MASK.decode())
    return text


def scanner() -> "Scanner":
    with _loading:
        return _load_scanner()


@cache
def _load_scanner() -> "Scanner":
    """It only scans. Its `Validator`, which would try a key at its issuer, is never used."""
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=cache_folder("key-formats")), base64=False)
