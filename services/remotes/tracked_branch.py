"""Which remote branch a project follows. Nothing here but an import touches the network."""

from datetime import timedelta

import pygit2
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import FileLock

from core.engines import detect
from services import live
from services.accounts.models import User
from services.audit import log as audit
from services.errors import NotFound, OutOfDate
from services.jobs.models import Job, Queue
from services.jobs.queue import enqueue
from services.projects.access import is_administrator, project_for, require_administrator
from services.projects.creation import create_project
from services.projects.folders import stop_following
from services.projects.history import locked_project
from services.projects.models import Project, Role
from services.remotes.models import UNDER_WAY, Delivery, Judging, OutgoingChange, Remote
from services.secrets import encrypt
from workspace.errors import BadInput
from workspace.git import remote as git_remote
from workspace.git.access import Access, is_http
from workspace.git.github import GitHub
from workspace.git.remote_content import Border
from workspace.git.repository import Repository

POLL_SECONDS = 60
LONGEST_URL = 2000
LONGEST_BRANCH = 200


def import_git(
    user: User,
    name: str,
    url: str,
    root: str | None = None,
    branch: str | None = None,
    *,
    username: str = "",
    token: str = "",
    delivery: str = "",
    allow_local: bool = False,
) -> Project:
    """With no `delivery` the project is a copy, and neither the URL nor the token is kept."""
    access = _access(user, url, username, token, allow_local, is_administrator(user))
    if delivery:
        _check_tracking(access, branch or "", delivery)
    tips: list[git_remote.Tip] = []

    def first_commit(repository: Repository) -> str:
        tips.append(tip := git_remote.fetch(repository, access, branch))
        if delivery:
            branch_of(tip)
        _engine, folder = detect(repository.tree_at(tip.commit), root)
        return Border(repository, access, folder).first_revision(tip.commit)

    def track(project: Project) -> None:
        remote = Remote(project=project, commit=tips[0].commit, fetched_at=timezone.now())
        _save(user, remote, access, branch_of(tips[0]), delivery)

    return create_project(user, name, first_commit, root, track if delivery else None)


def branch_of(tip: git_remote.Tip) -> str:
    if not tip.ref.startswith("refs/heads/"):
        raise BadInput(_("Only a branch can be tracked. Give its name."))
    return tip.ref.removeprefix("refs/heads/")


def remote_of(project_id: int) -> Remote | None:
    return Remote.objects.select_related("project").filter(project=project_id).first()


def lock_on_remote(project: Project) -> FileLock:
    """Whoever fetches or pushes holds it. It dies with its process."""
    return FileLock(project.folder / "remote.lock")


def remote_for(user: User, project_id: int, needed: Role = Role.VIEWER) -> Remote:
    if remote := remote_of(project_for(user, project_id, needed).id):
        return remote
    raise NotFound(_("This project tracks no remote."))


def outgoing_changes_of(user: User, project_id: int) -> QuerySet[OutgoingChange]:
    return project_for(user, project_id).outgoing_changes.select_related("author").order_by("-id")


def track(
    user: User,
    project_id: int,
    url: str,
    delivery: str,
    branch: str = "",
    username: str = "",
    token: str | None = None,
    allow_local: bool | None = None,
    judging: str | None = None,
) -> Remote:
    """None keeps what is stored. `token` and `allow_local` are for one URL only."""
    project_for(user, project_id, Role.MAINTAINER)
    branch = branch.strip()
    with locked_project(project_id) as project:
        remote, given = remote_of(project_id) or Remote(project=project), Access.of(url)
        same_url = given.url == remote.url
        if token is None and same_url and not given.token:
            token = remote.access.token
        trusted = is_administrator(user) or (same_url and remote.trusted)
        allowed = same_url and remote.allow_local
        allow_local = allowed if allow_local is None else allow_local
        access = _access(user, url, username, token or "", allow_local, trusted, allowed)
        _check_tracking(access, branch, delivery)
        remote.judging = Judging(judging or remote.judging)
        if remote.judging != Judging.NONE:
            GitHub(access)
        if not same_url or remote.judging == Judging.NONE:
            remote.pull_checks.all().delete()
        if not same_url or branch != remote.branch:
            if project.outgoing_changes.filter(status__in=UNDER_WAY).exists():
                raise OutOfDate(
                    _("Changes are on their way to this branch. Wait, or stop tracking it.")
                )
            remote.commit, remote.fetched_at = "", None
        remote.problem = ""
        _save(user, remote, access, branch, delivery)
        stop_following(user, project_id)
        queue_fetch(project_id)
    return remote


