"""Giving an editor a token for one project, by a code that a person confirms in the portal."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import Scope, User
from services.editor.models import Pairing
from services.editor.projects import create_empty
from services.errors import NotFound, TooOften
from services.projects.access import project_for, require_whole_account
from services.projects.creation import clean_name
from services.projects.models import Project, Role
from services.secrets import digest
from services.team.credentials import issue_token
from workspace.errors import BadInput

LIFETIME = timedelta(minutes=10)
MAX_FROM_ONE_ADDRESS = 30
# No vowels, so that it spells nothing, and no letter that looks like a digit.
LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


def begin(name: str, address: str) -> tuple[Pairing, str]:
    """Anyone may ask. Gives the pairing and its secret."""
    now, address = timezone.now(), address[:64]
    Pairing.objects.filter(expires_at__lte=now).delete()
    if Pairing.objects.filter(address=address).count() >= MAX_FROM_ONE_ADDRESS:
        raise TooOften(_("Too many codes are waiting. Try again later."), LIFETIME.seconds)
    secret = secrets.token_urlsafe(32)
    pairing = Pairing.objects.create(
        code="".join(secrets.choice(LETTERS) for _letter in range(8)),
        digest=digest(secret),
        name=clean_name(name),
        address=address,
        expires_at=now + LIFETIME,
    )
    return pairing, secret


def waiting(code: str) -> Pairing:
    letters = "".join(letter for letter in code.upper() if letter in LETTERS)
    found = Pairing.objects.filter(code=letters, user=None, expires_at__gt=timezone.now()).first()
    if found is None:
        raise BadInput(_("That code is mistyped, used or expired. The editor can show a new one."))
    return found


def confirm(user: User, code: str, project_id: int | None, *, maintain: bool = False) -> Project:
    """Without `project_id` the editor gets a new project, which it fills with its game."""
    require_whole_account(user)
    pairing = waiting(code)
    if project_id is None:
        project = create_empty(user, pairing.name)
    else:
        project = project_for(user, project_id, Role.MAINTAINER if maintain else Role.DEVELOPER)
    scope = Scope.MAINTAIN if maintain else Scope.WRITE
    unconfirmed = Pairing.objects.filter(id=pairing.id, user=None)
    if not unconfirmed.update(user=user, project=project, scope=scope):
        raise BadInput(_("Someone else confirmed that code first."))
    return project


@transaction.atomic
def collect(secret: str) -> tuple[str, Project] | None:
    """The token, once. None while nobody has confirmed the code."""
    pairings = Pairing.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
    pairing = pairings.first()
    if pairing and not (pairing.user and pairing.project):
        return None
    # Of two requests that race, only the one that deletes the row gets a token.
    if not (pairing and pairing.user and pairing.project and pairings.delete()[0]):
        raise NotFound(_("The code has expired. Ask for a new one."))
    name = f"Godot editor: {pairing.name}"[:100]
    return issue_token(pairing.user, name, pairing.scope, pairing.project.id), pairing.project
