"""What a player could do just now. A move yields its steps in parts, and looks between them.

Words such as "start" and "pause" only set the order in which things are first tried.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import NamedTuple

from core.play import names
from core.play.explore.board import Board
from core.play.explore.controls import Controls, Vector, dot, place_of
from core.play.explore.features import called, unnumbered
from core.play.explore.policy import Choice, Policy
from core.play.explore.staging import Staging
from core.play.live import Steps
from core.play.observation import Box, Observation, Thing, Widget
from core.play.steps import (
    AXES,
    Axis,
    Click,
    Drag,
    Hold,
    Look,
    Move,
    Press,
    Release,
    Restart,
    Step,
    Tap,
    Type,
    Wait,
)

Parts = Iterator[Steps]
Point = tuple[int, int]
HOLDS = (6, 12, 20, 30, 45, 90)
BROWSING_FRAMES = 300
"""How long to look around the menus before making for the game."""
MAX_TARGETS = 3
MAX_HOPS = 10
MAX_PAID = 12
MAX_CARRIED = 4
MIN_ROW = 4
SETTLE = Wait(wait=10)
_numeric = names.any_of("port|age|number|seed|count|amount|spin")
_address = names.any_of("ip|address|host|server|url")


class Offer(NamedTuple):
    choice: Choice
    play: Callable[[], Parts]


@dataclass
class Situation:
    """The lane keeps it up to date."""

    view: Observation
    player: Thing | None = None
    board: Board = field(default_factory=Board)
    played: float = 0
    """Frames, on all of the lane's routes."""
    stale: float = 0
    """Frames since anything was new."""
    blocked: frozenset[str] = frozenset()
    """The directions that have been held since the player last moved."""
    is_held_up: bool = False
    """As in a dialogue, a battle or a wall."""
    may_stage: bool = False


