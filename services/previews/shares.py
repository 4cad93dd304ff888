"""Links that let somebody without an account play one preview, for a while."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.errors import first_of
from services.previews.models import Share
from services.previews.previews import preview_for, require_playable
from services.projects.access import project_for, require_role, role_of, visible_projects
from services.projects.models import Role
from services.secrets import digest
from workspace.errors import BadInput

MAX_HOURS = 30 * 24
MAX_SHARES = 100
LONGEST_NAME = 100


@transaction.atomic
def create_share(user: User, preview_id: int, hours: int, name: str = "") -> tuple[Share, str]:
    """Also returns the link's secret, which cannot be had again."""
    preview = preview_for(user, preview_id)
    require_role(user, preview.project, Role.DEVELOPER)
    require_playable(preview)
    if not 1 <= hours <= MAX_HOURS:
        raise BadInput(_("A link lasts from 1 hour to %d days.") % (MAX_HOURS // 24))
    if shares_of(user, preview.project_id).count() >= MAX_SHARES:
        raise BadInput(_("A project can have %d links at a time. Revoke one.") % MAX_SHARES)
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise BadInput(_("A link's name has at most %d printable characters.") % LONGEST_NAME)
    secret, expires_at = secrets.token_urlsafe(32), timezone.now() + timedelta(hours=hours)
    share = preview.shares.create(
        creator=user, name=name, digest=digest(secret), expires_at=expires_at
    )
    audit.record(user, "share.created", f"#{share.id}", preview.project, hours=hours)
    return share, secret


def shares_of(user: User, project_id: int) -> QuerySet[Share]:
    project = project_for(user, project_id, Role.DEVELOPER)
    return _unexpired().filter(preview__project=project).order_by("-id")


@transaction.atomic
def revoke_share(user: User, share_id: int) -> Share:
    shares = _unexpired().filter(preview__project__in=visible_projects(user))
    share = first_of(shares.filter(id=share_id), _("There is no such link."))
    require_role(user, share.preview.project, Role.DEVELOPER)
    audit.record(user, "share.revoked", f"#{share.id}", share.preview.project)
    share.delete()
    return share


def find_share(secret: str) -> Share | None:
    """A link is good only while whoever made it could make it again."""
    share = _unexpired().filter(digest=digest(secret)).first()
    role = share and role_of(share.creator, share.preview.project)
    return share if role and role >= Role.DEVELOPER else None


def _unexpired() -> QuerySet[Share]:
    shares = Share.objects.filter(expires_at__gt=timezone.now())
    return shares.select_related("preview__project", "creator")
