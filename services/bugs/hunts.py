"""Starting, stopping and scheduling a project's hunts, and queueing all work on its bugs.

A project has one such job, for idle workers. What it has to do is read from the rows, so it can be
interrupted at any moment, and the rows are only written with the project locked.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from core.play.explore.corpus import Corpus
from services import live
from services.accounts.models import User
from services.audit import log as audit
from services.bugs import records
from services.bugs.coverage import Coverage
from services.bugs.models import DEFAULT_SECONDS, Bug, Hunt, Routes, Schedule, note_data
from services.errors import OutOfDate, first_of
from services.jobs.models import Job, Queue
from services.jobs.queue import WHEN_IDLE, enqueue, withdraw
from services.projects.access import project_for, visible_projects
from services.projects.history import locked_project
from services.projects.models import Project, Role, Verification
from services.tasks.setup import is_played
from workspace.errors import BadInput

LOOK_SECONDS = 20
MAX_SECONDS = 24 * 60 * 60
HUNTS_KEPT = 100


def hunts_of(user: User, project_id: int) -> QuerySet[Hunt]:
    return project_for(user, project_id).hunts.select_related("author").order_by("-id")


def hunt_for(user: User, hunt_id: int) -> Hunt:
    found = Hunt.objects.filter(id=hunt_id, project__in=visible_projects(user))
    return first_of(found, _("There is no such hunt."))


def active_hunt(project: Project) -> Hunt | None:
    return project.hunts.filter(status=Hunt.Status.ACTIVE).first()


def start_hunt(user: User, project_id: int, seconds: int = DEFAULT_SECONDS) -> Hunt:
    _check(project_for(user, project_id, Role.DEVELOPER), seconds)
    with changing(project_id) as project:
        if active_hunt(project):
            raise OutOfDate(_("A hunt is already under way."))
        audit.record(user, "hunt.started", project.name, project, seconds=seconds)
        return _begin(project, seconds, user)


def stop_hunt(user: User, hunt_id: int) -> Hunt:
    """What its finished slices found is kept."""
    project_id = project_for(user, hunt_for(user, hunt_id).project_id, Role.DEVELOPER).id
    with changing(project_id) as project:
        hunt = project.hunts.get(id=hunt_id)
        if hunt.status != Hunt.Status.ACTIVE:
            raise OutOfDate(_("That hunt has already ended."))
        audit.record(user, "hunt.stopped", project.name, project)
        end(hunt, Hunt.Status.STOPPED)
        withdraw(subject_of(project))
        queue_work(project)
    return hunt


def end(hunt: Hunt, status: Hunt.Status, note: str = "") -> None:
    hunt.status, hunt.played, hunt.ended_at = status, hunt.kept, timezone.now()
    hunt.note_data = note_data(note or hunt.note)
    hunt.save()


def schedule_for(user: User, project_id: int) -> Schedule | None:
    return Schedule.objects.filter(project=project_for(user, project_id)).first()


def set_schedule(
    user: User, project_id: int, hour: int | None, seconds: int = DEFAULT_SECONDS
) -> Schedule | None:
    """Every day at that hour, in UTC. With no hour, never."""
    _check(project_for(user, project_id, Role.MAINTAINER), seconds)
    if hour not in (None, *range(24)):
        raise BadInput(_("The hour lies between 0 and 23."))
    with changing(project_id) as project:
        details = {"enabled": False} if hour is None else {"hour": hour, "seconds": seconds}
        audit.record(user, "hunt.scheduled", project.name, project, task_id=None, **details)
        Schedule.objects.filter(project=project).delete()
        if hour is None:
            return None
        return Schedule.objects.create(project=project, next_at=_next_at(hour), seconds=seconds)


def coverage_of(project: Project) -> Coverage:
    """That of the latest hunt to have played."""
    latest = project.hunts.exclude(coverage={}).order_by("id").values_list("coverage", flat=True)
    return Coverage.model_validate(latest.last() or {})


def corpus_of(project: Project) -> Corpus | None:
    stored = Routes.objects.filter(project=project).values_list("corpus", flat=True).first()
    return Corpus.from_bytes(stored) if stored else None


def record_verdict(verification: Verification) -> None:
    """What a verdict on the head met in play is a bug too, if a replay can tell when it is gone."""
    found = [finding for finding in verification.verdict.findings if finding.replay]
    if not found:
        return
    with changing(verification.project_id) as project:
        if project.tree_at(project.head).id == verification.tree:
            records.record_findings(project, project.head, found)


def queue_due_work() -> None:
    """Starts the nightly hunts, has new bugs filmed, and open ones looked for on a new head."""
    due = Schedule.objects.filter(next_at__lte=timezone.now())
    for project_id in due.values_list("project", flat=True):
        with changing(project_id) as project:
            if schedule := due.filter(project=project).first():
                schedule.next_at = _next_at(schedule.hour)
                schedule.save()
                if not active_hunt(project):
                    _begin(project, schedule.seconds, None)
    waiting = unchecked_bugs() | Bug.objects.filter(wants_footage=True)
    for project in Project.objects.filter(id__in=waiting.values("project")):
        with locked_project(project.id):
            queue_work(project)


def unchecked_bugs() -> QuerySet[Bug]:
    return Bug.objects.filter(~Q(checked_commit=F("project__head")), closed_at=None)


def queue_work(project: Project) -> None:
    """A job that is there already finds the new work by itself, and loses none that it has done."""
    subject = subject_of(project)
    if not Job.objects.filter(subject=subject).exists():
        about = {"id": project.id}
        enqueue(
            "hunt_bugs", Queue.VERIFY, subject, about, project_id=project.id, priority=WHEN_IDLE
        )


def subject_of(project: Project) -> str:
    return f"bugs:{project.id}"


def group_of(project_id: int) -> str:
    return f"bugs.{project_id}"


@contextmanager
def changing(project_id: int) -> Iterator[Project]:
    with transaction.atomic(), locked_project(project_id) as project:
        yield project
        live.announce(group_of(project_id))


def _begin(project: Project, seconds: int, author: User | None) -> Hunt:
    old = project.hunts.order_by("-id").values_list("id", flat=True)[HUNTS_KEPT:]
    project.hunts.filter(id__in=list(old), coverage={}).delete()
    # A replay that could not be played before gets another try, before the hunt can close its bug.
    project.bugs.filter(closed_at=None).exclude(last_commit=project.head).update(checked_commit="")
    queue_work(project)
    return project.hunts.create(author=author, seconds=seconds)


def _check(project: Project, seconds: int) -> None:
    if not is_played(project.game_engine):
        raise BadInput(_("Playproof cannot play projects of this engine, so it cannot hunt."))
    if not 1 <= seconds <= MAX_SECONDS:
        raise BadInput(_("A hunt plays for 1 to %d game-seconds.") % MAX_SECONDS)


def _next_at(hour: int) -> datetime:
    now = timezone.now()
    today = now.replace(hour=hour, minute=0, second=0, microsecond=0)
    return today if today > now else today + timedelta(days=1)
