"""A person's private instructions for each role, added to the tasks that they start."""

from collections.abc import Mapping

from django.db import transaction
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.projects.access import require_whole_account
from services.providers.routes import ROLES
from services.skills.models import Instructions
from workspace.errors import BadInput

LONGEST = 8000


def instructions_of(user: User) -> dict[str, str]:
    require_whole_account(user)
    saved = Instructions.objects.filter(owner=user).values_list("role", "text")
    return dict.fromkeys(ROLES, "") | dict(saved)


@transaction.atomic
def save_instructions(user: User, texts: Mapping[str, str]) -> None:
    """Roles that are left out keep theirs."""
    before = instructions_of(user)
    for role, text in texts.items():
        text = text.replace("\r\n", "\n").strip()
        if len(text) > LONGEST:
            raise BadInput(_("A role's instructions can have at most %d characters.") % LONGEST)
        if text != before[role]:
            Instructions.objects.update_or_create(owner=user, role=role, defaults={"text": text})
            audit.record(user, "instructions.changed", role)


def for_role(user_id: int, role: str) -> str:
    rows = Instructions.objects.filter(owner=user_id, role=role)
    return rows.values_list("text", flat=True).first() or ""
