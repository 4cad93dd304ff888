"""The tool `game`: what a person at the keyboard has, and a way back in time."""

from collections.abc import Iterator
from typing import Annotated, Literal, cast

from pydantic import BeforeValidator, Field

from core.play import pictures
from core.play.game import CannotPlay
from core.play.live import Diverged, LiveGame, Mark, Steps
from core.play.observation import Box, Observation
from core.play.playtest import Playtest, described
from core.play.session import PlaySession
from core.play.steps import Click, Drag, Expect, Hold, Remember, Screenshot, Step, Tap, Wait
from core.tools import account, saving, viewing
from core.tools.base import Answer, Context, GameTool
from core.tools.seat import Seat
from core.tools.steps import playtest_from, with_attached_saves
from workspace.errors import BadInput
from workspace.git.tree import Tree

MAX_PICTURES = 4
SAMPLES = 9
NOT_KEPT = "Below is where it left the game. Your next steps go on from before it."
LONGEST_VALUE = 1500
Shown = Literal[
    "picture", "motion", "signals", "costs", "tree", "texts", "widgets", "things", "values", "log"
]
Degrees = Annotated[float, Field(ge=-360, le=360)]
# Not a tuple, whose schema OpenAI refuses.
Region = Annotated[list[float], Field(min_length=4, max_length=4)]
AsList = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class Game(GameTool):
    """Plays the game live. It waits between calls, and each reply tells what changed. After an edit
    your steps are played again on the new code."""

    name = "game"
    needs_play = True

    steps: str = ""
    """Playtest steps as a YAML list, such as `[click: Start, {hold: jump, frames: 20}]`."""
    look: Annotated[list[str], AsList, Field(max_length=20)] = []
    """Expressions to read after the steps."""
    mark: Annotated[str, Field(max_length=80)] = ""
    """A name for the place reached."""
    back_to: str = ""
    """A mark, or `start`, to go back to first."""
    start: str = ""
    """Begin anew at the end of this playtest or replay: its path, or YAML, which may give a
    `scene`, `seed`, `locale` or `files`."""
    show: Annotated[list[Shown], AsList] = []
    """More to see. `motion` samples `look` and the picture over a last `wait` or `hold`.
    `signals` (the game's own, and those in `look`) and `costs` cover this call's steps."""
    zoom: str | Region | None = None
    """A close-up with a coordinate grid: of a name or text, or [left, top, width, height]."""
    save: bool | str = False
    """True or a name: gives the steps so far as a playtest. End them with an `expect`."""
    view: str = ""
    """Draws a scene or tile set without playing it, framing what changed: PATH, or PATH:NODE."""
    angle: Annotated[list[Degrees], Field(min_length=2, max_length=2)] = [30, 35]
    """Of a 3D view: [around, above]."""

    def answer(self, context: Context) -> Answer:
        if not self.view:
            return self._played(context)
        path, _, node = self.view.removeprefix("res://").partition(":")
        seen = viewing.view(context, path, node, (self.angle[0], self.angle[1]))
        if not self.model_dump(exclude_defaults=True, exclude={"view", "angle"}):
            return seen
        played = self._played(context)
        return Answer(f"{seen.text}\n{played.text}", [*seen.screenshots, *played.screenshots])

    def _played(self, context: Context) -> Answer:
        steps = _written(self.steps, context.tree).steps if self.steps.strip() else ()
        start, tree = None, context.tree
        if self.start:
            start = _written(self.start, context.tree)
            context.memory["attached"] = start.files
        if files := context.memory.get("attached"):
            saves = Playtest(name="Saves", files=files, steps=())
            saves, tree = with_attached_saves(saves, context)
            start = start and start.model_copy(update={"files": saves.files})

        def play(session: PlaySession, shown: Tree) -> Answer:
            try:
                return self._play(Seat(session, shown, context.memory), start, steps, context)
            except (CannotPlay, Diverged) as reason:
                raise BadInput(f"The game cannot be played. {reason}") from reason

        return context.verifier.play(tree, play)

    def _play(self, seat: Seat, start: Playtest | None, steps: Steps, context: Context) -> Answer:
        seat.take(start or (seat.marked(self.back_to) if self.back_to else seat.written))
        live = seat.live
        before = None if live.here.ended else live.observe()
        goes_on = bool(context.memory.get("described")) and not (
            start or self.back_to or seat.notes
        )
        context.memory["described"] = True
        known = {one.cause for one in live.here.findings} if goes_on else set()
        since = live.here.printed_count if goes_on and "log" not in self.show else 0
        reply, began = _Reply(self, seat), live.here
        failed = reply.perform(steps)
        lines = [*seat.notes, *reply.lines]
        errors = [one for one in live.here.findings if one.cause not in known]
        raised = [f"{one.place or one.severity}: {one.message}" for one in errors]
        lines += account.listed("Raised", raised, "log", "log" in self.show)
        printed = live.here.printed[::-1][: live.here.printed_count - since]
        lines += account.listed("Printed, newest first", printed, "log", "log" in self.show)
        if live.here.ended:
            lines.insert(0, f"The game has {live.here.ended}. Go on with back_to.")
        else:
            now = live.observe()
            where = f"Frame {live.here.frames:.0f}, {now.scene}{', paused' * now.paused}."
            lines = [where, *lines, *account.describe(before if goes_on else None, now, self.show)]
            lines += self._read(live, context.verifier.engine.guide.tree_expression)
            lines += self._traced(live, began)
            reply.add_pictures(now, failed)
        if reply.pictures:
            window = f" Clicks count in {before.window[0]} x {before.window[1]}." if before else ""
            lines.append(f"Pictures, in order: {', '.join(reply.pictures)}.{window}")
        if self.mark:
            seat.mark(self.mark)
            lines.append(f"Marks: {', '.join(seat.marks)}.")
        if self.save:
            lines.append(self._saved(seat, failed))
        return Answer("\n".join(lines), list(reply.pictures.values()))

    def _read(self, live: LiveGame, tree_expression: str) -> list[str]:
        wanted = dict(zip(self.look, self.look, strict=True))
        wanted |= {"tree": tree_expression} if "tree" in self.show else {}
        lines = []
        for name, value in zip(wanted, live.evaluate(list(wanted.values())), strict=True):
            longest = account.WHOLE_BUDGET if name == "tree" else LONGEST_VALUE
            text = value.json if name == "tree" and isinstance(value.json, str) else value.text
            cut = f"… ({len(text) - longest} more characters)" * (len(text) > longest)
            lines.append(
                f"{name}: {value.error}" if value.error else f"{name} = {text[:longest]}{cut}"
            )
        return lines

    def _traced(self, live: LiveGame, began: Mark) -> list[str]:
        if not {"signals", "costs"} & set(self.show):
            return []
        if live.here.frames == began.frames:
            return ["`signals` and `costs` need steps in the same call, such as [wait: 60]."]
        tracing = live.trace(len(began.steps), self.look)
        return [
            *(account.signals(tracing) if "signals" in self.show else ()),
            *(
                account.costs(tracing, live.here.frames - began.frames)
                if "costs" in self.show
                else ()
            ),
        ]

    def _saved(self, seat: Seat, failed: Step | None) -> str:
        steps: Steps = seat.written.steps
        red = isinstance(failed, Expect)
        if failed and red:
            steps, said = (*steps, failed), "It is red now, at its last step"
        elif any(isinstance(step, Expect) or step.verb in ("reach", "repeat") for step in steps):
            said = "It passes now"
        else:
            steps, said = (*steps, Expect(expect="true")), "Replace its last step with a real one"
        if seat.live.here.findings and not red:
            red, said = True, "It is red while the game raises an error"
        name = self.save if isinstance(self.save, str) else "Live play"
        playtest = saving.tidied(seat.live, steps, red=red).model_copy(update={"name": name})
        return f"The playtest is not stored. {said}:\n```yaml\n{playtest.as_yaml()}```"


