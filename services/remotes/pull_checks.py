"""Which commit of each open pull request is judged, and what came of it."""

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from core.judge.judge import Judgement
from services import live
from services.accounts.models import User
from services.audit import log as audit
from services.errors import OutOfDate, first_of
from services.jobs.models import Queue
from services.jobs.queue import Claim, enqueue, withdraw
from services.projects.access import project_for, require_role, visible_projects
from services.projects.history import locked_project
from services.projects.models import Role
from services.remotes.models import Judging, PullCheck, Remote
from services.remotes.tracked_branch import queue_fetch
from workspace.git.github import Listed
from workspace.git.tree import Tree
from workspace.project_file import CONFIG_FILE

Status = PullCheck.Status
_REPORTED = {"engine", "tree", "verifier", "toolchain", "checks"}


def checks_of(user: User, project_id: int) -> QuerySet[PullCheck]:
    project = project_for(user, project_id)
    return PullCheck.objects.filter(remote=project.id).order_by("-id")


def check_for(user: User, check_id: int) -> PullCheck:
    found = PullCheck.objects.filter(id=check_id, remote__project__in=visible_projects(user))
    return first_of(found.select_related("remote__project"), _("There is no such pull request."))


def follow(remote: Remote, pulls: list[Listed]) -> None:
    """`pulls` are all the open ones. Each new commit starts afresh, without any waiver."""
    with locked_project(remote.project_id):
        settings = {"url": remote.url, "branch": remote.branch, "judging": remote.judging}
        if not Remote.objects.filter(pk=remote.pk, **settings).exists():
            return  # They were changed meanwhile, and another fetch is queued.
        known = {check.number: check for check in remote.pull_checks.defer("data")}
        for pull in {pull.number: pull for pull in pulls}.values():
            check = known.pop(pull.number, None) or PullCheck(remote=remote, number=pull.number)
            is_new = check.commit != pull.commit or check.closed_at
            if is_new or check.title != pull.title:
                check.title, check.author, check.url = pull.title, pull.author, pull.html_url
                check.commit, check.is_fork = pull.commit, pull.source != pull.target
                check.closed_at = None
                check.save()
            held = check.is_fork and remote.judging != Judging.ALL
            if is_new or (check.status == Status.HELD and not held):
                _start(check, Status.HELD if held else Status.QUEUED)
        for check in known.values():
            if not check.closed_at:
                check.closed_at = timezone.now()
                check.save(update_fields=["closed_at"])
                withdraw(_subject(check))
                live.announce(f"project.{remote.project_id}")


def request_judging(user: User, check_id: int, commit: str, *, waive: bool) -> PullCheck:
    """`commit` is the one that the person saw."""
    project = check_for(user, check_id).remote.project
    require_role(user, project, Role(project.approver_role) if waive else Role.DEVELOPER)
    with locked_project(project.id):
        check = check_for(user, check_id)
        if check.commit != commit or check.closed_at:
            raise OutOfDate(_("The pull request has a newer commit, or is closed. Look again."))
        _start(check, Status.QUEUED, user.username if waive else check.waived_by)
        action = "remote.waived" if waive else "remote.judged"
        audit.record(user, action, f"#{check.number}", project, commit=commit)
        queue_fetch(project.id)
    return check


def store_judgement(claim: Claim, check: PullCheck, judgement: Judgement) -> None:
    project, comparison = check.remote.project, judgement.comparison
    pictures = Tree.empty(project.repository.git).with_files(judgement.pictures)
    project.flush(pictures.id)
    changes_settings = any(one.file == CONFIG_FILE for one in comparison.differences)
    breaks_a_changed_test = comparison.changed_tests and comparison.broken
    data = {
        "verdict": judgement.after.model_dump(mode="json", include=_REPORTED),
        "comparison": comparison.model_dump(mode="json"),
        "waivable": bool(changes_settings or breaks_a_changed_test),
    }
    _finish(claim, check, status=comparison.status, data=data, pictures=pictures.id)


def store_failure(claim: Claim, check: PullCheck, cause: str) -> None:
    _finish(claim, check, status=Status.UNVERIFIED, problem=cause)


def pictures_of(check: PullCheck) -> dict[str, bytes]:
    if not check.pictures:
        return {}
    tree = check.remote.project.repository.tree(check.pictures)
    return {name: tree.read(name) for name in tree.files}


def _start(check: PullCheck, status: str, waived_by: str = "") -> None:
    fresh = {"data": None, "pictures": "", "problem": "", "waived_by": waived_by}
    PullCheck.objects.filter(id=check.id).update(status=status, **fresh)
    if status == Status.QUEUED:
        job = ("judge_pull_request", Queue.VERIFY, _subject(check), {"id": check.id})
        enqueue(*job, project_id=check.remote_id)
    else:
        withdraw(_subject(check))
    live.announce(f"project.{check.remote_id}")


def _finish(claim: Claim, check: PullCheck, **result: object) -> None:
    """The fetch tells GitHub."""
    with locked_project(check.remote_id):
        claim.check()
        PullCheck.objects.filter(id=check.id).update(**result)
        queue_fetch(check.remote_id)


def _subject(check: PullCheck) -> str:
    return f"pull-check:{check.id}"
