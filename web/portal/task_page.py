"""What the panels of a task's page ask about it. Each answer is fetched once, if at all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from core.verdict import Check, Verdict
from services.accounts.models import User
from services.create import progress
from services.errors import Forbidden
from services.projects.access import role_of
from services.projects.history import reverted_revisions
from services.projects.models import Role
from services.tasks import budgets
from services.tasks.access import require_steering
from services.tasks.models import Action, Attachment, Brief, Candidate, Kind, Plan, Task
from services.tasks.overview.file_browser import Version, version_for
from services.tasks.requests import require_deleting
from services.tasks.review.footage import Footage, footage_of
from services.tasks.review.requirements import Requirement, standings
from services.tasks.review.second_person import require_accepting
from services.tasks.states import AWAITING, ENDED, PAUSED, WORKING, State
from web.portal.creation_page import CreationPage
from web.portal.diffs import Size, size_of
from web.portal.file_links import FileLinks

BRIEF = _("Brief"), {State.BRIEFING, State.AWAITING_BRIEF}
ANSWER = _("Answer"), {State.ANSWERING}
CHANGE = [
    (_("Plan"), {State.PLANNING, State.AWAITING_PLAN}),
    (_("Edit"), {State.EDITING}),
    (_("Verify"), {State.VERIFYING}),
    (_("Review"), {State.REVIEWING}),
    (_("Accept"), {State.AWAITING_ACCEPTANCE}),
    (_("Apply"), {State.LANDING, State.ACCEPTED, State.AWAITING_MERGE}),
]
STAGES: dict[str, list] = {
    Kind.ASK: [ANSWER],
    Kind.EDIT: [*CHANGE[1:3], *CHANGE[4:]],
    Kind.FIX: CHANGE,
    Kind.CHANGE: [CHANGE[2], *CHANGE[4:]],
}


class Stage(NamedTuple):
    label: str
    status: str
    """`done`, `ahead`, or for the current one `working`, `waiting` or `halted`."""


@dataclass
class TaskPage:
    user: User
    task: Task

    @cached_property
    def brief(self) -> Brief | None:
        return self.task.brief

    @cached_property
    def plan(self) -> Plan | None:
        return self.task.plan

    @cached_property
    def action(self) -> Action | None:
        return self.task.action

    @cached_property
    def candidate(self) -> Candidate | None:
        return self.task.candidate

    @cached_property
    def creation(self) -> CreationPage:
        return CreationPage(self.task)

    @cached_property
    def totals(self) -> budgets.Totals:
        return budgets.totals(self.task)

    @cached_property
    def standings(self) -> list[Requirement]:
        return standings(self.task)

    @property
    def is_partly_proven(self) -> bool:
        return len({one.status == "proven" for one in self.standings}) == 2

    @cached_property
    def footage(self) -> list[Footage]:
        return footage_of(self.candidate) if self.candidate else []

    @cached_property
    def attachments(self) -> list[Attachment]:
        return list(self.task.attachments.order_by("id").only("name", "task"))

    @cached_property
    def exchanges(self) -> list[tuple[str, str]]:
        """Answers and further questions in order, each with its asker. An answer has none."""
        said = []
        if self.task.kind == Kind.ASK:
            for event in self.task.events.filter(kind__in=["message", "reply"]):
                if event.data.get("text") and not event.data.get("calls"):
                    said.append((event.data.get("author", ""), event.data["text"]))
        if self.task.answer and ("", self.task.answer) not in said:
            said.append(("", self.task.answer))
        return said

    @cached_property
    def links(self) -> FileLinks:
        return FileLinks(self.task.project_id, {"task": self.task.id}, lambda: self._version.after)

    @cached_property
    def links_before(self) -> FileLinks:
        query: dict[str, object] = {"task": self.task.id, "side": "before"}
        return FileLinks(self.task.project_id, query, lambda: self._version.before)

    @cached_property
    def size(self) -> Size:
        return size_of(self._version)

    @cached_property
    def _version(self) -> Version:
        return version_for(self.user, self.task.project_id, task=self.task.id)

    @cached_property
    def earlier_candidate(self) -> Candidate | None:
        """The last one that the agent has gone on from."""
        number = self.candidate.number + self.verdict_is_behind if self.candidate else 0
        return self.task.candidates.filter(number=number - 1).first()

    @property
    def project_has_moved(self) -> bool:
        return self.task.project.tree_at(self.task.upstream).id != self.task.base_tree.id

    @property
    def acceptance_has_lapsed(self) -> bool:
        """Whether the last change was accepted, and then came back because the project moved."""
        earlier = self.earlier_candidate
        return bool(
            earlier and earlier.approval_id and earlier.base_commit != self.task.base_commit
        )

    @cached_property
    def verdict_before(self) -> Verdict | None:
        """With the plan's new playtests, which were red on the base but are not among its files."""
        if not (self.candidate and self.candidate.base_verification and self.candidate.comparison):
            return None
        verdict, comparison = self.candidate.base_verification.verdict, self.candidate.comparison
        for name in {case.check for case in comparison.turned_green}:
            red = ", ".join(case.name for case in comparison.turned_green if case.check == name)
            failed = Check(name=name, status="failed", note=red)
            verdict.checks = [
                failed if check.name == name and check.status != "failed" else check
                for check in verdict.checks
            ]
        return verdict

    @cached_property
    def status(self) -> str:
        """Its state, or a truer word for it."""
        task = self.task
        if task.state == State.VERIFYING and self.candidate and self.candidate.verification_id:
            return "filming"
        if task.applied_commit and task.applied_commit in reverted_revisions(task.project):
            return "reverted"
        return task.state

    @cached_property
    def has_changes(self) -> bool:
        return self.task.tree != self.task.base_tree.id

    @property
    def verdict_is_behind(self) -> bool:
        """Whether the agent has edited since the candidate that the verdict is about."""
        return self.candidate is not None and self.candidate.tree != self.task.tree

    @property
    def working(self) -> bool:
        return self.task.state in WORKING

    @property
    def paused(self) -> bool:
        return self.task.state in PAUSED

    @property
    def ended(self) -> bool:
        return self.task.state in ENDED

    @cached_property
    def may_steer(self) -> bool:
        return not self._refusal(require_steering)

    @cached_property
    def may_delete(self) -> bool:
        return not self._refusal(require_deleting)

    @cached_property
    def may_write(self) -> bool:
        return self.may_develop if self.ended else self.may_steer

    @cached_property
    def follow_ups(self) -> list[Task]:
        return list(self.task.follow_ups.only("title", "state", "follows").order_by("id"))

    @cached_property
    def approval_refusal(self) -> str:
        return self._refusal(require_accepting)

    @cached_property
    def may_develop(self) -> bool:
        return (role_of(self.user, self.task.project) or 0) >= Role.DEVELOPER

    @cached_property
    def stages(self) -> list[Stage]:
        stages = STAGES.get(self.task.kind, [BRIEF, *CHANGE])
        state = self.task.state
        if state == State.APPLIED or (state == State.ANSWERED and self.task.kind == Kind.ASK):
            labels = progress.STAGES if self.creation.is_new_game else [one[0] for one in stages]
            return [Stage(str(label), "done") for label in labels]
        if state in WORKING:
            status = "working"
        elif state in AWAITING or state in (State.ACCEPTED, State.AWAITING_MERGE):
            status = "waiting"
        else:
            status, state = "halted", self._halted_at()
        if self.creation.is_new_game:
            done = progress.stages_done(self.task)
            statuses = ["done" if is_done else "ahead" for is_done in done]
            statuses[done.index(False)] = status
            return list(map(Stage, map(str, progress.STAGES), statuses))
        if state == State.AWAITING_ACTION and self.action:
            state = self.action.state
        current = next((at for at, (_label, states) in enumerate(stages) if state in states), 0)
        statuses = ["done"] * current + [status] + ["ahead"] * len(stages)
        return [Stage(stage[0], status) for stage, status in zip(stages, statuses, strict=False)]

    def _halted_at(self) -> str:
        if self.paused:
            return self.task.resume_state
        moves = self.task.events.filter(kind="state").order_by("-number")
        states = (data["state"] for data in moves.values_list("data", flat=True)[:3])
        return next((state for state in states if state not in ENDED | PAUSED), "")

    def _refusal(self, require: Callable[[User, Task], None]) -> str:
        try:
            require(self.user, self.task)
        except Forbidden as refusal:
            return str(refusal)
        return ""