class _Reply:
    """Performs one call's steps, and gathers what has to be said and shown of them."""

    def __init__(self, call: Game, seat: Seat) -> None:
        self._call, self._seat, self._live = call, seat, seat.live
        self.lines: list[str] = []
        self.pictures: dict[str, bytes] = {}

    def perform(self, steps: Steps) -> Step | None:
        """Gives the step that failed, if one did."""
        done, sampled = 0, "motion" in self._call.show
        for batch in _batches(steps, last_alone=sampled):
            first = batch[0]
            if self._live.here.ended:
                return first
            if isinstance(first, Screenshot):
                self._add(first.screenshot, pictures.for_model(self._live.picture()))
                done += 1
                continue
            if sampled and done == len(steps) - 1:
                self._sample(first)
            elif _is_click_on_point(first):
                batch = (saving.by_name(first, self._live.observe()),)
            played = self._seat.play(batch)
            kept = [name for step in batch if isinstance(step, Remember) for name in step.remember]
            self.lines += [
                f"{name} = {played.values[name]}" for name in kept if name in played.values
            ]
            if played.step is not None:
                failed = batch[played.step]
                rest = "" if self._live.here.ended else f" {NOT_KEPT}"
                number = done + played.step + 1
                self.lines.append(
                    f"Step {number} ({described(failed)}) failed: {played.failure}{rest}"
                )
                return failed
            done += len(batch)
        return None

    def add_pictures(self, now: Observation, failed: Step | None) -> None:
        if "picture" in self._call.show or isinstance(failed, Click | Tap | Drag):
            self._add("the screen now", pictures.for_model(self._live.picture()))
        if zoom := self._call.zoom:
            box = _box_of(zoom, now) if isinstance(zoom, str) else cast(Box, tuple(zoom))
            if min(box[2:]) < 1 or max(map(abs, box)) > 4 * max(now.window):
                raise BadInput(f"zoom: give a part of the window, which is {list(now.window)}.")
            self._add("close-up", pictures.close_up(self._live.picture(), box, now.window))

    def _add(self, name: str, picture: bytes) -> None:
        if len(self.pictures) < MAX_PICTURES:
            self.pictures[name] = picture
        else:
            self.lines.append(f'The picture "{name}" was left out: a call gives {MAX_PICTURES}.')

    def _sample(self, step: Step) -> None:
        """Plays it in pieces to look between them, and goes back."""
        if not isinstance(step, Wait | Hold) or not step.longest:
            raise BadInput("For `motion`, the last step has to be a wait, or a hold with frames.")
        live, place = self._live, self._live.mark()
        held = [Hold(hold=step.hold)] if isinstance(step, Hold) else []
        live.perform(held)
        frames, rows, sheet = 0, [], {}
        for sample in range(1, SAMPLES + 1):
            until = step.longest * sample // SAMPLES
            if until > frames and not live.perform([Wait(wait=until - frames)]).ended:
                frames, sheet[f"+{until}"] = until, live.picture()
                rows.append([value.error or value.text for value in live.evaluate(self._call.look)])
        for index, expression in enumerate(self._call.look):
            series = [f"{at}: {row[index]}" for at, row in zip(sheet, rows, strict=True)]
            self.lines += account.listed(f"{expression} by frame", series, "values", True)
        if sheet:
            self._add("motion", pictures.contact_sheet(sheet))
        live.back_to(place)