def request_fetch(user: User, project_id: int) -> Remote:
    remote = remote_for(user, project_id, Role.DEVELOPER)
    queue_fetch(project_id)
    return remote


def queue_fetch(project_id: int) -> None:
    with locked_project(project_id):
        enqueue("fetch_remote", Queue.AGENT, fetch_subject(project_id), {}, project_id=project_id)
        live.announce(f"project.{project_id}")


def queue_due_fetches(*, failing: bool = False) -> None:
    """Of the remotes whose last fetch worked or, far less often, of those that are `failing`."""
    fresh = Q(fetched_at__gt=timezone.now() - timedelta(seconds=POLL_SECONDS / 2))
    queued = Job.objects.filter(name="fetch_remote", project=OuterRef("project"))
    due = Remote.objects.filter(
        ~fresh, ~Exists(queued), ~Q(problem="") if failing else Q(problem="")
    )
    for project_id in due.values_list("project", flat=True):
        queue_fetch(project_id)


def take_back(project_id: int, task_id: int) -> None:
    """For a task that was given up on. The fetch closes its pull request, if it has one."""
    if OutgoingChange.objects.filter(task=task_id, status__in=UNDER_WAY).exists():
        queue_fetch(project_id)


def is_fetching(project_id: int) -> bool:
    return Job.objects.filter(
        subject=fetch_subject(project_id), run_after__lte=timezone.now()
    ).exists()


def fetch_subject(project_id: int) -> str:
    return f"remote:{project_id}"


def _access(
    user: User,
    url: str,
    username: str,
    token: str,
    allow_local: bool,
    trusted: bool,
    allowed_before: bool = False,
) -> Access:
    if allow_local and not allowed_before:
        require_administrator(user)
    if len(url) > LONGEST_URL or len(token) > LONGEST_URL or len(username) > LONGEST_BRANCH:
        raise BadInput(_("The address, user name or token is too long."))
    access = Access.of(url, username, token, trusted=trusted, allow_local=allow_local)
    if access.token and access.url.startswith("http://") and not trusted:
        raise BadInput(_("Only an administrator may have the server send a token without HTTPS."))
    return access


def _check_tracking(access: Access, branch: str, delivery: str) -> None:
    if delivery not in Delivery.values:
        raise BadInput(_("Delivery is one of: %s.") % ", ".join(Delivery.values))
    if not is_http(access.url):
        raise BadInput(_("A tracked remote needs an https:// address. SSH is not supported."))
    fit = branch.isprintable() and pygit2.reference_is_valid_name(f"refs/heads/{branch}")
    if branch and (len(branch) > LONGEST_BRANCH or not fit):
        raise BadInput(_("That is not the name of a branch."))
    if delivery == Delivery.PULL_REQUEST:
        GitHub(access)


def _save(user: User, remote: Remote, access: Access, branch: str, delivery: str) -> None:
    remote.url, remote.branch, remote.delivery = access.url, branch, delivery
    remote.username = access.username
    remote.encrypted_token = encrypt(access.token)
    remote.trusted, remote.allow_local = access.trusted, access.allow_local
    remote.save()
    audit.record(
        user,
        "remote.set",
        remote.url,
        remote.project,
        branch=branch,
        delivery=delivery,
        has_token=remote.has_token,
        allow_local=remote.allow_local,
        judging=remote.judging,
    )
