"""A candidate's way from the implementer's last edit, through verdict and review, to a yes."""

from collections.abc import Mapping

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from core.judge.comparison import Comparison
from core.judge.reports import SEEMS_LOST, as_text
from core.judge.standings import reaches
from core.verdict import counted
from services.accounts.models import User
from services.projects.access import require_role
from services.projects.models import Role, Verification
from services.tasks.access import approves_itself, require_steering
from services.tasks.events import record
from services.tasks.lifecycle import block, locked_for, move, tell
from services.tasks.models import Approval, Candidate, Task
from services.tasks.review import second_person
from services.tasks.review.approvals import awaited, clean_text, decide
from services.tasks.review.footage import store_difference_pictures
from services.tasks.review.requirements import least_standing
from services.tasks.review.scope import changes_editor_code, is_tooling, restore_protected
from services.tasks.states import State
from workspace.errors import BadInput
from workspace.messages import joined, say, term

MAX_REPAIRS = 3


def submit(
    task: Task, summary: str, *, review: object = None, approval: Approval | None = None
) -> None:
    """`review` and `approval` are those of an earlier candidate that still hold for this one."""
    if restored := restore_protected(task):
        # Not by name: some may be hidden.
        undone = f"Your changes to {counted(len(restored), 'such file')} were undone."
        send_back(task, term("It changed files that the project protects."), undone)
        return
    if task.tree == task.base_tree.id:
        send_back(task, term("Nothing was changed."), "An empty change is not a success.")
        return
    task.project.flush(task.tree, known=task.base_tree.id)
    candidate = task.candidates.create(
        number=task.candidates.count() + 1,
        summary=summary,
        base_commit=task.base_commit,
        tree=task.tree,
        review=review,
        approval=approval,
    )
    record(task, "candidate", number=candidate.number, summary=summary)
    move(task, State.VERIFYING)


def record_verdict(
    task: Task,
    before: Verification,
    after: Verification,
    comparison: Comparison,
    pictures: Mapping[str, bytes] | None = None,
) -> None:
    candidate = task.candidates.latest("number")
    # The verified tree also holds the files that the engine made for new sources.
    task.project.flush(after.tree, known=candidate.tree)
    task.tree = candidate.tree = after.tree
    candidate.base_verification, candidate.verification = before, after
    candidate.comparison_data = comparison.model_dump(mode="json")
    task.gate = candidate.comparison_data["gate"]
    if candidate.approval and not _is_as_accepted(candidate, candidate.approval, comparison):
        candidate.approval = None
    candidate.save()
    if pictures:
        store_difference_pictures(candidate, pictures)
    record(
        task,
        "verdict",
        number=candidate.number,
        status=comparison.status,
        proven=comparison.proven,
        standing=comparison.standing,
        verification=after.id,
        base_status=before.status,
    )
    if comparison.status == "failed":
        details = as_text(after.verdict, comparison, task.working_tree)
        missing = comparison.gate.missing if comparison.gate and not comparison.broken else []
        refusal = joined([term("The gate refused it."), *(item.detail for item in missing)])
        send_back(task, refusal if missing else term("The verdict failed."), details)
    elif comparison.regressions and _is_news_to_implementer(task, candidate):
        reason = say("seems-lost", "Something seems lost with this change.")
        send_back(task, reason, as_text(after.verdict, comparison, task.working_tree))


def move_past_verdict(task: Task) -> None:
    """A step of its own, so that people see the verdict while the pictures are being rendered."""
    candidate = task.candidates.latest("number")
    if candidate.review is None and task.has_reviewer:
        move(task, State.REVIEWING)
    else:
        _offer(task, candidate)


def record_review(task: Task, approve: bool, findings: list[str]) -> None:
    candidate = task.candidates.latest("number")
    candidate.review = {"approve": approve, "findings": findings}
    candidate.save(update_fields=["review"])
    record(task, "review", number=candidate.number, approve=approve, findings=findings)
    if approve:
        _offer(task, candidate)
    else:
        listed = "\n".join(f"- {finding}" for finding in findings)
        send_back(task, term("The reviewer asked for changes."), listed)


def accept(user: User, task_id: int, number: int, reason: str = "") -> Task:
    reason = clean_text(reason, _("The reason"), required=False)
    with locked_for(user, task_id, second_person.require_accepting) as task:
        candidate = awaited(task, State.AWAITING_ACCEPTANCE, task.candidate, number)
        is_unverified = candidate.comparison_data["status"] == "unverified"
        if is_unverified and not second_person.first_yes(task):
            require_role(user, task.project, Role.MAINTAINER)
            if not reason:
                raise BadInput(_("Say why this unverified change should be accepted."))
        second_person.say_yes(user, task, candidate, reason)
    return task


