"""Filters and tags for the portal's templates: `{% load portal %}`."""

import json
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from core.play.frame_rates import RATES
from core.verdict import Check, Finding
from services.create.new_games import target_fps
from services.projects.models import Project
from services.providers import allowed
from services.providers.routes import model_problem
from services.tasks.states import AWAITING, WORKING, State
from web.portal import player_words, scrubber, text
from web.portal.file_links import FileLinks
from workspace import messages

register = template.Library()
register.filter("markdown", text.markdown)
register.filter("coloured", text.coloured)
register.filter("said", text.said)
register.filter("restored", messages.restored)
register.filter("tool_title", player_words.tool_title)
register.filter("value_text", player_words.value_text)
register.filter("rounded", player_words.rounded)
register.filter("stops", scrubber.stops_of)
register.simple_tag(model_problem)

LABELS = {
    **dict(State.choices),
    "queued": _("Checking"),
    "filming": _("Filming"),
    "reverted": _("Reverted"),
    "before": _("Before"),
    "after": _("After"),
    "passed": _("Passed"),
    "failed": _("Failed"),
    "unverified": _("Unverified"),
    "pending": _("Pending"),
    "delivered": _("Delivered"),
    "skipped": _("Skipped"),
    "lint": _("Lint"),
    "build": _("Build"),
    "tests": _("Tests"),
    "playtests": _("Playtests"),
    "autoplay": _("Autoplay"),
    "error": _("Error"),
    "warning": _("Warning"),
    "added": _("Added"),
    "modified": _("Modified"),
    "deleted": _("Deleted"),
    "answerer": _("Answerer"),
    "briefer": _("Briefer"),
    "planner": _("Planner"),
    "implementer": _("Implementer"),
    "reviewer": _("Reviewer"),
}
TONES = {
    **dict.fromkeys([*WORKING, "queued", "filming", "active"], "busy"),
    **dict.fromkeys(
        [*AWAITING, State.ACCEPTED, State.AWAITING_MERGE, "unverified", "warning"], "warn"
    ),
    **dict.fromkeys([State.APPLIED, State.ANSWERED, "passed", "added", "delivered"], "good"),
    **dict.fromkeys(["done", "closed"], "good"),
    **dict.fromkeys([State.BLOCKED, State.REJECTED, "failed", "error", "deleted"], "bad"),
}
LONGEST_ARGUMENT = 4000
MAX_FINDINGS = 100


@register.filter
def label(name: str) -> Any:
    return LABELS.get(name, name)


@register.filter
def tone(name: str) -> str:
    return TONES.get(name, "plain")


@register.simple_tag
def badge(name: str) -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone(name), label(name))


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("portal/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag
def moment(time: datetime, style: str = "date") -> SafeString:
    """In UTC, until portal.js rewrites it in the reader's own time zone."""
    shown = formats.date_format(timezone.localtime(time), "H:i" if style == "time" else "j M Y H:i")
    return format_html(
        '<time datetime="{}" data-style="{}">{}</time>', time.isoformat(), style, shown
    )


@register.filter
def dollars(amount: Decimal) -> str:
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


@register.filter
def first_line(message: str) -> str:
    return message.strip().partition("\n")[0]


@register.filter
def call_arguments(raw: str) -> dict[str, str]:
    """A tool call's arguments by name. What is no JSON object is shown as it came."""
    try:
        arguments = json.loads(raw or "{}")
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        return {"": raw[:LONGEST_ARGUMENT]}
    return {name: _shortened(value) for name, value in arguments.items()}


def _shortened(value: object) -> str:
    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return shown if len(shown) <= LONGEST_ARGUMENT else shown[:LONGEST_ARGUMENT] + "…"


@register.filter
def pairs(mapping: dict) -> Iterable[tuple]:
    """`mapping.items` in a template would find a key named "items" first."""
    return mapping.items()


@register.filter
def skipped(checks: Iterable[Check]) -> list[Check]:
    return [check for check in checks if check.status == "skipped"]


@register.filter
def linked(text: str, links: FileLinks) -> SafeString:
    return links.added_to(text)


@register.inclusion_tag("portal/parts/place.html", takes_context=True)
def place(context: template.Context, path: str, line: int | None = None) -> dict:
    """A file and line, as a link into the version that the page's `links` are for."""
    return {"path": path, "line": line, "address": context["links"].address(path, line)}


@register.inclusion_tag("portal/parts/findings.html", takes_context=True)
def findings(context: template.Context, found: Iterable[Finding], mended: bool = False) -> dict:
    """Errors first, then by file and line."""
    ordered = sorted(found, key=lambda one: (one.severity, one.file or "", one.line or 0))
    return {
        "findings": ordered[:MAX_FINDINGS],
        "more": max(len(ordered) - MAX_FINDINGS, 0),
        "mended": mended,
        "links": context["page"].links_before if mended else context["links"],
    }


@register.simple_tag(takes_context=True)
def tab(
    context: template.RequestContext, title: str, name: str, *arguments: object, within: str = ""
) -> SafeString:
    """It is also the current one on any page whose path holds `within`."""
    url, path = reverse(name, args=arguments), context.request.path
    current = "page" if path == url or (within and within in path) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, title)


@register.filter
def entry_templates(kind: str) -> list[str]:
    """A kind of event is shown by the template of its name."""
    return [f"portal/timeline/kinds/{kind}.html", "portal/timeline/kinds/notice.html"]


@register.simple_tag
def frame_rates(project: Project) -> list[tuple[int, bool]]:
    """Each, with whether it is the target. None for a project that is not played."""
    fps = target_fps(project)
    return [(rate, rate == fps) for rate in RATES] if fps else []


@register.simple_tag
def models_on_offer() -> list[str]:
    return sorted(allowed.models_on_offer())
