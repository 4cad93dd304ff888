"""A task's own model and reasoning effort. The choice is among those an administrator has set."""

from dataclasses import replace

from django.utils.translation import gettext as _

from services.providers.catalog import EFFORTS, Route
from services.providers.routes import current_settings, route_for
from services.tasks.models import Task
from workspace.errors import BadInput


def models_on_offer() -> dict[str, str]:
    """`provider:model`, and a role that it is set for."""
    settings = reversed(current_settings())
    return {f"{one.provider}:{one.model}": one.role for one in settings if one.model}


def check_choice(model: str, effort: str) -> None:
    if model and model not in (offered := models_on_offer()):
        raise BadInput(_("A task's model is one of: %s.") % ", ".join(offered))
    if effort and effort not in EFFORTS:
        raise BadInput(_("The reasoning effort must be one of: %s.") % ", ".join(EFFORTS))


def route_of(task: Task, role: str) -> Route:
    """A model that is no longer on offer gives way to the role's own."""
    route = route_for(models_on_offer().get(task.model, role) if task.model else role)
    return replace(route, effort=task.effort) if task.effort else route
