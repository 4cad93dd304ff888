"""Bringing a project level with its remote. For jobs only, and never inside a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet
from django.utils import timezone
from filelock import Timeout

from core.config import check_config
from core.engines import detect
from services import live
from services.delivery import pull_check_posts, remote_outcomes
from services.errors import NotFound
from services.jobs.queue import Claim, NotYet
from services.projects.history import locked_project, move_head
from services.projects.models import Project
from services.projects.verifications import latest_verification, queue_verification
from services.remotes.models import UNDER_WAY, Remote
from services.remotes.tracked_branch import POLL_SECONDS, branch_of, lock_on_remote, remote_of
from services.tasks.events import record
from services.tasks.lifecycle import claimed
from services.tasks.models import Task
from services.tasks.states import ROLE_IN, State
from workspace.errors import BadInput, PlayproofError
from workspace.git import remote as git_remote
from workspace.git.tree import Tree
from workspace.messages import say

BUSY_SECONDS = 1
OPENING_STATES = (State.ANSWERING, State.BRIEFING, State.PLANNING)


@contextmanager
def turn_at_remote(project: Project) -> Iterator[Remote]:
    """One job at a time speaks to a project's remote."""
    try:
        held = lock_on_remote(project).acquire(timeout=BUSY_SECONDS)
    except Timeout:
        raise NotYet(BUSY_SECONDS) from None
    with held:
        if (remote := remote_of(project.id)) is None:
            raise NotYet(0)  # It is tracked no more, so the job starts over without it.
        yield remote


def fetch(remote: Remote, *, settling: bool = True) -> None:
    """Moves the head to what the branch holds, then settles what was on its way there."""
    try:
        _take_in(remote)
        if settling:
            remote_outcomes.settle(remote)
    except PlayproofError as error:
        _row(remote).update(problem=str(error))
        live.announce(f"project.{remote.project_id}")
        raise
    if not latest_verification(remote.project, remote.project.head):
        queue_verification(remote.project, remote.project.head)


def fetch_remote(claim: Claim) -> None:
    """The job. It comes back for as long as a change is on its way."""
    remote = remote_of(claim.job.project_id or 0)
    if remote is None:
        raise NotFound(say("remote-not-tracked", "The project tracks no remote."))
    waiting = remote.project.outgoing_changes.filter(status__in=UNDER_WAY)
    try:
        with turn_at_remote(remote.project) as remote:
            fetch(remote)
            pull_check_posts.keep_up(remote)
    except PlayproofError as error:
        if not waiting.exists():
            raise
        give_up(claim, str(error))
    claim.note_progress()
    if waiting.exists():
        raise NotYet(POLL_SECONDS)


def give_up(claim: Claim, cause: str) -> None:
    Remote.objects.filter(project=claim.job.project_id).update(problem=cause)
    live.announce(f"project.{claim.job.project_id}")


def before_turn(claim: Claim, task: Task) -> None:
    """A plan is never made on a stale revision. A question or a brief can make do with one."""
    if task.state not in OPENING_STATES or task.folder_commit or not remote_of(task.project_id):
        return
    if task.threads.filter(conversation=ROLE_IN[task.state]).exists():
        return
    try:
        with turn_at_remote(task.project) as remote:
            fetch(remote, settling=False)
    except PlayproofError as error:
        if task.state == State.PLANNING:
            raise
        with claimed(claim) as held:
            text = (
                say("fetch-failed", "Going on with the revision last fetched.") + " " + str(error)
            )
            record(held, "notice", text=text)


def _take_in(remote: Remote) -> None:
    project, border = remote.project, remote.border
    tip = git_remote.fetch(project.repository, border.access, remote.branch, known=remote.commit)
    branch, head = branch_of(tip), project.head
    if tip.commit != remote.commit:
        head = border.take_in(tip.commit, remote.commit or head, head)
        _check_game(project, project.repository.tree_at(head))
    news = {"commit": tip.commit, "branch": branch, "fetched_at": timezone.now(), "problem": ""}
    with locked_project(project.id) as locked:
        if locked.head != project.head or not _row(remote).update(**news):
            raise NotYet(0)  # The settings were changed meanwhile.
        move_head(locked, head)
    project.head = head
    vars(remote).update(news)


def _check_game(project: Project, whole: Tree) -> None:
    try:
        engine, _root = detect(whole, project.root)
        if engine.name != project.engine:
            raise BadInput(
                say("remote-other-engine", "It holds a game for {title}.", title=engine.title)
            )
        check_config(whole, project.root)
    except BadInput as error:
        raise BadInput(
            say(
                "remote-unfit", "The tracked branch does not fit this project. {error}", error=error
            )
        ) from None


def _row(remote: Remote) -> QuerySet[Remote]:
    return Remote.objects.filter(project=remote.project_id, url=remote.url, branch=remote.branch)
