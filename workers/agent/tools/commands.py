"""Running a command that a person has approved."""

import shlex

from pydantic import Field

from core.judge.commands import Ran, run_command
from core.judge.verifier import Verifier
from services.tasks.models import Task
from workers.agent.tools.base import Outcome, Permission, SandboxTool, both_ends
from workers.agent.tools.file_edits import creatable, moved_to
from workspace.errors import BadInput

LONGEST_COMMAND = 20_000
OUTPUT_ENDS = 4000
MAX_NAMED = 20


class Run(SandboxTool):
    """Runs a program on a copy of the project: no shell, no network. A person must approve each
    call, so use it only for what no other tool does. Only changes that the plan allows are kept."""

    own_sandbox = True

    argv: list[str] = Field(min_length=1)
    seconds: int = Field(default=60, ge=1, le=600)

    def permission(self, task: Task) -> Permission:
        command = shlex.join(self.argv)
        if len(command) > LONGEST_COMMAND:
            raise BadInput(f"A command has at most {LONGEST_COMMAND:,} characters.")
        if not command.replace("\n", "").replace("\t", "").isprintable():
            raise BadInput("The command holds a character that cannot be shown. Write it escaped.")
        return Permission(command, task.project.allow_auto_commands, repeatable=True)

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        tree = task.working_tree
        ran = run_command(
            verifier, tree, self.argv, self.seconds, keeps=lambda path: _allowed(task, path)
        )
        output = (ran.result.stdout, ran.result.stderr)
        lines = [self._ending(ran), *(both_ends(text.strip(), OUTPUT_ENDS) for text in output)]
        lines += [_named("Kept", list(ran.kept)), _named("Changed, but not kept", ran.dropped)]
        return moved_to(tree.with_files(ran.kept), "\n".join(filter(None, lines)))

    def _ending(self, ran: Ran) -> str:
        if ran.result.timed_out:
            return f"Stopped after {self.seconds} s."
        if ran.result.ran_out_of:
            return f"It ran out of {ran.result.ran_out_of}."
        return f"Exit status {ran.result.exit_code}."


def _allowed(task: Task, path: str) -> bool:
    try:
        return creatable(task, path) == path
    except BadInput:
        return False


def _named(title: str, names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" * (len(names) > MAX_NAMED)
    return f"{title}: {', '.join(names[:MAX_NAMED])}{more}" if names else ""
