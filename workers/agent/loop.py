"""A role's turn: ask the model, act, record, repeat.

Every step is stored before the next begins, so a turn can start again from any point.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from services.jobs.models import Queue
from services.jobs.queue import Claim
from services.providers.transcript import Call, Reply, Said, ToolResult
from services.spending.limits import require_allowance
from services.tasks import budgets, rebase
from services.tasks.chat.conversations import Conversation
from services.tasks.events import record
from services.tasks.lifecycle import block, claimed, schedule
from services.tasks.model_choice import route_of
from services.tasks.models import Action, Task
from services.tasks.review import actions, scope
from workers.agent import compaction, guidance, repetition, toolbox
from workers.agent.roles import role_of
from workers.agent.text_stream import LiveText
from workers.agent.tools.base import AnyTool, Outcome, Permission, SandboxTool
from workers.llm import ContextOverflow, complete, has_price
from workers.sandboxes import WarmSandboxes
from workspace.errors import BadInput
from workspace.key_files import keys_in
from workspace.messages import say

MAX_REMINDERS = 2
ROUTE_SECONDS = 1
OVERTAKEN = "Not done: the person wrote meanwhile. Take that into account, then call it again."
INTERRUPTED = "This call was interrupted. It may or may not have taken effect; it was not repeated."


class AgentTurn:
    def __init__(self, claim: Claim, task: Task, sandboxes: WarmSandboxes) -> None:
        self.claim, self.task, self.sandboxes = claim, task, sandboxes
        self.role = role_of(task)
        self.conversation = Conversation(task, self.role.name, self.role.conversation(task))
        self.repetition = repetition.Repetition()
        self.reminders = 0
        self.over = False
        self._ready = False
        """Whether all that has to precede a request has been done since the last entry."""
        self._news = True
        """Whether anyone else may have written to the task since its notes were delivered."""
        self._clock = time.monotonic()
        self._route_until = 0.0

    def run(self) -> None:
        while not self.over:
            self.claim.cancellation.check()
            if rebase.hiding_has_changed(self.task):
                with self._saving() as task:
                    rebase.adopt_hiding(task)
                self.over = True
            elif not self.conversation.entries:
                self._open()
            elif calls := self.conversation.unanswered_calls:
                self._answer(calls[0])
            elif self._is_on(Queue.AGENT):
                self._ask_model()

    @contextmanager
    def _saving(self) -> Iterator[Task]:
        with claimed(self.claim) as task:
            task.project.repository = self.task.project.repository  # Keeps it open.
            self._news |= task.last_event != self.task.last_event
            self.task = task
            started, self._clock = self._clock, time.monotonic()
            task.seconds += self._clock - started
            yield task

    def _is_on(self, queue: Queue) -> bool:
        """If not, that queue takes the turn over, so no worker sits waiting for another."""
        if self.claim.job.queue != queue:
            with self._saving() as task:
                schedule(task, in_sandbox=queue == Queue.VERIFY)
            self.over = True
        return not self.over

    def _open(self) -> None:
        if self.task.approved_plan is None:
            with self._saving() as task:
                rebase.catch_up(task)
        role, task = self.role, self.task
        sections = list(guidance.sections(role.name, task))
        system = toolbox.system_prompt(role, task, [text for _, text in sections])
        specs, context = toolbox.specs_for(role, task), role.context(task)
        parts, pictures = [role.opening(task), context], role.pictures(task)
        if captions := [f"{n}. {caption}" for n, (caption, _) in enumerate(pictures, 1)]:
            parts.append("\n".join(["# Screenshots, in order", *captions]))
        text = "\n\n".join(filter(None, parts))
        opening = Said(text=text, images=[image for _, image in pictures])
        with self._saving() as task:
            if given := ", ".join(name for name, _ in sections if name):
                text = say(
                    "context-given", "The {role} was given {given}.", role=role.title, given=given
                )
                record(task, "notice", text=text)
            if context:
                record(task, "context", role=role.name, text=context)
            self.conversation.open(task, system, specs, opening)
            self._prepare(task)

    def _prepare(self, task: Task) -> None:
        """All that precedes a request. It shares the last entry's transaction where it can."""
        if spent := budgets.exhausted(task):
            self._block(task, spent)
            return
        conversation = self.conversation
        if self._news:
            conversation.deliver_notes(task)
            if due := toolbox.missing_specs(self.role, task, conversation.tools):
                conversation.add_tools(due)
                conversation.rewrite(task, list(map(compaction.portable, conversation.entries)))
        stale = self.repetition.stale_steps(conversation.entries)
        if stale >= repetition.STOP_AT:
            conversation.say(task, repetition.STOPPED)
            message = say(
                "agent-stuck", "The {role} kept repeating the same calls.", role=self.role.title
            )
            self._block(task, message)
            return
        if stale >= repetition.WARN_AT and not self.repetition.warned:
            conversation.say(task, repetition.WARNING)
            text = say(
                "agent-repeating",
                "The {role} is repeating itself, and was told.",
                role=self.role.title,
            )
            record(task, "notice", text=text)
        room = conversation.thread.room or compaction.ROOM
        if compaction.is_crowded(conversation.entries, room):
            self._compact(task, room)
        self._news, self._ready = False, True

    def _compact(self, task: Task, room: int) -> bool:
        entries = self.conversation.entries
        shorter = compaction.compacted(entries, room)
        gained = compaction.size_of(shorter) < 0.9 * compaction.size_of(entries)
        if gained:
            self.conversation.rewrite(task, shorter)
            text = say(
                "context-shortened", "Earlier steps were shortened to fit the model's context."
            )
            record(
                task,
                "notice",
                text=text,
            )
        return gained

    def _block(self, task: Task, reason: str) -> None:
        block(task, reason)
        self.over = True

    def _ask_model(self) -> None:
        if not self._ready:
            with self._saving() as task:
                self._prepare(task)
            return
        self._ready = False
        try:
            reply = self._complete()
        except ContextOverflow:
            thread = self.conversation.thread
            with self._saving() as task:
                thread.room = compaction.size_of(self.conversation.entries) * 3 // 4
                if not self._compact(task, thread.room):
                    raise
                thread.save(update_fields=["room"])
            return
        with self._saving() as task:
            self.conversation.add_reply(task, reply)
            self.claim.note_progress()
            if reply.calls:
                self.reminders = 0
            elif not self._overtaken(task):
                self._conclude(task, reply)

    def _complete(self) -> Reply:
        if time.monotonic() > self._route_until:
            self._route = route_of(self.task, self.role.name)
            self._route_until = time.monotonic() + ROUTE_SECONDS
        require_allowance(self.task.project_id, self._route.model, lambda: has_price(self._route))
        with LiveText(self.claim, self.role.name) as live:
            return complete(
                self._route,
                self.conversation.thread.system,
                self.conversation.entries,
                self.conversation.tools,
                on_delta=live.add,
                cancellation=self.claim.cancellation,
                keys=self._keys,
            )

    @cached_property
    def _keys(self) -> frozenset[str]:
        return keys_in(self.task.base_tree)

    def _overtaken(self, task: Task) -> bool:
        """A turn does not end while there is a message that its role has not heard."""
        return self._news and bool(self.conversation.unheard(task))

    def _conclude(self, task: Task, reply: Reply) -> None:
        """The model stopped calling tools: that is its answer, or it has lost its way."""
        if not reply.cut_short and self.role.conclude(task, reply.text.strip()):
            self.over = True
        elif self.reminders < MAX_REMINDERS:
            self.reminders += 1
            too_long = "Your reply was cut off at the length limit. " if reply.cut_short else ""
            self.conversation.say(task, too_long + self.role.reminder)
        else:
            self.conversation.say(task, self.role.reminder)
            message = say(
                "agent-unfinished",
                "The {role} did not finish. It said: {reply}",
                role=self.role.title,
                reply=reply.text[:1000],
            )
            self._block(task, message)

    def _answer(self, call: Call) -> None:
        action = None
        try:
            tool = toolbox.parse(self.role, self.task, self.conversation.tools, call)
            if permission := tool.permission(self.task):
                action = self._decided(call, permission)
            runs_game = isinstance(tool, SandboxTool) and tool.runs_game(self.task)
            if self.over or not self._is_on(Queue.VERIFY if runs_game else Queue.AGENT):
                return
            if permission and action:
                self._start(action, permission)
            outcome = self._run(tool)
        except scope.OutOfScope as error:
            reason = str(error)
            outcome = Outcome(
                reason, failed=True, ends_turn=True, effect=lambda task: scope.reject(task, reason)
            )
        except BadInput as error:
            outcome = Outcome(str(error), failed=True)
        with self._saving() as task:
            if action:
                actions.mark(action, Action.Status.DONE)
            self._commit(task, call, outcome)

    def _decided(self, call: Call, permission: Permission) -> Action:
        """Ends the turn if a person has to decide first."""
        with self._saving() as task:
            action = actions.action_for(task, call) or actions.propose(
                task, call, permission.summary, policy_allows=permission.policy_allows
            )
        self.over = action.status == Action.Status.ASKED
        return action

    def _start(self, action: Action, permission: Permission) -> None:
        if action.status == Action.Status.REFUSED:
            raise BadInput(f"A person refused this call. {action.feedback}".strip())
        if action.status == Action.Status.STARTED and not permission.repeatable:
            raise BadInput(INTERRUPTED)
        with self._saving():
            actions.mark(action, Action.Status.STARTED)

    def _run(self, tool: AnyTool) -> Outcome:
        if not isinstance(tool, SandboxTool):
            return tool.run(self.task)
        if tool.own_sandbox or not tool.runs_game(self.task):
            sandbox = self.sandboxes.single_use(self.claim, self.task.project)
        else:
            sandbox = self.sandboxes.for_task(self.claim, self.task)
        with sandbox as verifier:
            return tool.run(self.task, verifier)

    def _commit(self, task: Task, call: Call, outcome: Outcome) -> None:
        if outcome.ends_turn and not outcome.failed and self._overtaken(task):
            outcome = Outcome(OVERTAKEN, failed=True)
            self._add_last_result(task, call, outcome, "the person wrote meanwhile")
        elif outcome.ends_turn:
            self._add_last_result(task, call, outcome, f"{call.name} ended the turn")
            self.over = True
        else:
            self.conversation.add_result(task, outcome.as_result(call))
        if outcome.effect:
            outcome.effect(task)
        asks_next = not (self.over or self.conversation.unanswered_calls)
        if asks_next and self.claim.job.queue == Queue.AGENT:
            self._prepare(task)

    def _add_last_result(self, task: Task, call: Call, outcome: Outcome, cause: str) -> None:
        self.conversation.add_result(task, outcome.as_result(call))
        for later in self.conversation.unanswered_calls:
            text = f"Not run: {cause}."
            skipped = ToolResult(call_id=later.id, name=later.name, text=text, failed=True)
            self.conversation.add_result(task, skipped)
