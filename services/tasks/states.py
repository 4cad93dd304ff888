"""Where a task can be, and who or what has to act there."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class State(models.TextChoices):
    ANSWERING = "answering", _("Answering")
    BRIEFING = "briefing", _("Drafting the brief")
    PLANNING = "planning", _("Planning")
    EDITING = "editing", _("Editing")
    VERIFYING = "verifying", _("Verifying")
    REVIEWING = "reviewing", _("Reviewing")
    LANDING = "landing", _("Applying")

    AWAITING_BRIEF = "awaiting_brief", _("Brief needs confirming")
    AWAITING_PLAN = "awaiting_plan", _("Plan needs approval")
    AWAITING_ACTION = "awaiting_action", _("Action needs approval")
    AWAITING_ACCEPTANCE = "awaiting_acceptance", _("Change needs a decision")
    ACCEPTED = "accepted", _("Ready to collect")
    AWAITING_MERGE = "awaiting_merge", _("Pull request is open")

    APPLIED = "applied", _("Applied")
    ANSWERED = "answered", _("Answered")
    BLOCKED = "blocked", _("Blocked")
    REJECTED = "rejected", _("Rejected")
    DISCARDED = "discarded", _("Discarded")
    CANCELLED = "cancelled", _("Stopped")


ROLE_IN: dict[str, str] = {
    State.ANSWERING: "answerer",
    State.BRIEFING: "briefer",
    State.PLANNING: "planner",
    State.EDITING: "implementer",
    State.REVIEWING: "reviewer",
}
WORKING = {*ROLE_IN, State.VERIFYING, State.LANDING}
AWAITING = {
    State.AWAITING_BRIEF,
    State.AWAITING_PLAN,
    State.AWAITING_ACTION,
    State.AWAITING_ACCEPTANCE,
}
PAUSED = {State.BLOCKED, State.CANCELLED}
ENDED = {State.APPLIED, State.ANSWERED, State.REJECTED, State.DISCARDED}
AT_REST = PAUSED | ENDED
