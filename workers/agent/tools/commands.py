"""Running a command that a person has approved."""

import shlex

from pydantic import Field

from core.judge.commands import Ran, run_command
from core.judge.verifier import Verifier
from services.providers.transcript import ToolSpec
from services.tasks.models import Task
from workers.agent.tools.base import Outcome, Permission, SandboxTool, both_ends
from workers.agent.tools.file_edits import creatable, moved_to
from workspace import paths
from workspace.errors import BadInput

LONGEST_COMMAND = 20_000
OUTPUT_ENDS = 4000
MAX_NAMED = 20


class Run(SandboxTool):
    """Runs a program on a copy of the project: no shell, no network. A person must approve each
    argv, so use it only for what no other tool does. Only changes that the plan allows are kept."""

    own_sandbox = True

    argv: list[str] = []
    gdscript: str = Field(default="", max_length=LONGEST_COMMAND)
    """In place of argv, and needs no approval: `extends Node`, `func run():`. It may save files."""
    seconds: int = Field(default=60, ge=1, le=600)

    @classmethod
    def fitted(cls, spec: ToolSpec, task: Task) -> ToolSpec:
        if task.project.game_engine.guide.snippet_command(""):
            return spec
        properties = dict(spec.parameters["properties"])
        del properties["gdscript"]
        return spec.model_copy(update={"parameters": spec.parameters | {"properties": properties}})

    def permission(self, task: Task) -> Permission | None:
        if bool(self.argv) == bool(self.gdscript) or not self._command(task):
            raise BadInput("Give either argv or, in a Godot project, gdscript.")
        if "\0" in self.gdscript:
            raise BadInput("The script holds a NUL character. Write it escaped.")
        if self.gdscript:  # It can do no more than the game's own code, which runs unasked.
            return None
        command = shlex.join(self.argv)
        if len(command) > LONGEST_COMMAND:
            raise BadInput(f"A command has at most {LONGEST_COMMAND:,} characters.")
        if not command.replace("\n", "").replace("\t", "").isprintable():
            raise BadInput("The command holds a character that cannot be shown. Write it escaped.")
        return Permission(command, task.project.allow_auto_commands, repeatable=True)

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        tree = task.working_tree
        # Nobody reads a snippet first, so it gets no key file that it could copy into the change.
        given, argv = paths.visible(tree) if self.gdscript else tree, self._command(task)
        ran = run_command(
            verifier, given, argv, self.seconds, keeps=lambda path: _allowed(task, path)
        )
        output = (ran.result.stdout, ran.result.stderr)
        lines = [self._ending(ran), *(both_ends(text.strip(), OUTPUT_ENDS) for text in output)]
        lines += [_named("Kept", list(ran.kept)), _named("Changed, but not kept", ran.dropped)]
        return moved_to(tree.with_files(ran.kept), "\n".join(filter(None, lines)))

    def _command(self, task: Task) -> list[str]:
        return self.argv or task.project.game_engine.guide.snippet_command(self.gdscript)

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
