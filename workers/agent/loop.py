"""A role's turn: ask the model, act, record, repeat.

Every step is stored before the next begins, so a turn can start again from any point.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sandbox.errors import BadInput
from services.jobs.models import Queue
from services.jobs.queue import Claim
from services.providers.routes import route_for
from services.providers.transcript import Call, Reply, ToolResult
from services.tasks import landing, scope
from services.tasks.conversations import Conversation
from services.tasks.lifecycle import block, claimed, schedule
from services.tasks.models import Task
from services.tasks.states import ROLE_IN
from workers.agent.roles import ROLES
from workers.agent.streaming import LiveText
from workers.agent.tools.base import Outcome, SandboxTool
from workers.llm import complete
from workers.sandboxes import WarmSandboxes

MOST_REMINDERS = 2


class Turn:
    def __init__(self, claim: Claim, task: Task, sandboxes: WarmSandboxes) -> None:
        self.claim, self.task, self.sandboxes = claim, task, sandboxes
        self.role = ROLES[ROLE_IN[task.state]]
        self.conversation = Conversation(task, self.role.name, self.role.conversation(task))
        self.reminders = 0
        self.over = False

    def run(self) -> None:
        if not self.conversation.entries:
            self._open()
        while not self.over:
            self.claim.cancellation.check()
            calls = self.conversation.unanswered_calls
            needs_sandbox = bool(calls) and self.role.runs_in_sandbox(calls[0])
            if needs_sandbox != (self.claim.job.queue == Queue.VERIFY):
                # The other queue takes the turn over, so no worker sits waiting for this one.
                with self._saving() as task:
                    schedule(task, in_sandbox=needs_sandbox)
                return
            if calls:
                self._answer(calls[0])
            else:
                self._ask_model()

    @contextmanager
    def _saving(self) -> Iterator[Task]:
        with claimed(self.claim) as task:
            task.project = self.task.project  # Keeps its repository open.
            self.task = task
            yield task

    def _open(self) -> None:
        if self.task.approved_plan is None:
            with self._saving() as task:
                task.project.refresh_from_db()
                landing.catch_up(task)
        opening = self.role.opening(self.task)
        with self._saving() as task:
            self.conversation.say(task, opening)

    def _ask_model(self) -> None:
        route = route_for(self.role.name)
        with self._saving() as task:
            if task.steps >= task.step_limit:
                block(task, f"The task has used its {task.step_limit} steps.")
                self.over = True
                return
            self.conversation.deliver_notes(task)
        with LiveText(self.claim, self.role.name) as live:
            reply = complete(
                route,
                self.role.system_prompt(task),
                self.conversation.entries,
                self.role.tool_specs,
                on_delta=live.add,
                cancellation=self.claim.cancellation,
            )
        with self._saving() as task:
            self.conversation.add_reply(task, reply)
            self.claim.note_progress()
            if reply.calls:
                self.reminders = 0
            else:
                self._conclude(task, reply)

    def _conclude(self, task: Task, reply: Reply) -> None:
        """The model stopped calling tools: that is its answer, or it has lost its way."""
        if not reply.cut_short and self.role.conclude(task, reply.text.strip()):
            self.over = True
        elif self.reminders < MOST_REMINDERS:
            self.reminders += 1
            too_long = "Your reply was cut off at the length limit. " if reply.cut_short else ""
            self.conversation.say(task, too_long + self.role.reminder)
        else:
            self.conversation.say(task, self.role.reminder)
            block(task, f"The {self.role.name} did not finish. It said: {reply.text[:1000]}")
            self.over = True

    def _answer(self, call: Call) -> None:
        outcome = self._run_tool(call)
        with self._saving() as task:
            self.conversation.add_result(task, outcome.as_result(call))
            if outcome.effect:
                outcome.effect(task)
            if outcome.ends_turn:
                self.over = True
                for later in self.conversation.unanswered_calls:
                    text = f"Not run: {call.name} ended the turn."
                    skipped = ToolResult(call_id=later.id, name=later.name, text=text, failed=True)
                    self.conversation.add_result(task, skipped)

    def _run_tool(self, call: Call) -> Outcome:
        try:
            tool = self.role.parse(call)
            if isinstance(tool, SandboxTool):
                with self.sandboxes.for_task(self.claim, self.task) as verifier:
                    return tool.run(self.task, verifier)
            return tool.run(self.task)
        except scope.OutOfScope as error:
            reason = str(error)
            return Outcome(
                reason, failed=True, ends_turn=True, effect=lambda task: scope.reject(task, reason)
            )
        except BadInput as error:
            return Outcome(str(error), failed=True)
