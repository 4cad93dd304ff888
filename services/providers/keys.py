"""How a provider's key is checked and kept, for models and for media alike."""

from typing import Protocol

from django.utils.translation import gettext as _

from services.providers.addresses import origin
from services.providers.catalog import Route
from services.secrets import encrypt
from workspace.errors import BadInput

LONGEST_FIELD = 2000
LONGEST_MODEL_NAME = 200


class Stored(Protocol):
    provider: str
    url: str
    encrypted_key: str


def checked(key: str, url: str) -> str:
    key = key.strip()
    if max(len(url), len(key)) > LONGEST_FIELD:
        raise BadInput(_("An address or a key has at most %d characters.") % LONGEST_FIELD)
    if not (key.isascii() and key.isprintable()):
        raise BadInput(_("The key holds a line break or a character that no key has."))
    return key


def same_service(one: Route | Stored, other: Route) -> bool:
    return one.provider == other.provider and origin(one.url) == origin(other.url)


def to_store(route: Route, kept: Stored | None) -> str:
    """The key of `kept` stays, but never follows a route to another provider or origin."""
    if kept and same_service(kept, route):
        return kept.encrypted_key
    return encrypt(route.key)
