"""Tags for the pages of people and the queue: `{% load team %}`."""

import json

from django import template
from django.conf import settings
from django.forms import Form
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit.actions import ACTIONS, DETAILS
from services.previews import reports
from services.projects.access import is_administrator, role_of
from services.projects.models import Role
from services.providers.routes import model_problem
from services.remotes.models import Delivery
from services.tasks import blocked
from services.tasks.models import ApprovalMode, Kind, Task
from services.tasks.overview.inbox import waiting_for
from services.tasks.overview.queue_order import Priority
from web.portal.stale_forms import fingerprint
from workspace.messages import code_of

register = template.Library()
MAX_COUNTED = 99
AUDIT_WORDS = {role.name.lower(): role.label for role in Role} | dict(
    [*Kind.choices, *ApprovalMode.choices, *Delivery.choices]
)


@register.simple_tag
def inbox_count(user: User) -> str:
    waiting = waiting_for(user), reports.waiting_for(user)
    count = sum(len(rows.values_list("id")[: MAX_COUNTED + 1]) for rows in waiting)
    return f"{MAX_COUNTED}+" if count > MAX_COUNTED else str(count or "")


@register.simple_tag
def seen(shown: Form | str) -> str:
    return format_html('<input type="hidden" name="seen" value="{}">', fingerprint(shown))


@register.simple_tag
def way_to_unblock(user: User, task: Task) -> dict[str, str] | None:
    """The page on which this person can mend the setting that blocks the task."""
    code = code_of(task.worded_reason)
    if code in blocked.PROJECT_LIMIT and role_of(user, task.project) == Role.MAINTAINER:
        return {
            "url": reverse("project_usage", args=[task.project_id]),
            "text": _("Raise the limit"),
        }
    if not is_administrator(user):
        return None
    if code in blocked.INSTALL_LIMIT:
        return {"url": reverse("usage"), "text": _("Raise the limit")}
    if model_problem():
        return {"url": reverse("models"), "text": _("Set a model")}
    if code in blocked.MODEL_SETTINGS:
        return {"url": reverse("models"), "text": _("Model settings")}
    return None


@register.simple_tag
def priorities() -> list:
    return Priority.choices[::-1]


@register.simple_tag
def single_sign_on_name() -> str:
    return settings.OIDC_NAME if settings.OIDC_URL else ""


@register.filter
def audit_action(action: str) -> object:
    return ACTIONS.get(action, action)


@register.filter
def audit_details(details: dict) -> list[tuple[object, str]]:
    worded = {"role", "approver_role", "kind", "approval", "delivery"}
    return [
        (DETAILS.get(name, name), _audit_value(value, as_word=name in worded))
        for name, value in details.items()
        if value != ""
    ]


def _audit_value(value: object, *, as_word: bool) -> str:
    if isinstance(value, dict) and value.keys() == {"from", "to"}:
        return " → ".join(_audit_value(value[end], as_word=as_word) for end in ("from", "to"))
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "—" if value is None else str(AUDIT_WORDS.get(str(value), value) if as_word else value)


@register.filter
def indented_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
