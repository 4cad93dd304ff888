"""Comments on lines of a candidate, which go back to the agent as one request for changes."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from services.accounts.models import User
from services.tasks.access import require_steering, task_for
from services.tasks.models import Task
from services.tasks.review import candidates
from services.tasks.review.approvals import awaited, clean_text
from services.tasks.states import State
from workspace.errors import BadInput
from workspace.paths import visible

MAX_COMMENTS = 100
LONGEST_QUOTE = 200


class Comment(BaseModel):
    path: str
    line: int = Field(ge=1)
    side: Literal["before", "after"] = "after"
    text: str


COMMENTS = TypeAdapter(list[Comment])


def request_changes(
    user: User, task_id: int, number: int, feedback: str = "", comments: Sequence[Mapping] = ()
) -> Task:
    text = with_comments(user, task_id, number, feedback, comments)
    return candidates.request_changes(user, task_id, number, text)


def with_comments(
    user: User, task_id: int, number: int, feedback: str, comments: Sequence[Mapping]
) -> str:
    """The feedback, then each comment under the line that it is about."""
    task = task_for(user, task_id)
    require_steering(user, task)
    candidate = awaited(task, State.AWAITING_ACCEPTANCE, task.candidate, number)
    try:
        given = COMMENTS.validate_python(comments)
    except ValidationError:
        raise BadInput(_("Each comment needs a path, a line and a text.")) from None
    if len(given) > MAX_COMMENTS:
        raise BadInput(_("A review can have at most %d comments.") % MAX_COMMENTS)
    # The quoted lines reach a model, so they are taken from what it may see.
    trees = dict(zip(("before", "after"), map(visible, candidate.trees), strict=True))
    given.sort(key=lambda comment: (comment.path, comment.line))

    @lru_cache(maxsize=2)
    def lines_of(side: str, path: str) -> list[str]:
        return trees[side].text(path).removesuffix("\n").split("\n") if path in trees[side] else []

    parts = [feedback.strip(), *(_quoted(one, lines_of(one.side, one.path)) for one in given)]
    return "\n\n".join(filter(None, parts))


def _quoted(comment: Comment, lines: list[str]) -> str:
    text = clean_text(comment.text, _("A comment"))
    place = f"{comment.path}:{comment.line}"
    if comment.line > len(lines):
        raise BadInput(_("This change has no line %s.") % place[:300])
    when = " (before the change)" if comment.side == "before" else ""
    return f"{place}{when}\n> {lines[comment.line - 1].strip()[:LONGEST_QUOTE]}\n{text}"
