"""Which model plays each role: the environment decides first, then an administrator."""

import os
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.projects.access import require_administrator
from services.providers import keys
from services.providers.addresses import base_url
from services.providers.catalog import EFFORTS, PROVIDERS, Price, Route
from services.providers.keys import LONGEST_MODEL_NAME
from services.providers.models import ModelChoice, ModelPrice
from services.secrets import decrypt
from workspace.errors import BadInput

DEFAULT = "default"
ROLES = ("briefer", "planner", "implementer", "reviewer", "answerer")


class NoModel(BadInput):
    """No model is set, or the environment sets one that cannot be used."""


@dataclass(frozen=True)
class Setting:
    """What the portal may show about one role. An empty `model` means that none is set."""

    role: str
    provider: str = ""
    model: str = ""
    url: str = ""
    effort: str = ""
    has_key: bool = False
    locked: bool = False
    problem: str = ""


def route_for(role: str) -> Route:
    route, default = _own_route(role), None
    if route is None or not route.key:
        default = _own_route(DEFAULT)
    route = _with_key_of(default, route) if route else default
    if route is None:
        raise NoModel(
            _(
                "No model is set. An administrator can choose one in the portal's settings, or "
                "set PLAYPROOF_MODEL=provider:model and PLAYPROOF_MODEL_KEY (for a local server, "
                "PLAYPROOF_MODEL_URL). Verification works without one."
            )
        )
    return priced(route)


def priced(route: Route) -> Route:
    row = ModelPrice.objects.filter(provider=route.provider, model=route.model).first()
    return replace(route, price=Price(row.input, row.cached, row.output)) if row else route


def model_problem() -> str:
    """What keeps tasks from running, in words for a person; empty when nothing does."""
    try:
        for role in ROLES:
            route_for(role)
    except BadInput as error:
        return str(error)
    return ""


def current_settings() -> list[Setting]:
    """The default first, then each role."""
    return [_setting(role) for role in (DEFAULT, *ROLES)]


def current_prices() -> list[ModelPrice]:
    return list(ModelPrice.objects.order_by("provider", "model"))


def overview(user: User) -> dict[str, Any]:
    require_administrator(user)
    return {"roles": current_settings(), "problem": model_problem(), "prices": current_prices()}


@transaction.atomic
def save_model(user: User, role: str = DEFAULT, *, key: str | None = None, **choice: Any) -> None:
    """`key=None` keeps the stored key, unless the provider or origin changed. "" removes it."""
    _require_editable(user, role)
    route = _checked(key=key or "", **choice)
    stored = ModelChoice.objects.filter(role=role).first()
    encrypted_key = keys.to_store(route, stored if key is None else None)
    values = {name: getattr(route, name) for name in ("provider", "model", "url", "effort")}
    ModelChoice.objects.update_or_create(
        role=role, defaults=values | {"encrypted_key": encrypted_key}
    )
    audit.record(user, "model.changed", role, key_changed=key is not None, **values)


def draft_route(user: User, role: str = DEFAULT, *, key: str | None = None, **choice: Any) -> Route:
    """The route that `save_model` would give, so that it can be tried first."""
    _require_editable(user, role)
    route = _checked(key=key or "", **choice)
    if key is None:
        route = _with_key_of(_own_route(role), route)
    return route if route.key or role == DEFAULT else _with_key_of(_own_route(DEFAULT), route)


@transaction.atomic
def clear_model(user: User, role: str = DEFAULT) -> None:
    _require_editable(user, role)
    if ModelChoice.objects.filter(role=role).delete()[0]:
        audit.record(user, "model.cleared", role)


@transaction.atomic
def save_price(
    user: User,
    provider: str,
    model: str,
    *,
    input: Decimal,
    output: Decimal,
    cached: Decimal | None = None,
) -> None:
    require_administrator(user)
    _check_provider(provider)
    amounts = {"input": input, "cached": input if cached is None else cached, "output": output}
    price = ModelPrice(provider=provider, model=model.strip(), **amounts)
    try:
        price.clean_fields()
    except ValidationError as error:
        raise BadInput(" ".join(error.messages)) from None
    if min(price.input, price.cached, price.output) < 0:
        raise BadInput(_("A price cannot be negative."))
    ModelPrice.objects.update_or_create(provider=provider, model=price.model, defaults=amounts)
    shown: dict[str, Any] = {name: str(amount) for name, amount in amounts.items()}
    audit.record(user, "price.changed", f"{provider}:{price.model}", **shown)


