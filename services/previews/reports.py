"""What a player sends from inside a game: a sentence, a marked frame, and the inputs so far.

All of it comes from a page that a guest may hold, or that the game's own code runs in. So it is
bounded, its steps are only inputs, and no model sees it until a developer passes it on.
"""

import json
from collections.abc import Sequence
from typing import Annotated

from django.core import signing
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from core.play.playtest import Playtest, brief
from core.play.steps import AnyStep, Release, Restart, Wait, is_input
from core.play.unroller import MAX_STEPS
from services import live
from services.accounts.models import User
from services.errors import NotFound, OutOfDate, first_of
from services.jobs.models import Queue
from services.jobs.queue import enqueue
from services.previews.models import Preview, Report, Share
from services.projects.access import project_for, visible_projects
from services.projects.models import Project, Role
from services.providers.transcript import Image
from services.tasks.chat import images
from services.tasks.chat.images import Mark
from services.tasks.review.approvals import clean_text
from workspace.errors import BadInput
from workspace.messages import Text, Worded

LONGEST_TEXT = 2000
LARGEST_PICTURE = 2 << 20
MAX_SAVES, LARGEST_SAVE = 8, 100_000
LONGEST_ROUTE = 55 * 60 * 60
"""In frames. It leaves a playtest room for what is expected after it."""
MAX_WAITING = 20
"""From one link, or one member."""
MAX_LISTED = 50
PRIORITY = -50
PICTURE = "frame"
_RECEIPTS = signing.Signer(salt="played")


class Route(BaseModel, extra="forbid"):
    """How the player came to that moment."""

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    page: Annotated[str, Field(max_length=500)] | None = None
    saves: Annotated[
        dict[Annotated[str, Field(max_length=200)], Annotated[str, Field(max_length=LARGEST_SAVE)]],
        Field(max_length=MAX_SAVES),
    ] = {}
    """What the game had in its storage when it started."""
    steps: Annotated[list[AnyStep], Field(min_length=1, max_length=MAX_STEPS - 1)]

    def playtest(self, name: str) -> Playtest:
        return Playtest(name=name, seed=self.seed, page=self.page, steps=tuple(self.steps))


class Replayed(Worded):
    """What a sandbox saw when it played the route."""

    problem: Text = ""
    """Why it did not get to the end."""
    errors: list[str] = []
    values: dict[str, object] = {}
    """Those that the play changed, as they were at its end."""


def receipt_for(preview: Preview, tree: str) -> str:
    """Says which tree a page played, though the preview may have moved on by the report."""
    return _RECEIPTS.sign(f"{preview.id}:{tree}")


def file_report(
    player: User | Share,
    preview: Preview,
    receipt: str,
    text: str,
    route: str = "",
    marks: str = "",
    picture: bytes = b"",
) -> Report:
    """`route` and `marks` are JSON. The caller has let the player into the preview."""
    project, tree = preview.project, _tree_in(receipt, preview)
    if len(text := clean_text(text, _("The report"))) > LONGEST_TEXT:
        raise BadInput(_("A report can have at most %d characters.") % LONGEST_TEXT)
    if len(picture) > LARGEST_PICTURE:
        raise BadInput(_("A report's picture can have at most %d MiB.") % (LARGEST_PICTURE >> 20))
    played, drawn = _route_in(route), _marks_in(marks)
    who = {"share": player} if isinstance(player, Share) else {"author": player}
    blob = _stored(project, picture) if picture else ""
    project.flush(tree, known=project.tree_at(project.head).id)
    with transaction.atomic():
        Project.objects.select_for_update().get(id=project.id)
        if project.reports.filter(task=None, **who).count() >= MAX_WAITING:
            raise OutOfDate(_("%d of your reports still wait for the team.") % MAX_WAITING)
        report = project.reports.create(
            **who,
            link_name=player.name if isinstance(player, Share) else "",
            about=preview.task,
            tree=tree,
            text=text,
            marks=drawn,
            picture=blob,
            route=played,
        )
        if played:
            subject, about = f"report:{report.id}", {"id": report.id}
            job = ("replay_report", Queue.VERIFY, subject, about)
            enqueue(*job, project_id=project.id, priority=PRIORITY)
        announce(report)
    return report


def store_replay(report: Report, replayed: Replayed, picture: bytes = b"") -> None:
    changes: dict[str, object] = {"replayed": replayed.model_dump(mode="json")}
    if picture:
        changes["picture"] = _stored(report.project, picture)
    Report.objects.filter(id=report.id).update(**changes)
    announce(report)


def reports_of(user: User, project_id: int) -> QuerySet[Report]:
    return project_for(user, project_id).reports.select_related("author", "task").order_by("-id")


def waiting_for(user: User) -> QuerySet[Report]:
    found = Report.objects.filter(project__in=visible_projects(user, Role.DEVELOPER), task=None)
    return found.select_related("author", "project").order_by("-id")


def listed(found: QuerySet[Report]) -> list[Report]:
    """Those that wait, the oldest first, so that all are seen in time."""
    return list(found.filter(task=None).defer("route").order_by("id")[:MAX_LISTED])


def report_for(user: User, report_id: int) -> Report:
    found = Report.objects.filter(id=report_id, project__in=visible_projects(user))
    return first_of(found.select_related("project"), _("There is no such report."))


def marked_picture(user: User, report_id: int) -> Image:
    report = report_for(user, report_id)
    if not report.picture:
        raise NotFound(_("There is no such picture."))
    return images.shown(PICTURE, picture_of(report), marks_of(report)).image


def picture_of(report: Report) -> bytes:
    return report.project.tree_at(report.project.head).blob(report.picture)


def marks_of(report: Report) -> list[Mark]:
    return [Mark(*one) for one in report.marks]


def announce(report: Report) -> None:
    live.announce(f"project.{report.project_id}")


def _stored(project: Project, picture: bytes) -> str:
    return project.store(images.shown(PICTURE, picture).image.data)


def _tree_in(receipt: str, preview: Preview) -> str:
    try:
        preview_id, tree = _RECEIPTS.unsign(receipt).split(":")
        if preview_id == str(preview.id) and tree in preview.project.repository.git:
            return tree
    except signing.BadSignature:
        pass
    raise BadInput(_("The game that this report is about is no longer known. Reload the page."))


def _marks_in(text: str) -> Sequence[Mark]:
    try:
        marks = TypeAdapter(list[Mark]).validate_json(text or "[]")
    except ValidationError:
        raise BadInput(_("The marks could not be read.")) from None
    images.check_marks(marks)
    return marks


def _route_in(text: str) -> dict[str, object] | None:
    if not text:
        return None
    try:
        route = Route.model_validate(json.loads(text))
    except (ValueError, RecursionError):
        raise BadInput(_("The recorded play could not be read, or is too long.")) from None
    if not all(is_input(one) or isinstance(one, Release | Wait | Restart) for one in route.steps):
        raise BadInput(_("Recorded play can hold only a player's inputs."))
    if sum(step.longest for step in route.steps) > LONGEST_ROUTE:
        raise BadInput(_("The recorded play could not be read, or is too long."))
    return route.model_dump(exclude={"steps"}) | {"steps": list(map(brief, route.steps))}
