"""The models that a task may choose: each role's own, and more from the same servers."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.projects.access import require_administrator
from services.providers import connection
from services.providers.catalog import Route
from services.providers.keys import LONGEST_MODEL_NAME
from services.providers.models import AllowedModel
from services.providers.routes import current_settings, priced, route_for
from workspace.errors import BadInput

MAX_ALLOWED = 500


def models_on_offer() -> dict[str, str]:
    """`provider:model`, and the role whose server and key reach it."""
    settings = [one for one in current_settings() if one.model]
    served = {(one.role, one.provider) for one in settings}
    more = (one for one in AllowedModel.objects.all() if (one.role, one.provider) in served)
    own = {f"{one.provider}:{one.model}": one.role for one in reversed(settings)}
    return {f"{one.provider}:{one.model}": one.role for one in more} | own


def route_to(name: str) -> Route | None:
    if (role := models_on_offer().get(name)) is None:
        return None
    route = route_for(role)
    # The role's effort was chosen for its own model, and another may refuse it.
    other = Route(route.provider, name.partition(":")[2], route.url, route.key)
    return route if route.name == name else priced(other)


def allowed_through(user: User, role: str) -> list[str]:
    require_administrator(user)
    rows = AllowedModel.objects.filter(role=role, provider=_provider_of(role))
    return sorted(rows.values_list("model", flat=True))


def allow(user: User, role: str, models: Collection[str]) -> None:
    """Replaces the role's list. The provider is asked only about names that are new to it."""
    wanted, before = set(models), set(allowed_through(user, role))
    if len(wanted) > MAX_ALLOWED:
        raise BadInput(_("At most %d models can be allowed.") % MAX_ALLOWED)
    if new := wanted - before:
        listed = connection.list_models(user, role)
        if unknown := new - {name for name in listed if len(name) <= LONGEST_MODEL_NAME}:
            raise BadInput(_("The provider does not list %s.") % ", ".join(sorted(unknown)[:10]))
    provider = _provider_of(role)
    with transaction.atomic():
        AllowedModel.objects.filter(role=role).delete()
        rows = [AllowedModel(role=role, provider=provider, model=name) for name in wanted]
        AllowedModel.objects.bulk_create(rows, ignore_conflicts=True)
        audit.record(user, "model.allowed", role, models=", ".join(sorted(wanted)))


def _provider_of(role: str) -> str:
    for setting in current_settings():
        if setting.role == role and setting.model:
            return setting.provider
    raise BadInput(_("That role has no model of its own."))