@transaction.atomic
def clear_price(user: User, provider: str, model: str) -> None:
    require_administrator(user)
    if ModelPrice.objects.filter(provider=provider, model=model).delete()[0]:
        audit.record(user, "price.cleared", f"{provider}:{model}")


def _require_editable(user: User, role: str) -> None:
    require_administrator(user)
    if role not in (DEFAULT, *ROLES):
        raise BadInput(_("The role must be one of: %s.") % ", ".join((DEFAULT, *ROLES)))
    if _environment(role):
        raise BadInput(_("%s sets this model, so it cannot be changed here.") % _variable(role))


def _variable(role: str) -> str:
    return "PLAYPROOF_MODEL" if role == DEFAULT else f"PLAYPROOF_MODEL_{role.upper()}"


def _environment(role: str, suffix: str = "") -> str:
    return os.environ.get(_variable(role) + suffix, "").strip()


def _own_route(role: str) -> Route | None:
    if _environment(role):
        return _environment_route(role)
    row = ModelChoice.objects.filter(role=role).first()
    if row is None:
        return None
    return Route(row.provider, row.model, row.url, decrypt(row.encrypted_key), row.effort)


def _environment_route(role: str) -> Route:
    provider, _colon, model = _environment(role).partition(":")
    url, key, effort = (_environment(role, suffix) for suffix in ("_URL", "_KEY", "_EFFORT"))
    if not url and provider == _environment(DEFAULT).partition(":")[0]:
        url = _environment(DEFAULT, "_URL")
    try:
        return _checked(provider, model, url, key, effort)
    except BadInput as error:
        raise NoModel(
            _("%(variable)s=provider:model cannot be used. %(reason)s")
            % {"variable": _variable(role), "reason": error}
        ) from None


def _setting(role: str) -> Setting:
    if _environment(role):
        try:
            route = _environment_route(role)
        except NoModel as error:
            return Setting(role, locked=True, problem=str(error))
        return Setting(
            role, route.provider, route.model, route.url, route.effort, bool(route.key), locked=True
        )
    row = ModelChoice.objects.filter(role=role).first()
    if row is None:
        return Setting(role)
    return Setting(role, row.provider, row.model, row.url, row.effort, bool(row.encrypted_key))


def _with_key_of(default: Route | None, route: Route) -> Route:
    shared = default and keys.same_service(default, route)
    return replace(route, key=default.key) if default and shared else route


def _check_provider(provider: str) -> None:
    if provider not in PROVIDERS:
        raise BadInput(_("The provider must be one of: %s.") % ", ".join(PROVIDERS))


def _checked(
    provider: str,
    model: str,
    url: str = "",
    key: str = "",
    effort: str = "",
    allow_http: bool = False,
) -> Route:
    _check_provider(provider)
    model, url = model.strip(), url.strip() or PROVIDERS[provider].url
    if provider == "zen":
        model = model.removeprefix("opencode/")
        if model.startswith("gemini-"):
            raise BadInput(_("Zen serves Gemini in Google's protocol, which is not supported."))
    if not 0 < len(model) <= LONGEST_MODEL_NAME or not model.isprintable():
        raise BadInput(_("Name the model, in at most %d characters.") % LONGEST_MODEL_NAME)
    if not url:
        raise BadInput(
            _("Give the server's address (PLAYPROOF_MODEL_URL), such as http://localhost:11434/v1.")
        )
    key = keys.checked(key, url)
    if effort and effort not in EFFORTS:
        raise BadInput(_("The reasoning effort must be one of: %s.") % ", ".join(EFFORTS))
    url = base_url(url, allow_http=allow_http)
    version = {"anthropic": "/v1", "ollama": "/v1", "google": "/v1beta"}.get(provider, "")
    url = url.removesuffix(version) + version
    return Route(provider, model, url, key, effort)
