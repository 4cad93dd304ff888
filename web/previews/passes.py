"""Who may play. The portal hands out a ticket, which the preview's origin trades for a cookie.

Both are encrypted, and only name a sign-in or a share link, which every request checks anew.
"""

import json
import time
from dataclasses import asdict, dataclass
from urllib.parse import urlencode

from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest

from services.accounts.models import User
from services.previews.models import Preview
from services.previews.shares import find_share
from services.projects.access import role_of
from services.secrets import UnreadableSecret, decrypt, encrypt
from web.previews.addresses import portal_origin, preview_origin, require_domain

ENTRANCE = "/.playproof/enter"
SECONDS = {"ticket": 60, "cookie": 30 * 24 * 3600}


@dataclass(frozen=True)
class Pass:
    label: str
    portal: str
    """The origin that may frame the game."""
    session: str = ""
    share: str = ""

    def sealed(self, use: str) -> str:
        return encrypt(json.dumps([use, time.time() + SECONDS[use], asdict(self)])).rstrip("=")

    def admits_to(self, preview: Preview) -> bool:
        if self.label != preview.label:
            return False
        if self.share:
            share = find_share(self.share)
            return bool(share and share.preview_id == preview.id)
        request = HttpRequest()
        request.session = SessionStore(self.session)
        user = get_user(request)
        return isinstance(user, User) and role_of(user, preview.project) is not None


def unsealed(text: str, use: str) -> Pass | None:
    try:
        sealed_for, expires, fields = json.loads(decrypt(text + "=" * (-len(text) % 4)))
        return Pass(**fields) if sealed_for == use and time.time() < expires else None
    except (UnreadableSecret, ValueError, TypeError):
        return None


def entrance(request: HttpRequest, preview: Preview, share: str = "") -> str:
    """Where the portal sends a member, or the holder of a share link."""
    require_domain(request)
    session = "" if share else request.session.session_key or ""
    ticket = Pass(preview.label, portal_origin(request), session, share).sealed("ticket")
    return f"{preview_origin(request, preview.label)}{ENTRANCE}?{urlencode({'ticket': ticket})}"
