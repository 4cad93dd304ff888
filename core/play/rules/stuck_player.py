"""The player is stuck, as in a wall, and nothing sets them free."""

from collections.abc import Iterator, Sequence

from core.play import names
from core.play.live import LiveGame, Steps
from core.play.moment import Moment
from core.play.observation import Observation, Thing
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import RuleOut
from workspace.messages import say

RECENT_STEPS = 40


class StuckPlayer(Rule):
    """A dialogue, a battle, a cutscene and an end screen hold the player too, and are healthy."""

    code = "stuck-player"
    tries = 2

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        last, at = moments[-1].observation, len(moments) - 1
        if last.paused or not (player := lab.thing_named(last, moments[-1].held_up)):
            return
        while at and _stays(player, moments[at - 1].observation):
            at -= 1
        if player.on_screen and not _is_told(moments[max(at - 1, 0)].observation, last):
            yield Suspicion(at, (last.scene, player.position), player.name)

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        route, settled = live.steps, lab.wait(live, 60)
        player = settled and lab.thing_named(settled, test.about)
        if not (settled and player and player.on_screen) or settled.paused:
            return None
        place = live.mark()
        if not _stays_stuck(live, settled, player):
            return None
        if not (free := _last_free(live, route, player)) or _is_told(free, settled):
            return None
        live.back_to(place)
        for _ in range(lab.LONGEST_CUTSCENE // 300):
            later = lab.wait(live, 300)
            if not later or not _stays(player, later) or _is_told(settled, later):
                return None
        if not _stays_stuck(live, settled, player):
            return None
        live.back_to(place)
        said = say("stuck-player", "{name} is stuck, and no input moves it.", name=player.name)
        return Fault(said, file=player.file or None)


def _stays(player: Thing, seen: Observation) -> bool:
    now = lab.thing_named(seen, player.name)
    return bool(now and now.stands_at(player))


def _is_told(before: Observation, now: Observation) -> bool:
    """Whether the game has shown the player why, or something else to do."""
    return lab.screen(before) != lab.screen(now) or bool(lab.words(now) - lab.words(before))


def _stays_stuck(live: LiveGame, settled: Observation, player: Thing) -> bool:
    """Starting the level again is no way out."""
    moves = [
        move for move in lab.offers(settled) if not any(map(names.interrupts, lab.inputs_of(move)))
    ]
    return all(
        seen and _stays(player, seen) and not _is_told(settled, seen)
        for seen in lab.each_tried(live, moves)
    )


def _last_free(live: LiveGame, route: Steps, player: Thing) -> Observation | None:
    """How the game stood when the player was last somewhere else."""
    earlier = reversed(lab.history(live, route, RECENT_STEPS))
    seen = next((one for one in earlier if not _stays(player, one)), None)
    return seen if seen and lab.thing_named(seen, player.name) else None
