"""A task's own model and reasoning effort. The choice is among those an administrator allows."""

from dataclasses import replace

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.providers.allowed import models_on_offer, route_to
from services.providers.catalog import EFFORTS, Route
from services.providers.routes import route_for
from services.tasks.events import record
from services.tasks.models import Task
from workspace.errors import BadInput
from workspace.messages import say


def check_choice(model: str, effort: str = "") -> None:
    if model and model not in (offered := models_on_offer()):
        raise BadInput(_("A task's model is one of: %s.") % ", ".join(sorted(offered)))
    if effort and effort not in EFFORTS:
        raise BadInput(_("The reasoning effort must be one of: %s.") % ", ".join(EFFORTS))


def switch(user: User, task: Task, model: str) -> None:
    """For a locked task. It holds from the next request on."""
    if model == task.model:
        return
    check_choice(model)
    task.model = model
    if model:
        text = say("model-chosen", "{name} chose {model}.", name=user.username, model=model)
    else:
        text = say("model-reset", "{name} chose each role's own model.", name=user.username)
    record(task, "notice", text=text)


def route_of(task: Task, role: str) -> Route:
    """A model that is no longer on offer gives way to the role's own."""
    route = (route_to(task.model) if task.model else None) or route_for(role)
    return replace(route, effort=task.effort) if task.effort else route
