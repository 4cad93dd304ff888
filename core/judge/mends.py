"""Whether an error that is gone was mended, and whether that is what the request asked for."""

import posixpath
import re
from collections.abc import Iterator

from core.judge.code_change import TRIVIAL, CodeChange, Source, is_in_body
from core.judge.replays import replay_of
from core.judge.traces import Route
from core.judge.undone_work import is_skipped
from core.judge.wording import stems
from core.play.game import Line
from core.play.playtest import described
from core.play.steps import Press, is_input
from core.verdict import Finding, Function
from workspace.messages import say

_FAULT = re.compile(
    r"(?i)\b(crash|error|exception|freez|froze|hang|pars|compil|traceback|finding)\w*"
    r"|崩溃|闪退|报错|错误|异常|卡死"
)
_BROKEN = re.compile(r"(?i)\b(broke|work)\w*")
_COMPLAINT = re.compile(
    r"(?i)\b(no|not|nothing|never|cannot|missing|wrong|stays?|stuck|broke\w*|fail\w*|blank|black)\b"
    r"|n['’]t\b|不|没|无法|坏|黑屏"
)
_START = re.compile(
    r"(?i)\b(start|launch|load|boot|build|screen)\w*|\b(runs?|opens?)\W*$|启动|运行|打不开|黑屏"
)
_KEY = re.compile(r"(?i)(?:\b(?:press|hit|hold|tap|push)\w* (?:the )?|按下? ?)[\"'`]?([a-z0-9]+)")
_CATCHES = re.compile(r"\bcatch\b|(\bon|Listener\(.)(error|unhandledrejection)\b")
_IDLE_CATCH = re.compile(
    r"catch\s*(\([^()]*\))?\s*\{(\s|return;?|console\.[^;}]*;?|/[/*][^;}]*+)*+\}"
)
_BRANCH = re.compile(r"[}\s]*(else|elif|case|default|catch)\b")
SHORTEST_QUOTE = 24
LONGEST_CODE = 120


def why_only_silenced(
    error: Finding, change: CodeChange, same_play: set[Line], any_play: set[Line]
) -> str:
    """Empty if the play that raised it still reaches that code, and play goes on past it."""
    line = (error.file or "", error.line or 0)
    if (old := change.old.function_at(line)) is None:
        old = Function(line[0], line[0], 0, len(change.old.tree.text(line[0]).split("\n")))
        new: Function | None = Function(line[0], line[0], 0, 10**6)
    else:
        new = change.function_now(old)
    if new is None:
        return ""  # It has been renamed, or is reported as gone.
    if not any(is_in_body(one, new) for one in same_play):
        return say(
            "error-avoided",
            "The error at {place} is only avoided: the same play no longer runs {function}().",
            place=error.place,
            function=old.name,
        )
    if _is_swallowed(line, new, change) or not _goes_on(line, old, new, change, any_play):
        return say(
            "error-silenced",
            "The error at {place} is only silenced: play no longer goes on past that line.",
            place=error.place,
        )
    return why_skipped(error, change, any_play)


def why_skipped(error: Finding, change: CodeChange, reached: set[Line] | None) -> str:
    """`reached` is None for an error that was found without running its line."""
    if not is_skipped(error, change, reached):
        return ""
    return say(
        "error-skipped",
        "The error at {place} is only skipped: nothing does what `{code}` was there for.",
        place=error.place,
        code=change.old.code((error.file or "", error.line or 0))[:LONGEST_CODE],
    )


def speaks_of_a_fault(request: str) -> bool:
    return bool(_FAULT.search(request))


def is_complaint(request: str) -> bool:
    return speaks_of_a_fault(request) or bool(_COMPLAINT.search(request))


def is_vague(request: str) -> bool:
    """As "Fix the errors" is. It asks for a game that runs without any."""
    return not stems(_BROKEN.sub("", _FAULT.sub("", request))) - stems("doesn")


def complains_of_the_start(request: str, error: Finding, source: Source) -> bool:
    """For an error that comes as the game starts, and that a player meets as something missing."""
    return is_complaint(request) and bool(_START.search(request) or _fits(request, error, source))