def _batches(steps: Steps, *, last_alone: bool) -> Iterator[Steps]:
    """A step that has to be looked at first goes by itself."""
    begun = 0
    for at, step in enumerate(steps):
        is_last = at == len(steps) - 1
        if isinstance(step, Screenshot) or _is_click_on_point(step) or (is_last and last_alone):
            yield from filter(None, (steps[begun:at], (step,)))
            begun = at + 1
    yield from filter(None, [steps[begun:]])


def _is_click_on_point(step: Step) -> bool:
    return isinstance(step, Click) and not isinstance(step.click, str)


def _written(text: str, tree: Tree) -> Playtest:
    """Without the expectation that reading adds."""
    playtest = playtest_from(text, tree)
    added = playtest.steps[-1] == Expect(expect="true")
    return playtest.with_steps(playtest.steps[: -1 if added else None])


def _box_of(name: str, seen: Observation) -> Box:
    named = [(one.name, one.label, one.box) for one in seen.widgets]
    named += [(one.name, one.text, one.box) for one in seen.texts]
    named += [(one.name, "", one.box) for one in seen.things]
    for path, text, box in named:
        if box and (name in (path, text) or path.endswith(f"/{name}")):
            left, top, width, height = box
            margin = max(40, width / 4, height / 4)
            return left - margin, top - margin, width + 2 * margin, height + 2 * margin
    raise BadInput(f'zoom: "{name}" is not on the screen. Give [left, top, width, height].')
