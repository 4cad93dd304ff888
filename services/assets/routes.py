"""Which provider makes each kind of asset: the environment decides first, then an administrator."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.assets.catalog import ROUTED, MediaRoute, providers_of
from services.assets.models import Kind, MediaChoice
from services.audit import log as audit
from services.projects.access import require_administrator
from services.providers import keys
from services.providers.addresses import base_url
from services.providers.catalog import CODEX_URL
from services.providers.codex.server import signed_in
from services.secrets import decrypt
from workspace.errors import BadInput

HIGHEST_PRICE = 1000


class NoRoute(BadInput):
    pass


@dataclass(frozen=True)
class MediaSetting:
    """What may be shown about one route. An empty `provider` means that none is set."""

    kind: str
    provider: str = ""
    model: str = ""
    url: str = ""
    price: Decimal | None = None
    has_key: bool = False
    locked: bool = False
    problem: str = ""


def route_for(kind: str) -> MediaRoute:
    route = _own_route(kind) or fallback_for(kind)
    if route is None:
        raise NoRoute(
            _(
                "No provider is set for “%(kind)s”. An administrator can choose one under "
                "Settings → Media, or set %(variable)s."
            )
            % {"kind": Kind(kind).label, "variable": _variable(kind)}
        )
    return route


def fallback_for(kind: str) -> MediaRoute | None:
    """What takes the place of a provider that is not set, or fails."""
    return MediaRoute("codex", "", CODEX_URL) if kind == "image" and signed_in() else None


def routes_set() -> dict[str, str]:
    """Each kind of asset that can be generated, with its `provider:model`."""
    names = {}
    for kind in ROUTED:
        with suppress(BadInput):
            names[kind] = route_for(kind).name
    return names


def current_settings(user: User) -> list[MediaSetting]:
    require_administrator(user)
    return [_setting(kind) for kind in ROUTED]


@transaction.atomic
def save_route(
    user: User,
    kind: str,
    *,
    provider: str,
    model: str = "",
    url: str = "",
    key: str | None = None,
    price: Decimal | None = None,
    allow_http: bool = False,
) -> None:
    """`key=None` keeps the stored key, unless the provider or origin changed. "" removes it."""
    _require_editable(user, kind)
    route = _checked(kind, provider, model, url, key or "", price, allow_http=allow_http)
    stored = MediaChoice.objects.filter(kind=kind).first()
    values = {"provider": provider, "model": route.model, "url": route.url, "price": price}
    encrypted_key = keys.to_store(route, stored if key is None else None)
    MediaChoice.objects.update_or_create(
        kind=kind, defaults=values | {"encrypted_key": encrypted_key}
    )
    shown = {"provider": route.name, "url": route.url, "price": "" if price is None else str(price)}
    audit.record(user, "media.changed", kind, task_id=None, key_changed=key is not None, **shown)


def draft_route(user: User, kind: str, *, key: str | None = None, **choice: Any) -> MediaRoute:
    """The route that `save_route` would give, so that it can be tried first."""
    _require_editable(user, kind)
    route = _checked(kind, key=key or "", **choice)
    stored = MediaChoice.objects.filter(kind=kind).first() if key is None else None
    return replace(route, key=decrypt(keys.to_store(route, stored)))


@transaction.atomic
def clear_route(user: User, kind: str) -> None:
    _require_editable(user, kind)
    if MediaChoice.objects.filter(kind=kind).delete()[0]:
        audit.record(user, "media.cleared", kind)


def _require_editable(user: User, kind: str) -> None:
    require_administrator(user)
    if kind not in ROUTED:
        raise BadInput(_("The kind must be one of: %s.") % ", ".join(ROUTED))
    if _environment(kind):
        raise BadInput(_("%s sets this route, so it cannot be changed here.") % _variable(kind))


def _variable(kind: str) -> str:
    return f"PLAYPROOF_MEDIA_{kind.upper()}"


def _environment(kind: str, suffix: str = "") -> str:
    return os.environ.get(_variable(kind) + suffix, "").strip()


def _own_route(kind: str) -> MediaRoute | None:
    if _environment(kind):
        provider, _colon, model = _environment(kind).partition(":")
        url, key, price = (_environment(kind, suffix) for suffix in ("_URL", "_KEY", "_PRICE"))
        try:
            return _checked(kind, provider, model, url, key, Decimal(price) if price else None)
        except InvalidOperation:
            raise NoRoute(_("%s_PRICE is not a number.") % _variable(kind)) from None
        except BadInput as error:
            names = {"variable": _variable(kind), "reason": error}
            raise NoRoute(_("%(variable)s cannot be used. %(reason)s") % names) from None
    row = MediaChoice.objects.filter(kind=kind).first()
    if row is None:
        return None
    return MediaRoute(row.provider, row.model, row.url, decrypt(row.encrypted_key), each=row.price)


def _setting(kind: str) -> MediaSetting:
    locked = bool(_environment(kind))
    try:
        route = _own_route(kind)
    except BadInput as error:
        return MediaSetting(kind, locked=locked, problem=str(error))
    if route is None:
        return MediaSetting(kind)
    price = route.each if route.each is None else Decimal(f"{route.each.normalize():f}")
    return MediaSetting(
        kind, route.provider, route.model, route.url, price, bool(route.key), locked
    )


def _checked(
    kind: str,
    provider: str,
    model: str,
    url: str,
    key: str,
    price: Decimal | None,
    *,
    allow_http: bool = False,
) -> MediaRoute:
    offered = providers_of(kind)
    if provider not in offered:
        raise BadInput(_("The provider must be one of: %s.") % ", ".join(offered))
    model = model.strip() or offered[provider].models[kind]
    url = url.strip() or offered[provider].url
    if len(model) > keys.LONGEST_MODEL_NAME or not model.isprintable():
        raise BadInput(_("Name the model, in at most %d characters.") % keys.LONGEST_MODEL_NAME)
    if not url:
        raise BadInput(_("Give the server's address, such as http://localhost:8080/v1."))
    if price is not None and not 0 <= price <= HIGHEST_PRICE:
        raise BadInput(_("A request's price is 0 to %d dollars.") % HIGHEST_PRICE)
    key = keys.checked(key, url)
    return MediaRoute(provider, model, base_url(url, allow_http=allow_http), key, each=price)
