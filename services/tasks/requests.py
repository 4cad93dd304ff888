"""What a person does to a task as a whole: open, stop, continue, rename, discard and delete it."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from services import live
from services.accounts.models import User
from services.audit import log as audit
from services.errors import Forbidden
from services.jobs.queue import withdraw
from services.projects.access import project_for, require_role
from services.projects.models import Project, Role
from services.projects.snapshots import commit_snapshot
from services.remotes.tracked_branch import take_back
from services.tasks import budgets, model_choice, rebase
from services.tasks.access import may_choose_auto, require_steering, task_for
from services.tasks.attachments import pictures_among, text_of
from services.tasks.budgets import Budget
from services.tasks.chat import pictures, remarks
from services.tasks.chat.pictures import Attached
from services.tasks.events import group_of, record
from services.tasks.hidden_slips import wait_on_slips_in_hidden
from services.tasks.lifecycle import locked, locked_for, log, move
from services.tasks.models import Accept, ApprovalMode, Attachment, Brief, Kind, Task
from services.tasks.review import briefs
from services.tasks.review.approvals import clean_text, require_state
from services.tasks.setup import checked_setup
from services.tasks.states import AWAITING, PAUSED, WORKING, State
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

FIRST_STATE: dict[str, State] = {
    Kind.ASK: State.ANSWERING,
    Kind.EDIT: State.EDITING,
    Kind.FIX: State.PLANNING,
    Kind.FEATURE: State.BRIEFING,
    Kind.CREATE: State.BRIEFING,
}
LONGEST_TITLE = 80
MAX_GOALS = 50
MAX_ATTACHMENTS = 10
LARGEST_ATTACHMENT = 20 * 2**20


def create_task(
    user: User,
    project_id: int,
    kind: str,
    request: str,
    approval: str = ApprovalMode.MANUAL,
    *,
    accept: str = Accept.PROVEN,
    goals: Sequence[str] = (),
    attachments: Mapping[str, bytes] | None = None,
    snapshot: Tree | None = None,
    brief: Brief | None = None,
    confirmed: bool = True,
    images: Sequence[Attached] = (),
    follows: int | None = None,
    budget: Budget | None = None,
    model: str = "",
    effort: str = "",
    art: str = "",
    fps: int | None = None,
) -> Task:
    """With a `snapshot` the change is for that folder.

    With a `brief` it starts at planning or, unless that is `confirmed`, waits for a decision on it.
    It is told what came of the task that it `follows`.
    """
    project = project_for(user, project_id, Role.DEVELOPER)
    request = clean_text(request, _("The request"))
    goals = [clean_text(goal, _("A goal")) for goal in goals if goal.strip()]
    attachments = attachments or {}
    _check_request(user, project, kind, approval, goals, attachments)
    if accept not in Accept.values:
        raise BadInput(_("The standing to accept is one of: %s.") % ", ".join(Accept.values))
    model_choice.check_choice(model, effort)
    setup = checked_setup(project.game_engine, kind, art, fps)
    earlier = task_for(user, follows) if follows else None
    if earlier and earlier.project_id != project.id:
        raise BadInput(_("A task can only follow one of the same project."))
    images = [*images, *pictures_among(attachments)]
    shown = pictures.prepared(project, snapshot or project.tree_at(project.head), images)
    folder_commit = commit_snapshot(project, snapshot, user) if snapshot else ""
    base_commit = folder_commit or project.head
    with transaction.atomic():
        created = Task.objects.create(
            project=project,
            author=user,
            kind=kind,
            title=title_of(request),
            request=request,
            goals=goals,
            approval=approval,
            accept=accept if approval == ApprovalMode.AUTO else Accept.PROVEN,
            model=model,
            effort=effort,
            setup=setup,
            follows=earlier,
            folder_commit=folder_commit,
            base_commit=base_commit,
            tree=project.tree_at(base_commit).id,
        )
        Attachment.objects.bulk_create(
            _attachment(created, name, content) for name, content in attachments.items()
        )
        with locked(created.id) as task:
            budgets.grant(task, budget or Budget())
            if earlier and earlier.kind == Kind.ASK:
                _take_evidence(task, earlier)
            added = remarks.add(task, "", shown)
            record(task, "request", author=user.username, text=request, pictures=added)
            log(user, "task.created", task, kind=kind, approval=approval)
            if brief and confirmed:
                briefs.adopt(task, brief, user)
            elif brief:
                briefs.propose(task, brief.text)
            else:
                move(task, FIRST_STATE[kind])
            if not snapshot:  # A folder's hidden files never come here, so its client does this.
                wait_on_slips_in_hidden(task)
    return task


def _take_evidence(task: Task, question: Task) -> None:
    """The logs and images that came with a question are as much use to the change it leads to."""
    for file in question.attachments.exclude(name__in=task.attachments.values("name")):
        task.attachments.create(name=file.name, text=file.text, blob=file.blob)
    attached = question.pictures.filter(remark__isnull=False)[: pictures.MAX_IMAGES]
    remarks.add(task, "", [pictures.as_shown(picture) for picture in attached])


def title_of(request: str) -> str:
    line = " ".join(request.partition("\n")[0].split())
    return line if len(line) <= LONGEST_TITLE else f"{line[: LONGEST_TITLE - 1].rstrip()}…"


def copy_brief(
    user: User, task_id: int, approval: str = ApprovalMode.MANUAL, confirmed: bool = True
) -> Task:
    """A new task with the brief of an earlier one. It is for the same folder, if that is theirs."""
    source = task_for(user, task_id)
    brief = source.brief
    if brief is None or brief.approval_id is None:
        raise BadInput(_("That task has no confirmed brief."))
    # A game that was not applied is still to be created, and to pass the gate.
    anew = source.kind == Kind.CREATE and source.state != State.APPLIED
    kind, art = (Kind.CREATE, source.setup.get("art")) if anew else (Kind.FEATURE, "")
    return create_task(
        user,
        source.project_id,
        kind,
        source.request,
        approval,
        snapshot=folder_after(source) if source.author_id == user.id else None,
        brief=brief,
        confirmed=confirmed,
        follows=source.id,
        art=art,
        fps=source.setup.get("fps") if anew else None,
    )


def folder_after(task: Task) -> Tree | None:
    """The folder that a task was for, as the task left it."""
    if not task.folder_commit:
        return None
    applied = task.state == State.APPLIED
    return task.working_tree if applied else task.project.tree_at(task.folder_commit)


def stop(user: User, task_id: int) -> Task:
    with locked_for(user, task_id, require_steering) as task:
        require_state(task, *WORKING, *AWAITING)
        log(user, "task.stopped", task)
        move(task, State.CANCELLED)
    return task


def resume(user: User, task_id: int, note: str = "") -> Task:
    """Continues a stopped or blocked task, with its allowances renewed."""
    note = clean_text(note, _("The note"), required=False)
    with locked_for(user, task_id, require_steering) as task:
        require_state(task, *PAUSED)
        log(user, "task.continued", task)
        unpause(task)
        state = task.resume_state
        if note:
            record(task, "message", author=user.username, text=note, pictures=[])
            remarks.add(task, note, [])
            state = remarks.state_to_hear(task, state, user)
        move(task, state)
    return task


def unpause(task: Task) -> None:
    task.repairs = task.refused_plans = 0
    budgets.renew(task)
    if task.conflicts:
        rebase.hand_conflict_back(task)


def rename(user: User, task_id: int, title: str) -> Task:
    title = " ".join(clean_text(title, _("The title")).split())
    if len(title) > LONGEST_TITLE:
        raise BadInput(_("A title can have at most %d characters.") % LONGEST_TITLE)
    with locked_for(user, task_id, require_steering) as task:
        log(user, "task.renamed", task, title=audit.change(task.title, title))
        task.title = title
        text = say(
            "task-renamed", "{name} renamed the task to “{title}”.", name=user.username, title=title
        )
        record(task, "notice", text=text)
        live.announce(f"project.{task.project_id}")
    return task


def require_deleting(user: User, task: Task) -> None:
    """An applied task is the record of who approved a revision, so it takes a maintainer."""
    own = task.author_id == user.id and not task.applied_commit
    require_role(user, task.project, Role.DEVELOPER if own else Role.MAINTAINER)


def delete(user: User, task_id: int) -> None:
    """Stops it if it runs. What it applied stays in the project, and what it cost stays counted."""
    with transaction.atomic():
        with locked_for(user, task_id, require_deleting) as task:
            withdraw(f"task:{task.id}")
        live.announce(group_of(task.id))
        live.announce(f"project.{task.project_id}")
        cost = budgets.totals(task).cost
        details = {"title": task.title, "cost": None if cost is None else f"${cost:.2f}"}
        audit.record(user, "task.deleted", f"#{task.id}", task.project, task_id=None, **details)
        take_back(task.project_id, task.id)
        task.delete()


def discard(user: User, task_id: int) -> Task:
    with locked_for(user, task_id, require_steering) as task:
        require_state(task, *WORKING, *AWAITING, *PAUSED, State.ACCEPTED, State.AWAITING_MERGE)
        log(user, "task.discarded", task)
        move(task, State.DISCARDED)
    return task


def attach(task: Task, name: str, content: bytes) -> None:
    _attachment(task, name, content).save()


def _attachment(task: Task, name: str, content: bytes) -> Attachment:
    blob = task.project.store(content)
    return Attachment(task=task, name=name, text=text_of(content), blob=blob)


def _check_request(
    user: User,
    project: Project,
    kind: str,
    approval: str,
    goals: Sequence[str],
    attachments: Mapping[str, bytes],
) -> None:
    if kind not in FIRST_STATE:
        raise BadInput(_("A task's kind is one of: %s.") % ", ".join(FIRST_STATE))
    if approval not in ApprovalMode.values:
        raise BadInput(_("Approval is one of: %s.") % ", ".join(ApprovalMode.values))
    if approval == ApprovalMode.AUTO and not may_choose_auto(user, project):
        raise Forbidden(_("This project does not allow you auto approval."))
    if len(goals) > MAX_GOALS:
        raise BadInput(_("A task can have at most %d goals.") % MAX_GOALS)
    if len(attachments) > MAX_ATTACHMENTS:
        raise BadInput(_("A task can have at most %d attachments.") % MAX_ATTACHMENTS)
    for name, content in attachments.items():
        if len(content) > LARGEST_ATTACHMENT:
            raise BadInput(_("%s is over 20 MB. Attach the part that matters.") % name)
