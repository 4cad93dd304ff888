"""A `hidden` pattern that matches nothing may be misspelt, and what is sent cannot be unsent."""

from contextlib import suppress

from services.tasks.events import record
from services.tasks.lifecycle import block
from services.tasks.models import Event, Task
from workspace.errors import BadInput
from workspace.messages import joined, say
from workspace.project_file import PathRules


def wait_on_slips_in_hidden(task: Task) -> None:
    """Blocks a new task, until a person has once let one go on with the same patterns."""
    slips = _slips(task)
    for text in slips:
        record(task, "notice", text=text)
    if unheard := [text for text in slips if not _was_let_pass(task, text)]:
        advice = say(
            "hidden-slip-advice",
            "No model has been asked. If it is misspelt, correct it and start a new task. "
            "If there is nothing to hide, continue.",
        )
        block(task, joined([*unheard, advice]))


def _slips(task: Task) -> list[str]:
    tree, patterns = task.base_tree, []
    with suppress(BadInput):  # The task is blocked for that when it starts.
        rules = PathRules.of(tree)
        patterns = rules.hiding_none_of(tree.files) if rules.hidden else []
    return [
        say(
            "hidden-matches-nothing",
            "playproof.yaml: `{pattern}` under `hidden` matches no file of the project.",
            pattern=pattern,
        )
        for pattern in patterns
    ]


def _was_let_pass(task: Task, text: str) -> bool:
    told = Event.objects.filter(task__project=task.project_id, kind="notice", data__text=str(text))
    return told.filter(task__messages__isnull=False).exists()