def request_changes(user: User, task_id: int, number: int, feedback: str) -> Task:
    feedback = clean_text(feedback, _("Feedback"))
    with locked_for(user, task_id, require_steering) as task:
        candidate = awaited(task, State.AWAITING_ACCEPTANCE, task.candidate, number)
        decide(task, candidate, user, approved=False, comment=feedback)
        task.repairs = 0
        tell(task, State.EDITING, f"A person asks for changes before accepting:\n{feedback}")
        move(task, State.EDITING)
    return task


def is_still_accepted(task: Task, candidate: Candidate) -> bool:
    """The policy's yes lasts only as long as that policy does."""
    return bool(candidate.approval and (candidate.approval.user_id or approves_itself(task)))


def ask_again(task: Task, candidate: Candidate) -> None:
    candidate.approval = None
    candidate.save(update_fields=["approval"])
    move(
        task,
        State.AWAITING_ACCEPTANCE,
        gettext_noop("Auto approval has ended, so a person has to decide."),
    )


def send_back(task: Task, reason: str, details: str) -> None:
    tell(task, State.EDITING, f"{reason}\n{details}\n\nMend this, then call finish again.")
    if task.by_hand:
        advice = say("continue-by-agent", "Continuing hands it to the agent.")
        block(task, joined([reason, advice]), resume_at=State.EDITING)
    elif task.repairs < MAX_REPAIRS:
        task.repairs += 1
        move(task, State.EDITING, reason)
    else:
        tried = say("repairs-used", "{count} repairs did not mend it.", count=MAX_REPAIRS)
        block(task, joined([reason, tried]), resume_at=State.EDITING)


def _offer(task: Task, candidate: Candidate) -> None:
    if candidate.approval:
        move(task, State.LANDING)
    elif not approves_itself(task):
        move(task, State.AWAITING_ACCEPTANCE)
    elif reason := _why_a_person_decides(task, candidate):
        move(task, State.AWAITING_ACCEPTANCE, reason)
    else:
        decide(task, candidate, None, approved=True)
        move(task, State.LANDING)


def _why_a_person_decides(task: Task, candidate: Candidate) -> str | None:
    comparison = Comparison.model_validate(candidate.comparison_data)
    before, after = candidate.trees
    if comparison.status != "passed":
        return gettext_noop("Some checks could not run, so a maintainer has to decide.")
    if comparison.changed_tests:
        return gettext_noop("It changes existing tests, so a person has to decide.")
    if any(is_tooling(task, change.path) for change in after.changes_from(before)):
        return gettext_noop("It changes a dependency, build or CI file, so a person has to decide.")
    if changes_editor_code(task):
        return say(
            "changes-editor-code",
            "It changes code that runs in the editor, so a person has to decide.",
        )
    if comparison.regressions:
        return say("has-regressions", "Something seems lost with it, so a person has to decide.")
    if not reaches(standing := least_standing(task, comparison), task.accept):
        return _why_unproven(standing, comparison)
    return None


def _why_unproven(standing: str, comparison: Comparison) -> str:
    if comparison.proven:
        return say("partly-proven", "Not every requirement is proven, so a person has to decide.")
    if standing == "inspected":
        return say("only-inspected", "No playtest shows it by play, so a person has to decide.")
    if comparison.proofs:
        return say(
            "proves-other", "What it mends does not prove the request, so a person has to decide."
        )
    return gettext_noop("No test turned from red to green, so a person has to decide.")


def _is_news_to_implementer(task: Task, candidate: Candidate) -> bool:
    """One that finishes after it has heard of a loss means it, and a person decides."""
    may_repair = not task.by_hand and candidate.review is None and task.repairs < MAX_REPAIRS
    return may_repair and not task.messages.filter(data__contains=SEEMS_LOST).exists()


def _is_as_accepted(candidate: Candidate, approval: Approval, comparison: Comparison) -> bool:
    """A yes that it inherited holds only if the verdict shows nothing worse than the person saw."""
    seen = candidate.task.candidates.get(number=approval.number).comparison
    assert seen, "a candidate is accepted after its verdict"
    known = {(one.code, one.file) for one in seen.regressions}
    nothing_new = all((one.code, one.file) in known for one in comparison.regressions)
    return nothing_new and comparison.status in ("passed", seen.status)
