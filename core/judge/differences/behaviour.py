"""Where the two sides first part on a route, in words."""

from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from core.judge.differences.difference import Difference, difference
from core.judge.differences.pairs import Pair
from core.judge.player import Player
from core.judge.traces import Checkpoint, Route
from core.play.observation import Observation, Thing
from core.play.playtest import described
from core.play.steps import Click, Hold, Press, Step, Tap, is_input
from workspace.messages import joined, say

MAX_ROUTES_TOLD = 3
MAX_FACTS = 3
MAX_BUTTONS = 3
LONGEST_VALUE = 60


class Fact(NamedTuple):
    subject: tuple[str, str]
    """What kind of thing differs, and its name."""
    text: str


class Parting(NamedTuple):
    checkpoint: int
    facts: list[Fact]


def behaviour(
    player: Player, pairs: Sequence[Pair], *, is_about_saves: bool
) -> Iterator[Difference]:
    """Each thing is told of once, on the route that shows it soonest."""
    told: set[tuple[str, str]] = set()
    parted = [(pair, first) for pair in pairs if (first := parting(pair))]
    alike = [pair.route.playtest for pair in pairs if not parting(pair)]
    fresh = [(pair, first) for pair, first in parted if not pair.route.storage]
    soonest = sorted(fresh, key=lambda one: one[0].before.checkpoints[one[1].checkpoint].frames)
    loading = [one for one in parted if one[0].route.storage and one[0].route.playtest in alike]
    for pair, first in [*soonest[:MAX_ROUTES_TOLD], *loading]:
        if told.issuperset(fact.subject for fact in first.facts):
            continue
        if not (sure := parting(pair, unsteady(player, pair))):
            continue
        facts = [fact for fact in _outermost(sure.facts) if fact.subject not in told]
        told.update(fact.subject for fact in sure.facts)
        if facts:
            yield _difference(pair, sure.checkpoint, facts, is_about_saves)


def parting(pair: Pair, ignored: Collection[tuple[str, str]] = ()) -> Parting | None:
    """The first difference that a player could see, or else the first in the game's variables.

    A limb that swings otherwise comes sooner than a shorter jump, and says less.
    """
    for facts_in in (_facts_but_poses, _seen_facts, _value_facts):
        for at, (old, new) in enumerate(pair.checkpoints):
            if facts := [fact for fact in facts_in(old, new) if fact.subject not in ignored]:
                return Parting(at, facts)
    return None


def unsteady(player: Player, pair: Pair) -> set[tuple[str, str]]:
    """What differs between two runs of the base, such as a clock."""
    again = player.trace(pair.base, pair.route, take=1)
    return {
        fact.subject
        for sides in zip(pair.before.checkpoints, again.checkpoints, strict=False)
        for fact in (*_seen_facts(*sides), *_value_facts(*sides))
    }


def in_words(route: Route, checkpoint: int, facts: list[Fact]) -> str:
    told = joined((fact.text for fact in _outermost(facts)[:MAX_FACTS]), "; ")
    return say("plays-differently", "{when}, {facts}.", when=moment(route, checkpoint), facts=told)


def moment(route: Route, checkpoint: int) -> str:
    """Such as "Holding Right (after Start)": the last input, and the buttons that led there."""
    inputs = [step for step in route.up_to(checkpoint).steps if is_input(step)]
    last = _last_input(inputs, checkpoint)
    pressed = [
        one.click if isinstance(one, Click) else one.tap
        for one in inputs[:-1]
        if isinstance(one, Click | Tap)
    ]
    buttons = list(dict.fromkeys(one.rpartition("/")[2] for one in pressed if isinstance(one, str)))
    if not buttons:
        return last
    way = ", ".join(["…"] * (len(buttons) > MAX_BUTTONS) + buttons[-MAX_BUTTONS:])
    return say("after-buttons", "{when} (after {buttons})", when=last, buttons=way)


def _last_input(inputs: Sequence[Step], checkpoint: int) -> str:
    match inputs[-1:]:
        case [Hold(hold=names)]:
            return say("while-holding", "Holding {inputs}", inputs=" + ".join(names))
        case [Press(press=names)]:
            return say("after-pressing", "After pressing {inputs}", inputs=" + ".join(names))
        case [Click(click=target) | Tap(tap=target)]:
            return say("after-clicking", "After clicking {target}", target=target)
        case [step]:
            return say("after-step", "After `{step}`", step=described(step))
    return say("with-no-input", "With no input") if checkpoint else say("at-start", "At the start")


def _outermost(facts: list[Fact]) -> list[Fact]:
    """The parts of a thing move, come and go with it."""
    wholes = {(kind, f"{name}/") for (kind, name), _ in facts if kind in ("position", "thing")}
    return [
        fact
        for fact in facts
        if not any(
            fact.subject[0] == kind and fact.subject[1].startswith(at) for kind, at in wholes
        )
    ]


def _difference(pair: Pair, checkpoint: int, facts: list[Fact], is_about_saves: bool) -> Difference:
    text = in_words(pair.route, checkpoint, facts)
    if pair.route.storage:
        loads = say("save-loads-differently", "A save that the base wrote loads differently.")
        return difference("behaviour", loads + " " + text, regression=not is_about_saves)
    return difference("behaviour", text, replay=pair.route.up_to(checkpoint))