class Moves:
    def __init__(
        self,
        now: Situation,
        random: Random,
        policy: Policy,
        controls: Controls,
        lure: Callable[[Thing], float],
        has_saved: Callable[[], bool] | None,
    ) -> None:
        """`lure`: how much a thing is worth walking to. Without `has_saved`, it never restarts."""
        self._now, self._random, self._policy, self._controls = now, random, policy, controls
        self._lure, self._has_saved = lure, has_saved
        self._paid: dict[str, deque[Point]] = defaultdict(lambda: deque(maxlen=MAX_PAID))
        """For each gesture, and each kind of thing that is carried: the points where it worked."""
        self._staging = Staging()

    def offered(self) -> list[Offer]:
        view = self._now.view
        widgets = [widget for widget in view.widgets if not widget.obstacle]
        # However many buttons there are, they leave the game's other inputs their share.
        kin = Counter(unnumbered(widget.name) for widget in widgets)
        shares = {one: (len(kin) * kin[unnumbered(one.name)] ** 1.5) ** -0.5 for one in widgets}
        offers = [self._for_widget(one, shares[one]) for one in widgets if not one.quits]
        for one in (widget for widget in widgets if widget.kind == "other"):
            key, share = f"drag {unnumbered(one.name)}", shares[one]
            if self._paid.get(unnumbered(one.name)):
                choice = Choice(key, 10, 8 / kin[unnumbered(one.name)])
            else:
                choice = Choice(key, 10 * share, 1.5 * share, wears=0.5)
            offers.append(Offer(choice, partial(self._carry, one)))
        for row, count in Counter(map(_row_of, widgets)).items():
            if row and count >= MIN_ROW:
                choice = Choice(f"pick {row}", 10, 3, wears=0.2)
                offers.append(Offer(choice, partial(self._pick, row)))
        # A game's jump key is often the one that presses a button.
        quit_focused = any(widget.focused and widget.quits for widget in widgets)
        plays = [
            *([] if quit_focused else self._plays()),
            Offer(Choice("wait", 1, 0.7), self._wait),
        ]
        if widgets and (view.paused or not self._now.player):
            # It looks like a menu, or a game of buttons. Keys have to earn their time there.
            plays = [Offer(_in_menu(choice), play) for choice, play in plays]
        if self._now.may_stage and not view.paused:
            shortcuts = self._staging.shortcuts(view, self._now.player)
            offers += (Offer(choice, partial(_at_once, steps)) for choice, steps in shortcuts)
        return offers + plays

    def ways(self) -> list[str]:
        return [name for name in self._safe_inputs() if abs(self._direction(name)) >= 0.25]

    def _for_widget(self, widget: Widget, share: float) -> Offer:
        key, words = f"click {called(widget)}", f"{widget.name.rpartition('/')[2]} {widget.label}"
        browsing = self._now.played < BROWSING_FRAMES
        if widget.kind == "field":
            choice = Choice(key, 1e5, 0.2 if widget.value else 50, wears=4)
            return Offer(choice, partial(self._fill, widget, words))
        if names.leaves(words):
            choice = Choice(key, 0.3 * share, 0.3 * share, wears=1)
        elif names.starts(words):
            choice = Choice(key, 30 if browsing else 1000, 4, wears=1)
        elif names.goes_back(words):
            choice = Choice(key, 4 * share, 2 * share, wears=0.3)
        else:
            choice = Choice(key, (200 if browsing else 30) * share, 3 * share, wears=0.5)
        return Offer(choice, partial(self._use, widget))

    def _plays(self) -> Iterator[Offer]:
        view, player = self._now.view, self._now.player
        crowd = min(1, 10 / max(1, len(view.inputs)))
        for name in view.inputs:
            if names.interrupts(name):
                # It may throw progress away, so there should be some play before it.
                due = view.paused or self._now.played > 1500
                choice = Choice(name, 8 if due else 0.02, 2 if view.paused else 0.15, wears=0.3)
                yield Offer(choice, partial(self._press, name))
            else:
                confirms = self._now.is_held_up and abs(self._direction(name)) < 0.3
                choice = Choice(name, 10, crowd * (2 if confirms else 1))
                yield Offer(choice, partial(self._hold, name))
        for gesture in view.gestures:
            usual = (1.5 if view.inputs else 4) if gesture in ("click", "tap") else 0.7
            choice = Choice(gesture, 10, usual)
            yield Offer(choice, partial(self._gesture, gesture))
        if view.paused:
            return
        if "move" in view.gestures and self._marks("body"):
            yield Offer(Choice("shoot", 3, 0.6), self._shoot)
        share = 0.15 if self._now.is_held_up else 1
        if ways := self.ways():
            # With buttons and nothing that is seen to move, there is seldom anywhere to go.
            usual = share * (0.8 if player or not view.widgets else 0.3)
            yield Offer(Choice("travel", 3 * share, usual), partial(self._travel, ways))
            if self._policy.pauses:
                yield Offer(Choice("let go", 2, 0.1, wears=1), partial(self._let_go_paused, ways))
        if not player and view.inputs and self._now.board.standing(view):
            yield Offer(Choice("walk", 30, 4), partial(self._now.board.walk, view, self._random))
        for lure, target in self._targets(player) if player and ways else ():
            choice = Choice(f"seek {target.name}", 3 * lure * share, 0.6 * lure * share, wears=2)
            yield Offer(choice, partial(self._seek, target.name))
        if self._has_saved:
            yield Offer(Choice("restart", 0.05, 0.05), partial(self._restart, self._has_saved))

    def _wait(self) -> Parts:
        """Some games are played by waiting, for much longer than a jump takes."""
        longest = min(max(120, int(self._now.stale / 2)), 1200)
        yield (Wait(wait=self._random.choice((20, 40, 60, longest))),)

    def _press(self, name: str) -> Parts:
        yield Press(press=(name,)), SETTLE

    def _hold(self, name: str) -> Parts:
        pick = self._random
        if not self._policy.is_safe(name):
            yield (Hold(hold=(name,), frames=16),)
        elif abs(self._direction(name)) < 0.3 and pick.random() < 0.4 + self._now.is_held_up:
            # As through a dialogue, or in a temper after dying.
            aims = {"move", "click"} & set(self._now.view.gestures) and pick.random() < 0.5
            presses = (Press(press=(name,)), Wait(wait=pick.choice((2, 8)))) * pick.choice((2, 4))
            yield (Move(move=self._somewhere()), *presses) if aims else presses
        else:
            held = [name]
            while len(held) < 3 and pick.random() < 0.35:
                held.append(pick.choice(self._companions(held) or held))
            yield (_holding(held, pick.choice(HOLDS[:3] if self._now.is_held_up else HOLDS)),)

    def _travel(self, ways: list[str]) -> Parts:
        """Short runs cancel each other out. Levels mostly go on to the right or ahead."""
        pick = self._random
        onward = [1 + 2 * max(0, dot(self._direction(name), 1 - 0.4j)) for name in ways]
        [name] = pick.choices(ways, onward)
        hops, blocked = pick.choice((2, 4, 6, MAX_HOPS)), 0
        if not self._now.player and not self._policy.tries("travel"):
            # With no player to be seen, nothing rewards getting further. So it goes far once.
            name, hops = ways[onward.index(max(onward))], 3 * MAX_HOPS
        for _ in range(hops):
            before = self._place()
            yield from self._hop([name], pick.choice((20, 30, 45)), blocked > 0 or before is None)
            blocked = blocked + 1 if before is not None and self._gone(before) < 0.3 else 0
            if blocked > 1 or name not in self._now.view.inputs:
                return

    def _seek(self, name: str) -> Parts:
        blocked = 0
        for _ in range(MAX_HOPS):
            player, here = self._now.player, self._place()
            there = next((place_of(one) for one in self._now.view.things if one.name == name), None)
            if not player or here is None or there is None or blocked > 2 or self._now.is_held_up:
                return
            way, cell = there - here, self._controls.cell_size(player)
            if abs(way) < cell * (1.5 if blocked else 0.3):
                break
            held, frames = self._towards(way), abs(way) / self._controls.speed(player)
            if not (ways := self.ways()):
                return
            if blocked > 1 or not held:
                held, frames = [self._random.choice(ways)], 30
            yield from self._hop(held, int(min(max(frames, 4), 40)), blocked > 0)
            blocked = blocked + 1 if self._gone(here) < 0.1 else 0
        # It is there, and may have to talk, open or strike.
        actions = [name for name in self._safe_inputs() if abs(self._direction(name)) < 0.3]
        for action in self._random.sample(actions, min(3, len(actions))):
            yield Press(press=(action,)), Wait(wait=6)

    def _hop(self, held: list[str], frames: int, must_act: bool) -> Parts:
        """Goes on, perhaps with a jump or a shot, and looks again as soon as it has landed."""
        pick, player = self._random, self._now.player
        others = self._companions(held)
        weights = [
            (0.1 if abs(self._direction(name).real) > 0.3 else 1 + self._policy.gain(name))
            + 12 * self._controls.jumps(player, name)
            for name in others
        ]
        if others and (must_act or (frames > 15 and pick.random() < 0.5)):
            both = [*held, *pick.choices(others, weights)]
            yield _holding(both, min(frames, pick.choice((6, 20, 30)))), _holding(held, 8)
        else:
            yield (_holding(held, frames),)
        for _ in range(4):
            if self._now.player and self._controls.is_airborne(self._now.player):
                yield (_holding(held, 12),) if pick.random() < 0.8 else (Wait(wait=12),)

    def _let_go_paused(self, ways: list[str]) -> Parts:
        held, pause = (self._random.choice(ways),), Press(press=(self._policy.pauses[0],))
        yield Hold(hold=held), SETTLE, pause, SETTLE, Release(release=held), SETTLE, pause, SETTLE

    def _restart(self, has_saved: Callable[[], bool]) -> Parts:
        yield (Restart(restart=True), SETTLE) if has_saved() else (SETTLE,)

    def _use(self, widget: Widget) -> Parts:
        target = widget.target
        if widget.kind == "other" and widget.box:
            target = self._point(widget.box)
        if self._policy.tries(f"click {called(widget)}") and self._random.random() < 0.1:
            yield Tap(tap=target, within=0), SETTLE
        else:
            yield Click(click=target, within=0), SETTLE

    def _pick(self, row: str) -> Parts:
        """Several of a kind in one go, as the cards of a hand or the parts of a recipe."""
        picked: list[object] = []
        for _ in range(self._random.randint(2, MIN_ROW + 1)):
            left = [
                one.target
                for one in self._now.view.widgets
                if _row_of(one) == row and not one.obstacle and one.target not in picked
            ]
            if not left:
                return
            picked.append(target := self._random.choice(left))
            yield Click(click=target, within=0), Wait(wait=2)

    def _carry(self, widget: Widget) -> Parts:
        """A card is dragged, or is picked up with one click and put down with another."""
        pick, kin = self._random, unnumbered(widget.name)
        for _ in range(MAX_CARRIED):
            hand = self._kin(kin)
            start = self._point(widget.box) if widget.box else widget.target
            end = self._known_or(kin, 0.6 if pick.random() < 0.3 else 0, 0.6)
            if pick.random() < 0.6:
                yield Drag(drag=(start, end), frames=16, within=0), SETTLE
            else:
                aiming = Move(move=self._somewhere(0)), Wait(wait=4), Move(move=end), Wait(wait=4)
                yield Click(click=start, within=0), *aiming, Click(click=end), SETTLE
            if not (left := self._kin(kin)) or len(left) != len(hand) - 1:
                return
            # It was taken, and the next in the hand may well be.
            self._paid[kin].append(end)
            if not (left := [one for one in left if not one.obstacle]):
                return
            widget = pick.choice(left)

    def _kin(self, kin: str) -> list[Widget]:
        return [one for one in self._now.view.widgets if unnumbered(one.name) == kin]

    def _shoot(self) -> Parts:
        """Aims at what is nearest, and keeps at it: few things fall to one hit."""
        actions = [name for name in self._safe_inputs() if abs(self._direction(name)) < 0.3]
        weights = [0.1 + self._policy.gain(name) + 3 * names.attacks(name) for name in actions]
        action = self._random.choices(actions, weights)[0] if actions else "mouse:left"
        for _ in range(self._random.choice((3, 6, MAX_HOPS))):
            if not (marks := self._marks("body")):
                return
            own = self._now.player and self._now.player.box
            aim = min(marks, key=partial(math.dist, own[:2])) if own else marks[0]
            yield Move(move=aim), Hold(hold=(action,), frames=12), Wait(wait=2)

    def _fill(self, field: Widget, words: str) -> Parts:
        text = "12" if _numeric(words) else "127.0.0.1" if _address(words) else "Player"
        yield Click(click=field.target, within=0), Type(type=f"{text * (not field.value)}\n")

    def _gesture(self, gesture: str) -> Parts:
        pick, view = self._random, self._now.view
        stage, start = view.stage or (0, 0, *view.window), self._known_or(gesture, 0.3, 0.3)
        if not self._policy.tries(gesture):
            start = int(stage[0] + stage[2] / 2), int(stage[1] + stage[3] / 2)
        step: Step
        match gesture:
            case "click":
                step = Click(click=start, button="right" if pick.random() < 0.15 else "left")
            case "tap":
                step = Tap(tap=start)
            case "move":
                step = Move(move=start)
            case "look":
                step = Look(look=(pick.randint(-200, 200), pick.randint(-60, 60)), frames=10)
            case "axis":
                step = Axis(axis={pick.choice(AXES[:4]): pick.choice((-1, 1))}, frames=20)
            case _:
                step = Drag(drag=(start, self._somewhere()), frames=6, touch=gesture == "swipe")
        yield step, Wait(wait=pick.choice((8, 20)))
        if not self._now.stale:
            self._paid[gesture].append(start)

    def _known_or(self, key: str, on_something: float, on_a_thing: float) -> Point:
        """Where it has worked before, or else somewhere new."""
        pick, paid = self._random, self._paid[key]
        if paid and pick.random() < 0.4:
            return pick.choice(paid)
        marks = self._marks("body", "trigger") if pick.random() < on_a_thing else ()
        return pick.choice(marks) if marks else self._somewhere(on_something)

    def _marks(self, *kinds: str) -> list[Point]:
        """Where the things that have a life of their own are in the window, but for the player."""
        own = f"{self._now.player.name}/" if self._now.player else None
        boxes = (
            thing.box
            for thing in self._now.view.things
            if thing.kind in kinds and not (own and f"{thing.name}/".startswith(own))
        )
        return [(int(x + w / 2), int(y + h / 2)) for x, y, w, h in filter(None, boxes)]

    def _somewhere(self, on_something: float = 0.3) -> Point:
        view = self._now.view
        boxes = [one.box for one in view.widgets if one.box and not one.obstacle]
        boxes += [one.box for one in view.texts if one.box]
        if boxes and self._random.random() < on_something:
            return self._point(self._random.choice(boxes))
        return self._point(view.stage or (0, 0, *view.window))

    def _point(self, box: Box) -> Point:
        left, top, width, height = box
        x, y = (0.05 + 0.9 * self._random.random() for _ in range(2))
        return int(left + x * width), int(top + y * height)

    def _targets(self, player: Thing) -> list[tuple[float, Thing]]:
        """The nearest of those that have seldom been made for."""
        here, cell = place_of(player) or 0, self._controls.cell_size(player)
        # The parts of a door or a person stand in one place, and are one target.
        spots: dict[tuple[int, int], tuple[float, Thing]] = {}
        for thing in self._now.view.things:
            there = place_of(thing) if len(thing.position) == len(player.position) else None
            if there is None or there == here or thing.name.startswith(f"{player.name}/"):
                continue
            spot = round(2 * there.real / cell), round(2 * there.imag / cell)
            if (lure := self._lure(thing)) > spots.get(spot, (0,))[0]:
                spots[spot] = lure, thing

        def effort(target: tuple[float, Thing]) -> float:
            lure, thing = target
            cells = abs((place_of(thing) or 0) - here) / cell
            return (3 + cells) * (1 + self._policy.tries(f"seek {thing.name}")) ** 2 / lure

        return sorted(spots.values(), key=effort)[:MAX_TARGETS]

    def _towards(self, way: Vector) -> list[str]:
        """At most one input for each axis."""
        held = []
        for part in (complex(way.real, 0), complex(0, way.imag)):
            if abs(part) > 0.3 * abs(way):
                fits = {name: dot(self._direction(name), part) / abs(part) for name in self.ways()}
                held += [name for name in fits if fits[name] == max(fits.values()) > 0.2][:1]
        return held

    def _companions(self, held: list[str]) -> list[str]:
        """Those that do not work against these."""
        way = sum(map(self._direction, held))
        others = (name for name in self._safe_inputs() if name not in held)
        return [name for name in others if dot(self._direction(name), way) > -0.06]

    def _safe_inputs(self) -> list[str]:
        inputs = (name for name in self._now.view.inputs if self._policy.is_safe(name))
        return [name for name in inputs if not names.interrupts(name)]

    def _direction(self, name: str) -> Vector:
        return self._controls.direction(self._now.player, name)

    def _place(self) -> Vector | None:
        return place_of(self._now.player) if self._now.player else None

    def _gone(self, before: Vector) -> float:
        """In cells."""
        player, here = self._now.player, self._place()
        return abs(here - before) / self._controls.cell_size(player) if player and here else 0


def _at_once(steps: Steps) -> Parts:
    yield steps


def _row_of(widget: Widget) -> str:
    """What the numbered buttons of one size have in common. Empty for any other."""
    kin = unnumbered(widget.name)
    is_one_of_many = widget.kind == "button" and kin != widget.name and not widget.quits
    return f"{kin} {widget.box[2:]}" if is_one_of_many and widget.box else ""


def _in_menu(choice: Choice) -> Choice:
    return Choice(choice.key, choice.untried * 0.4, choice.usual * 0.2, max(choice.wears, 0.3))


def _holding(held: list[str], frames: int) -> Hold:
    return Hold(hold=tuple(dict.fromkeys(held)), frames=frames)
