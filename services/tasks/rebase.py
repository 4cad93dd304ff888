"""Keeping a task's work on top of the revision that it has to fit in the end."""

from core.config import ProjectConfig
from core.engines.merging import merge_changes
from services.tasks.events import record
from services.tasks.lifecycle import block, schedule, tell
from services.tasks.models import Candidate, Task
from services.tasks.review import candidates
from services.tasks.review.playtest_names import rename_clashing_playtests
from services.tasks.review.scope import fit_to_plan
from services.tasks.states import State
from workspace.git import diff
from workspace.git.repository import Conflict
from workspace.messages import say
from workspace.paths import is_protected

UNDONE = (
    "The project changed meanwhile. Your edits below conflicted with it and were undone; "
    "the others were kept. Read these files again, redo the edits, then call finish.\n\n"
)


def is_deliverable(task: Task, identity: tuple[str, str]) -> bool:
    """Whether the accepted candidate can go out as it is. If not, the task is sent back.

    `identity` is the verifier version and toolchain that a verdict made now would carry. The
    caller holds the locks of the task and its project.
    """
    candidate = task.candidates.latest("number")
    before, _after = candidate.trees
    verified = candidate.verification
    if task.project.tree_at(task.upstream).id != before.id:
        _rebase(task, candidate)
    elif verified is None or (verified.verifier, verified.toolchain) != identity:
        text = say("verifier-changed", "The verifier or toolchain changed: verifying again.")
        record(task, "notice", text=text)
        _resubmit(task, candidate, still_holds=True)
    elif not candidates.is_still_accepted(task, candidate):
        candidates.ask_again(task, candidate)
    else:
        return True
    return False


def catch_up(task: Task) -> None:
    """Starts a task that has not edited anything yet from the newest revision."""
    if task.tree == task.base_tree.id:
        task.base_commit = task.upstream
        task.tree = task.base_tree.id


def hiding_has_changed(task: Task) -> bool:
    """Whether the project now hides other files than the task's base does."""
    return task.base_commit != task.upstream and (
        ProjectConfig.of(task.project.tree_at(task.upstream)).hidden
        != ProjectConfig.of(task.base_tree).hidden
    )


def adopt_hiding(task: Task) -> None:
    """Every tool and sandbox goes by the list in the task's own tree, so the task is rebased.

    The job that calls this ends with it.
    """
    if task.state in (State.VERIFYING, State.REVIEWING):
        _rebase(task, task.candidates.latest("number"))
        return
    text = say(
        "hidden-files-changed",
        "The project hides other files now: going on from its newest revision.",
    )
    record(task, "notice", text=text)
    tell(task, task.state, f"{text} Do not write a file that you can no longer read.")
    if undone := _carry_over(task):
        tell(task, State.EDITING, UNDONE + undone)
    schedule(task)


def hand_conflict_back(task: Task) -> None:
    undone = _carry_over(task)
    tell(task, State.EDITING, UNDONE + undone if undone else "The conflict is settled. Finish.")


def _carry_over(task: Task) -> str:
    """Moves the edits that still fit onto the new base, and returns a patch of the others."""
    new_base = task.project.tree_at(task.upstream)
    rename_clashing_playtests(task, new_base)
    old_base, edited = task.base_tree, task.working_tree
    dropped: list[str] = []
    while True:
        fitting = edited.with_files({path: old_base.file(path) for path in dropped})
        try:
            task.tree = merge_changes(task.project.game_engine, old_base, fitting, new_base).tree.id
            break
        except Conflict as conflict:
            if set(conflict.paths) <= set(dropped):
                raise
            dropped += conflict.paths
    task.base_commit, task.conflicts = task.upstream, []
    plan = task.approved_plan
    if dropped and plan:
        # No agent can redo what the host wrote: the settings and the frozen playtests.
        task.tree = fit_to_plan(task, plan).id
    frozen = plan.playtests if plan else {}
    to_redo = [path for path in dropped if path not in frozen and not is_protected(new_base, path)]
    return diff.patch(edited.with_files({path: old_base.file(path) for path in to_redo}), edited)


def _rebase(task: Task, candidate: Candidate) -> None:
    new_base = task.project.tree_at(task.upstream)
    rename_clashing_playtests(task, new_base)
    before, after = task.base_tree, task.working_tree
    try:
        rebased, independent = merge_changes(task.project.game_engine, before, after, new_base)
    except Conflict as conflict:
        task.conflicts = list(conflict.paths)
        reason = say(
            "conflict",
            "The project changed meanwhile, and these conflict: {paths}.",
            paths=", ".join(conflict.paths),
        )
        block(task, reason, resume_at=State.EDITING)
        return
    task.base_commit, task.tree = task.upstream, rebased.id
    if rebased.id == new_base.id:
        message = say("already-applied", "The project already holds this change.")
        block(task, message, resume_at=State.EDITING)
        return
    text = say("project-changed", "The project changed meanwhile: verifying again on top of it.")
    record(task, "notice", text=text)
    _resubmit(task, candidate, still_holds=independent)


def _resubmit(task: Task, candidate: Candidate, *, still_holds: bool) -> None:
    # The policy decides afresh, since the change may no longer be proven.
    by_person = candidate.approval if candidate.approval and candidate.approval.user_id else None
    if still_holds:
        candidates.submit(task, candidate.summary, review=candidate.review, approval=by_person)
    else:
        candidates.submit(task, candidate.summary)