def _seen_facts(old: Checkpoint, new: Checkpoint) -> Iterator[Fact]:
    if new.failure and not old.failure:
        text = say("step-now-fails", "play can no longer go on: {why}", why=new.failure.rstrip("."))
        yield Fact(("failure", ""), text)
    elif old.seen and new.seen and old.frames == new.frames:
        yield from _screen_facts(old.seen, new.seen)
    elif old.seen and new.seen and not (old.failure or new.failure):
        text = say(
            "takes-other-time",
            "it has taken {now} frames, and took {before}",
            now=round(new.frames),
            before=round(old.frames),
        )
        yield Fact(("frames", ""), text)


def _facts_but_poses(old: Checkpoint, new: Checkpoint) -> Iterator[Fact]:
    things = old.seen.things if old.seen else ()
    bodies = tuple(f"{thing.name}/" for thing in things if thing.kind == "body")
    limbs = {("position", one.name) for one in things if one.name.startswith(bodies)}
    return (fact for fact in _seen_facts(old, new) if fact.subject not in limbs)


def _screen_facts(old: Observation, new: Observation) -> Iterator[Fact]:
    if old.scene != new.scene:
        text = say(
            "other-scene", "the scene is {now}, and was {before}", now=new.scene, before=old.scene
        )
        yield Fact(("scene", ""), text)
        return
    if old.paused != new.paused:
        paused = say("now-paused", "the game is paused, and was not")
        running = say("now-unpaused", "the game is not paused, and was")
        yield Fact(("paused", ""), paused if new.paused else running)
    things = {thing.name: thing for thing in new.things}
    for thing in sorted(old.things, key=lambda thing: (not thing.file, len(thing.name))):
        if thing.name in things and (moved := _moved(thing, things[thing.name])):
            yield Fact(("position", thing.name), moved)
    before, now = _texts(old), _texts(new)
    gone = {before[name] for name in before.keys() - now.keys()}
    rehoused = gone & {now[name] for name in now.keys() - before.keys()}
    for name in dict.fromkeys([*before, *now]):
        was, shown = before.get(name), now.get(name)
        if was != shown and not {was, shown} <= {None, *rehoused}:
            yield Fact(("text", name), _other_text(was, shown))
    if old.omitted or new.omitted:
        return
    names = {thing.name for thing in old.things}
    for name in sorted(names - things.keys()):
        yield Fact(("thing", name), say("thing-missing", "{name} is not there, and was", name=name))
    for name in sorted(things.keys() - names):
        yield Fact(("thing", name), say("thing-added", "{name} is there, and was not", name=name))


def _value_facts(old: Checkpoint, new: Checkpoint) -> Iterator[Fact]:
    if not (old.seen and new.seen and old.frames == new.frames):
        return
    for name, before in old.seen.values.items():
        if _shown(now := new.seen.values.get(name, before)) != _shown(before):
            text = say(
                "other-value",
                "{name} is {now}, and was {before}",
                name=name,
                now=_shown(now),
                before=_shown(before),
            )
            yield Fact(("value", name), text)


def _moved(old: Thing, new: Thing) -> str:
    tolerance = 0.5 if len(old.position) == 2 else 0.01
    axes = [
        (axis, before, now)
        for axis, before, now in zip("xyz", old.position, new.position, strict=False)
        if (before != now if before is None or now is None else abs(before - now) > tolerance)
    ]
    if not axes:
        return ""
    return say(
        "other-position",
        "{name} ends at {now}, and ended at {before}",
        name=new.name,
        now=", ".join(f"{axis} = {_shown(now)}" for axis, _, now in axes),
        before=", ".join(_shown(before) for _, before, _ in axes),
    )


def _texts(seen: Observation) -> dict[str, str]:
    """By what holds them. Those drawn on one canvas count as one."""
    texts: dict[str, list[str]] = {}
    for text in seen.texts:
        texts.setdefault(text.name, []).append(text.text)
    return {name: " ".join(parts) for name, parts in texts.items()}


def _other_text(before: str | None, now: str | None) -> str:
    if now is None:
        return say("text-missing", "{before} is not shown, and was", before=_shown(before))
    if before is None:
        return say("text-added", "{now} is shown, and was not", now=_shown(now))
    # Long texts are shown from a little before where they differ.
    alike = takewhile(lambda letters: letters[0] == letters[1], zip(before, now, strict=False))
    start = max(0, len(list(alike)) - LONGEST_VALUE // 2)
    return say(
        "other-text",
        "the screen says {now}, and said {before}",
        now=_shown("…" * bool(start) + now[start:]),
        before=_shown("…" * bool(start) + before[start:]),
    )


def _shown(value: bool | float | str | None) -> str:
    if isinstance(value, str):
        return f'"{value[:LONGEST_VALUE]}"'.replace("\n", " ")
    if value is None or isinstance(value, bool):
        return "NaN" if value is None else str(value).lower()
    return f"{round(value, 2) + 0:.10g}"
