"""What a person does about a bug: look at it, have it fixed, trace it back, or dismiss it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db.models import QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from core.config import CONFIG_FILE, ProjectConfig, with_settings
from core.dismissals import Dismissal
from core.play.playtest import folder_in
from services.accounts.models import User
from services.audit import log as audit
from services.bugs.hunts import changing, queue_work
from services.bugs.models import Bug, settings_of
from services.errors import NotFound, OutOfDate, first_of
from services.projects.access import project_for, visible_projects
from services.projects.history import advance_head
from services.projects.models import Project, Role
from services.projects.verifications import queue_verification
from services.remotes.tracked_branch import remote_of
from services.tasks.changes import propose_change
from services.tasks.models import ApprovalMode, Kind, Task
from services.tasks.requests import create_task, title_of
from services.tasks.review.approvals import clean_text
from services.tasks.states import ENDED
from workspace.errors import BadInput

MAX_REASON = 500
MAX_MESSAGE = 2000


def bugs_by_status(user: User, project_id: int) -> dict[str, QuerySet[Bug]]:
    project = project_for(user, project_id)
    config, unclosed = settings_of(project), project.bugs.filter(closed_at=None)
    dismissed = [bug.id for bug in unclosed if config.dismisses(bug.finding)]
    return {
        Bug.Status.OPEN: unclosed.exclude(id__in=dismissed),
        Bug.Status.DISMISSED: unclosed.filter(id__in=dismissed),
        Bug.Status.CLOSED: project.bugs.exclude(closed_at=None),
    }


def bug_for(user: User, bug_id: int) -> Bug:
    found = Bug.objects.filter(id=bug_id, project__in=visible_projects(user))
    return first_of(found, _("There is no such bug."))


def footage_for(user: User, bug_id: int, kind: str) -> bytes:
    """`kind` is "picture", a PNG, or "clip", an animated WebP."""
    bug = bug_for(user, bug_id)
    if not (blob := getattr(bug, kind)):
        raise NotFound(_("There is no such picture."))
    return bug.project.tree_at(bug.project.head).blob(blob)


def task_under_way(bug: Bug) -> Task | None:
    return bug.task if bug.task and bug.task.state not in ENDED else None


def fix(user: User, bug_id: int, approval: str = ApprovalMode.MANUAL) -> Task:
    """The replay is attached under its path in the project, which puts it into every plan."""
    with _changing(user, bug_id, Role.DEVELOPER, Bug.Status.OPEN) as bug:
        _refuse_if_under_way(bug)
        finding, tree = bug.finding, bug.project.tree_at(bug.project.head)
        lines = [_("Fix: %s") % finding.message[:MAX_MESSAGE], finding.place]
        replays = {}
        if finding.replay:
            name = slugify(finding.code) or "replay"
            path = f"{folder_in(tree)}bug-{bug.id}-{name}.yaml"
            replays[path] = finding.replay.encode()
            lines.append(_("%s shows it, and is added to the plan as a playtest.") % path)
        request = "\n\n".join(filter(None, lines))
        bug.task = create_task(
            user, bug.project_id, Kind.FIX, request, approval, attachments=replays
        )
        bug.save()
        return bug.task


def trace(user: User, bug_id: int) -> Bug:
    """Asks for the first revision on which its replay shows it."""
    with _changing(user, bug_id, Role.DEVELOPER, Bug.Status.OPEN) as bug:
        if not bug.finding.replay:
            raise BadInput(_("This bug has no replay to try on earlier revisions."))
        bug.wants_origin = True
        bug.save()
        audit.record(user, "bug.traced", _named(bug), bug.project)
        queue_work(bug.project)
        return bug


def dismiss(user: User, bug_id: int, reason: str = "") -> Bug:
    reason = " ".join(clean_text(reason, _("The reason"), required=False).split())
    if len(reason) > MAX_REASON:
        raise BadInput(_("A reason can have at most %d characters.") % MAX_REASON)
    with _changing(user, bug_id, Role.MAINTAINER, Bug.Status.OPEN) as bug:
        dismissals = [*_dismissals(bug.project), Dismissal.of(bug.finding, reason)]
        _write(user, bug, dismissals, _("Dismiss: %s") % _title(bug))
        audit.record(user, "bug.dismissed", _named(bug), bug.project, comment=reason)
        return bug


def restore(user: User, bug_id: int) -> Bug:
    """Removes every entry that covers it."""
    with _changing(user, bug_id, Role.MAINTAINER, Bug.Status.DISMISSED) as bug:
        dismissals = [one for one in _dismissals(bug.project) if not one.covers(bug.finding)]
        _write(user, bug, dismissals, _("No longer dismiss: %s") % _title(bug))
        audit.record(user, "bug.restored", _named(bug), bug.project)
        return bug


def _dismissals(project: Project) -> Sequence[Dismissal]:
    return ProjectConfig.of(project.tree_at(project.head)).dismissed


def _write(user: User, bug: Bug, dismissals: Sequence[Dismissal], title: str) -> None:
    """A tracked branch is only changed by a task, which the remote's own review can refuse."""
    project, tree = bug.project, bug.project.tree_at(bug.project.head)
    entries = [one.model_dump(exclude_defaults=True) for one in dismissals]
    old = tree.read(CONFIG_FILE) if CONFIG_FILE in tree else None
    files = {CONFIG_FILE: with_settings(old, {"dismissed": entries})}
    ProjectConfig.parse(files[CONFIG_FILE])
    if remote_of(project.id):
        _refuse_if_under_way(bug)
        bug.task = propose_change(user, project.id, title, files, by_host=True)
    else:
        advance_head(project, tree.with_files(files), title, user)
        queue_verification(project, project.head)
    bug.save()


@contextmanager
def _changing(user: User, bug_id: int, role: Role, status: Bug.Status) -> Iterator[Bug]:
    project_id = project_for(user, bug_for(user, bug_id).project_id, role).id
    with changing(project_id) as project:
        bug = project.bugs.get(id=bug_id)
        if bug.status != status:
            raise OutOfDate(_("That cannot be done while the bug is “%s”.") % bug.status.label)
        yield bug


def _refuse_if_under_way(bug: Bug) -> None:
    if task := task_under_way(bug):
        raise OutOfDate(_("Task #%d is already about this bug.") % task.id)


def _title(bug: Bug) -> str:
    return title_of(bug.finding.message)


def _named(bug: Bug) -> str:
    return f"#{bug.id} {_title(bug)}"
