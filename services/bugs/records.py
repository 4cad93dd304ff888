"""What play has shown about a project's bugs. The caller has locked the project."""

import hashlib
from collections.abc import Iterable

from django.utils import timezone

from core.judge.recurrence import cause_of
from core.verdict import Finding
from services.bugs.models import Bug, Hunt
from services.projects.models import Project
from services.webhooks.hooks import publish
from services.webhooks.models import Topic

MAX_OPEN = 200
MAX_MESSAGE = 2000


def record_findings(project: Project, commit: str, findings: Iterable[Finding]) -> None:
    """Where several have one cause, an error stands for them, and one that has a replay."""
    by_cause: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda one: (one.severity, not one.replay)):
        by_cause.setdefault(hashlib.sha256(ascii(cause_of(finding)).encode()).hexdigest(), finding)
    known = {bug.cause: bug for bug in project.bugs.filter(cause__in=by_cause)}
    room = MAX_OPEN - project.bugs.filter(closed_at=None).count()
    for cause, finding in by_cause.items():
        bug = known.get(cause)
        if bug and not bug.closed_at:
            see(bug, commit, finding)
        elif (room := room - 1) >= 0 or finding.severity == "error":
            bug = bug or Bug(project=project, cause=cause)
            _open(bug, commit, finding)


def see(bug: Bug, commit: str, finding: Finding) -> None:
    """It keeps the replay that people know, for as long as that still shows it."""
    still_shown = (bug.last_commit, bug.severity) == (commit, finding.severity)
    if bug.data and bug.finding.replay and (still_shown or not finding.replay):
        finding = bug.finding.model_copy(update={"line": finding.line})
    elif finding.replay != (bug.data or {}).get("replay"):
        bug.wants_footage = bool(finding.replay)
    bug.finding, bug.data, bug.severity = finding, finding.model_dump(mode="json"), finding.severity
    bug.last_commit = bug.checked_commit = commit
    bug.last_seen_at = timezone.now()
    bug.save()


def close(bug: Bug, commit: str) -> None:
    bug.closed_at, bug.checked_commit, bug.wants_footage = timezone.now(), commit, False
    bug.save()
    _publish(bug, Topic.BUG_CLOSED, commit)


def close_unseen(project: Project, hunt: Hunt, commit: str) -> None:
    """After a whole hunt on changed code: those that it never met, and that no replay can show."""
    unseen = project.bugs.filter(closed_at=None, last_seen_at__lt=hunt.created_at)
    errors = project.bugs.filter(closed_at=None, last_commit=commit, severity="error")
    masked = {bug.finding.file for bug in errors}
    for bug in unseen.exclude(last_commit=commit):
        if bug.status == Bug.Status.OPEN and bug.finding.file not in masked:
            close(bug, commit)


def _open(bug: Bug, commit: str, finding: Finding) -> None:
    is_back = bug.closed_at is not None
    if not is_back:
        bug.first_commit, bug.first_seen_at = commit, timezone.now()
    bug.closed_at, bug.task, bug.data = None, None, {}
    bug.origin_commit, bug.origin_note_data = "", {}
    see(bug, commit, finding)
    _publish(bug, Topic.BUG_FOUND, commit, reopened=is_back)


def _publish(bug: Bug, topic: Topic, commit: str, **more: object) -> None:
    about = bug.finding.model_dump(mode="json", include={"severity", "code", "file", "line"})
    data = {"bug": bug.id, "project": bug.project_id, "commit": commit, **about, **more}
    publish(bug.project_id, topic, data | {"message": bug.finding.message[:MAX_MESSAGE]})
