"""The people of an install. Nobody is deleted, since tasks and approvals name them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import SignInLink, User
from services.audit import log as audit
from services.errors import first_of
from services.fields import storable
from services.projects.access import require_administrator
from services.projects.models import Membership, Role
from services.team.credentials import issue_sign_in_code
from workspace.errors import BadInput

RESET_LIFETIME = timedelta(days=1)


@contextmanager
def changing_people(user: User) -> Iterator[None]:
    """One change at a time, or two maintainers could remove each other at once."""
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).order_by("id").first()
        user.refresh_from_db(fields=["is_active", "is_superuser"])
        yield


def username_for(typed: str) -> str:
    """Of whoever has that email address or name, in any letter case. If nobody does, `typed`.

    The address comes first: an administrator gave it, while anyone may choose a name with an @.
    """
    name = User.normalize_username(storable(typed.strip()))
    for match in ({"email__iexact": name}, {"username": name}, {"username__iexact": name}):
        if name and len(found := User.objects.filter(**match)[:2]) == 1:
            return found[0].username
    return name


def everyone(user: User) -> QuerySet[User]:
    require_administrator(user)
    return User.objects.order_by("-is_active", "username")


def person_for(user: User, person_id: int) -> User:
    return first_of(everyone(user).filter(id=person_id), _("There is no such person."))


def change_person(
    user: User, person_id: int, *, active: bool | None = None, administrator: bool | None = None
) -> User:
    with changing_people(user):
        person = person_for(user, person_id)
        if False in (active, administrator):
            _keep_an_administrator(person)
            person.invitations.all().delete()
        if administrator not in (None, person.is_superuser):
            person.is_superuser = bool(administrator)
            verb = "promoted" if administrator else "demoted"
            audit.record(user, f"person.{verb}", person.username)
        if active not in (None, person.is_active):
            if not active:
                # Even a project's last maintainer: administrators maintain every project.
                _shut_out(person)
            person.is_active = bool(active)
            verb = "reactivated" if active else "deactivated"
            audit.record(user, f"person.{verb}", person.username)
        person.save(update_fields=["is_active", "is_superuser"])
    return person


def reset_password(user: User, person_id: int) -> str:
    """Ends all of the person's ways in, and returns the code of a link that signs them in once."""
    with changing_people(user):
        person = person_for(user, person_id)
        if person == user:
            raise BadInput(_("Change your own password under Settings → Account."))
        if not person.is_active:
            raise BadInput(_("Reactivate this person first."))
        person.set_unusable_password()
        person.save(update_fields=["password"])
        _shut_out(person)
        # Whoever had the old password could have connected an identity of their own.
        if identities := getattr(person, "socialaccount_set", None):
            identities.all().delete()
        audit.record(user, "person.password_reset", person.username)
        return issue_sign_in_code(person, RESET_LIFETIME)


@transaction.atomic
def set_password(user: User, password: str) -> None:
    """The caller has checked the old password, and that the new one is good enough."""
    user.set_password(password)
    user.save(update_fields=["password"])
    audit.record(user, "person.password_changed", user.username)


def keep_a_maintainer(leaving: QuerySet[Membership]) -> None:
    """Refuses if the end of one of these memberships would leave its project no maintainer."""
    maintainers = Membership.objects.filter(role=Role.MAINTAINER, user__is_active=True)
    others = maintainers.filter(project=OuterRef("project")).exclude(id=OuterRef("id"))
    last = (leaving & maintainers).filter(~Exists(others))
    if names := list(last.values_list("project__name", flat=True)[:10]):
        message = _("That is the last maintainer of %s. Make someone else a maintainer first.")
        raise BadInput(message % ", ".join(names))


def _keep_an_administrator(person: User) -> None:
    if not User.objects.filter(is_superuser=True, is_active=True).exclude(id=person.id).exists():
        raise BadInput(_("That is the last administrator. Make someone else one first."))


def _shut_out(person: User) -> None:
    """Open sockets close by themselves once their token or session is gone."""
    person.tokens.all().delete()
    SignInLink.objects.filter(user=person).delete()
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(person.id):
            session.delete()
