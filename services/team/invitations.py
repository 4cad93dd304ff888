"""The only way to a new account: a link that an administrator hands over."""

import secrets
from datetime import timedelta

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import Invitation, User
from services.audit import log as audit
from services.errors import NotFound, first_of
from services.projects.access import project_for, require_administrator
from services.projects.models import Membership, Role
from services.secrets import digest
from services.team.people import changing_people
from workspace.errors import BadInput

LIFETIME = timedelta(days=7)


def invite(
    user: User,
    email: str,
    *,
    administrator: bool = False,
    project_id: int | None = None,
    role: Role = Role.DEVELOPER,
) -> tuple[Invitation, str]:
    """Also returns the link's code. It takes the place of any earlier one for that address."""
    email, code = email.strip().lower(), secrets.token_urlsafe(32)
    with changing_people(user):
        require_administrator(user)
        try:
            validate_email(email)
        except ValidationError as error:
            raise BadInput(" ".join(error.messages)) from None
        if User.objects.filter(email=email).exists():
            raise BadInput(_("%s already has an account.") % email)
        project = None if project_id is None else project_for(user, project_id)
        Invitation.objects.filter(Q(email=email) | Q(expires_at__lte=timezone.now())).delete()
        invitation = user.invitations.create(
            digest=digest(code),
            email=email,
            administrator=administrator,
            project=project,
            role=role,
            expires_at=timezone.now() + LIFETIME,
        )
        audit.record(user, "invitation.created", email, project, administrator=administrator)
    return invitation, code


def open_invitations(user: User) -> QuerySet[Invitation]:
    require_administrator(user)
    return _open().order_by("-id")


@transaction.atomic
def revoke(user: User, invitation_id: int) -> None:
    wanted = open_invitations(user).filter(id=invitation_id)
    invitation = first_of(wanted, _("There is no such invitation."))
    audit.record(user, "invitation.revoked", invitation.email, invitation.project)
    invitation.delete()


def by_code(code: str) -> Invitation | None:
    return _open().filter(digest=digest(code)).first()


def by_id(invitation_id: int | None) -> Invitation | None:
    return _open().filter(id=invitation_id).first() if invitation_id else None


def by_verified_email(email: str) -> Invitation | None:
    # Lower-casing maps some other letters onto ASCII ones, such as the Kelvin sign onto k.
    return _open().filter(email=email.lower() if email.isascii() else email).first()


def accept(invitation: Invitation, username: str, password: str | None) -> User:
    """With no password, the person signs in through the identity provider."""
    person = User(
        username=User.normalize_username(username),
        email=invitation.email,
        is_superuser=invitation.administrator,
    )
    try:
        person.clean_fields(exclude=["password"])
        if password is not None:
            validate_password(password, person)
    except ValidationError as error:
        raise BadInput(" ".join(error.messages)) from None
    if not person.username.strip("."):
        raise BadInput(_("A username needs more than dots."))
    person.set_password(password)
    with changing_people(invitation.invited_by):
        if not _open().filter(id=invitation.id).delete()[0]:
            raise NotFound(_("That invitation was already used, or has expired."))
        if is_taken(person.username):
            raise BadInput(_("That name is taken."))
        person.save()
        audit.record(person, "person.joined", person.email, by=invitation.invited_by.username)
        if project := invitation.project:
            role = Role(invitation.role)
            Membership.objects.create(project=project, user=person, role=role)
            by = invitation.invited_by
            audit.record(by, "member.added", person.username, project, role=role.name.lower())
    return person


def is_taken(username: str) -> bool:
    return User.objects.filter(Q(username__iexact=username) | Q(email__iexact=username)).exists()


def _open() -> QuerySet[Invitation]:
    unexpired = Invitation.objects.filter(expires_at__gt=timezone.now())
    return unexpired.select_related("project", "invited_by")
