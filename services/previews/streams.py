"""Games that run in a sandbox while a page shows them. A stream is a job, and has no other row.

The page's socket and the worker talk through two groups of the channel layer.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from services import live
from services.accounts.models import User
from services.errors import OutOfDate
from services.jobs.models import Job, Queue
from services.jobs.queue import BOARD_GROUP, enqueue
from services.previews.models import Preview, Share
from services.previews.previews import shown_tree
from services.previews.reports import receipt_for
from workspace.errors import BadInput

MAX_GUESTS = 3
"""Of one link, playing or waiting at once."""
GUEST_PRIORITY = -1
IDLE_MINUTES = 3
LONGEST_MINUTES = 60
SILENT_SECONDS = 30
"""After which a worker takes the socket for lost."""


@dataclass(frozen=True)
class Line:
    token: str

    @property
    def to_game(self) -> str:
        return f"stream.{self.token}.inputs"

    @property
    def to_page(self) -> str:
        return f"stream.{self.token}.pictures"

    def worker(self) -> str | None:
        """Empty while it waits for one, and None once it has ended."""
        return self._jobs().values_list("worker", flat=True).first()

    def end(self) -> None:
        self._jobs().delete()
        live.announce(BOARD_GROUP)

    def _jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(queue=Queue.PLAY, arguments__token=self.token)


def new_line() -> Line:
    return Line(secrets.token_hex(16))


@transaction.atomic
def start(line: Line, player: User | Share, previews: Sequence[Preview]) -> dict[int, str]:
    """A member's stream takes the place of their last. Gives each preview's receipt, by its id."""
    project = previews[0].project
    if not settings.STREAMS:
        raise BadInput(_("Live play is turned off on this server (PLAYPROOF_STREAMS)."))
    if not project.game_engine.guide.playtests:
        raise BadInput(_("This build cannot be played in a browser."))
    trees = {preview: tree.id for preview in previews if (tree := shown_tree(preview))}
    if not trees:
        raise OutOfDate(_("The candidate will appear here as soon as there is one."))
    subject, priority = f"stream:user:{player.id}", 0
    if isinstance(player, Share):
        guests = f"stream:share:{player.id}:"
        if Job.objects.filter(subject__startswith=guests).count() >= MAX_GUESTS:
            raise OutOfDate(_("%d people are using this link now. Try again soon.") % MAX_GUESTS)
        subject, priority = guests + line.token, GUEST_PRIORITY
    games = [[preview.id, tree] for preview, tree in trees.items()]
    arguments = {"token": line.token, "project": project.id, "games": games}
    enqueue("stream_game", Queue.PLAY, subject, arguments, project_id=project.id, priority=priority)
    return {preview.id: receipt_for(preview, tree) for preview, tree in trees.items()}
