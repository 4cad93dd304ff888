"""What a player could do just now, and the moves that are made with keys.

Words such as "start" and "pause" only set the order in which things are first tried.
"""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from core.play import names
from core.play.explore.controls import Controls, Vector, dot, place_of
from core.play.explore.features import screen_of, unnumbered
from core.play.explore.pointer import Pointer
from core.play.explore.policy import Choice, Policy
from core.play.explore.situation import SETTLE, Offer, Parts, Situation
from core.play.explore.staging import Staging
from core.play.live import Steps
from core.play.observation import Thing
from core.play.steps import (
    Hold,
    Move,
    Press,
    Release,
    Restart,
    Wait,
)

HOLDS = (6, 12, 20, 30, 45, 90)
MAX_TARGETS = 3
MAX_HOPS = 10
LINGER = Wait(wait=15 * 60)


class Moves:
    def __init__(
        self,
        now: Situation,
        random: Random,
        policy: Policy,
        controls: Controls,
        lure: Callable[[Thing], float],
        has_saved: Callable[[], bool] | None,
        staging: Staging,
    ) -> None:
        """`lure`: how much a thing is worth walking to. Only a hunt gives `has_saved`."""
        self._now, self._random, self._policy, self._controls = now, random, policy, controls
        self._lure, self._has_saved = lure, has_saved
        self._pointer, self._staging = Pointer(now, random, policy), staging

    def offered(self) -> list[Offer]:
        view = self._now.view
        widgets = [widget for widget in view.widgets if not widget.obstacle]
        offers = self._pointer.offers(widgets)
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
            offers += self._warps()
        return offers + plays

    def ways(self) -> list[str]:
        return [name for name in self._safe_inputs() if abs(self._direction(name)) >= 0.25]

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
            yield Offer(choice, partial(self._pointer.gesture, gesture))
        if view.paused:
            return
        if "move" in view.gestures and self._pointer.marks("body"):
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
        has_time = self._has_saved and self._now.played > 2 * LINGER.wait
        if has_time and view.widgets and not self._now.is_still:
            # With an End Day button in reach, no customer would ever come.
            screen = zlib.crc32(repr(screen_of(view)).encode())
            yield Offer(Choice(f"linger {screen}", 20, 0.2, wears=1), partial(_at_once, (LINGER,)))

    def _warps(self) -> Iterator[Offer]:
        """To the triggers that have been gone to least, those with code that has not run first."""
        if not (player := self._now.player) or player.kind != "body":
            return
        triggers = [
            thing
            for thing in self._now.view.things
            if thing.kind == "trigger" and not thing.name.startswith(f"{player.name}/")
        ]
        kin = Counter(unnumbered(thing.name) for thing in triggers)

        def appeal(thing: Thing) -> float:
            tries = self._policy.tries(f"warp {thing.name}")
            return self._lure(thing) / kin[unnumbered(thing.name)] / (1 + tries) ** 2

        for thing in sorted(triggers, key=appeal, reverse=True)[:MAX_TARGETS]:
            if steps := self._staging.warp(player, thing):
                choice = Choice(f"warp {thing.name}", 10 * appeal(thing), appeal(thing), wears=2)
                yield Offer(choice, partial(self._warp, steps))

    def _warp(self, steps: Steps) -> Parts:
        yield steps
        yield from self._act()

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
            yield (Move(move=self._pointer.somewhere()), *presses) if aims else presses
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
        yield from self._act()

    def _act(self) -> Parts:
        """The player has come to something, and may have to talk, open or strike."""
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

    def _shoot(self) -> Parts:
        """Aims at what is nearest, and keeps at it: few things fall to one hit."""
        actions = [name for name in self._safe_inputs() if abs(self._direction(name)) < 0.3]
        weights = [0.1 + self._policy.gain(name) + 3 * names.attacks(name) for name in actions]
        action = self._random.choices(actions, weights)[0] if actions else "mouse:left"
        for _ in range(self._random.choice((3, 6, MAX_HOPS))):
            if not (marks := self._pointer.marks("body")):
                return
            own = self._now.player and self._now.player.box
            aim = min(marks, key=partial(math.dist, own[:2])) if own else marks[0]
            yield Move(move=aim), Hold(hold=(action,), frames=12), Wait(wait=2)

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


def _in_menu(choice: Choice) -> Choice:
    return Choice(choice.key, choice.untried * 0.4, choice.usual * 0.2, max(choice.wears, 0.3))


def _holding(held: list[str], frames: int) -> Hold:
    return Hold(hold=tuple(dict.fromkeys(held)), frames=frames)