def names(request: str, error: Finding, source: Source) -> bool:
    """It quotes the error or its place, or it tells of a fault in words that fit this one."""
    said, name = " ".join(request.split()), posixpath.basename(error.file or "")
    quoted = error.message[:SHORTEST_QUOTE] in said and not re.search(r"\.(gd|js|ts):\d", said)
    if quoted or error.message.rstrip(".") in said or (name and f"{name}:{error.line}" in said):
        return True
    if name and name in said and is_vague(re.sub(rf"\S*{re.escape(name)}", "", said)):
        return True
    return speaks_of_a_fault(request) and _fits(request, error, source)


def as_described(request: str, error: Finding) -> Iterator[Route]:
    """The error's replay, ending in each key that the request blames in place of its own input."""
    if not (error.replay and speaks_of_a_fault(request)):
        return
    playtest = replay_of(error).playtest
    steps = list(playtest.steps)
    for last in [at for at, step in enumerate(steps) if is_input(step)][-1:]:
        for key in list(dict.fromkeys(_KEY.findall(request)))[:2]:
            steps[last] = Press(press=(key.capitalize(),))
            yield Route(playtest.with_steps(steps))


def _fits(request: str, error: Finding, source: Source) -> bool:
    """It has a word of the error's place or names, or of the inputs that raise it."""
    line, name = (error.file or "", error.line or 0), posixpath.basename(error.file or "")
    function = source.function_at(line)
    inputs = filter(is_input, replay_of(error).playtest.steps) if error.replay else ()
    context = [name.partition(".")[0], source.code(line), function.name if function else ""]
    context += re.findall(r"""(?<=["'`])[\w./]+(?=["'`])""", error.message)
    context += [described(step).partition(",")[0].partition(":")[2] for step in inputs]
    shared = stems(_FAULT.sub("", request)) & stems(" ".join(context))
    return bool(shared or (name and name in request))


def _is_swallowed(line: Line, function: Function, change: CodeChange) -> bool:
    """It is still thrown, and caught elsewhere or by a handler that only logs it.

    A browser counts the lines of a block together, so those after a throw seem to have run.
    """
    catches = [one for one in change.added if _CATCHES.search(change.new.code(one))]
    if not (catches and change.line_now(line)):
        return False
    if own := [one for one in catches if is_in_body(one, function)]:
        handler = " ".join(change.new.tree.text(function.file).split("\n")[min(own)[1] - 1 :])
        return bool(_IDLE_CATCH.match(handler[handler.find("catch") :]))
    return True


def _goes_on(
    line: Line, old: Function, new: Function, change: CodeChange, reached: set[Line]
) -> bool:
    added = (one for one in change.added & reached if is_in_body(one, new))
    rewritten = any(not TRIVIAL.fullmatch(change.new.code(one)) for one in added)
    if not (change.line_now(line) or rewritten) and _is_whole_block(line, old, change.old):
        return False
    if not (following := list(_following(line, old, change.old))):
        return True
    kept = set(filter(None, map(change.line_now, following)))
    return bool(kept & reached) if kept else rewritten


def _is_whole_block(line: Line, function: Function, source: Source) -> bool:
    """Whether it is all that a branch does, so that the branch does nothing without it."""
    body = source.body(function)
    before, after = (
        [one for one in body if one < line][-1:],
        [one for one in body if one > line][:1],
    )
    return bool(before) and all(source.indent(one) < source.indent(line) for one in before + after)


def _following(line: Line, function: Function, source: Source) -> Iterator[Line]:
    """The statements that would have run next, in the line's own block and those around it."""
    if re.match(r"(return|throw)\b", source.code(line)):
        return
    depth = source.indent(line)
    for later in source.body(function):
        if later > line and source.indent(later) <= depth:
            depth = source.indent(later)
            declares = re.match(r"(export |async )*(function|class)\b", source.code(later))
            if not (declares or _BRANCH.match(source.code(later))):
                yield later
