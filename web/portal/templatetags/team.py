"""Tags for the pages of people and the queue: `{% load team %}`."""

import json

from django import template
from django.conf import settings
from django.forms import Form
from django.utils.html import format_html

from services.accounts.models import User
from services.tasks.overview.inbox import waiting_for
from services.tasks.overview.queue_order import Priority
from web.portal.stale_forms import fingerprint

register = template.Library()
MAX_COUNTED = 99


@register.simple_tag
def inbox_count(user: User) -> str:
    count = len(waiting_for(user).values_list("id")[: MAX_COUNTED + 1])
    return f"{MAX_COUNTED}+" if count > MAX_COUNTED else str(count or "")


@register.simple_tag
def seen(shown: Form | str) -> str:
    return format_html('<input type="hidden" name="seen" value="{}">', fingerprint(shown))


@register.simple_tag
def priorities() -> list:
    return Priority.choices[::-1]


@register.simple_tag
def single_sign_on_name() -> str:
    return settings.OIDC_NAME if settings.OIDC_URL else ""


@register.filter
def audit_value(value: object) -> str:
    if isinstance(value, dict) and value.keys() == {"from", "to"}:
        return f"{audit_value(value['from'])} → {audit_value(value['to'])}"
    if isinstance(value, list):
        return ", ".join(map(audit_value, value))
    return value if isinstance(value, str) else "—" if value is None else json.dumps(value)


@register.filter
def indented_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
