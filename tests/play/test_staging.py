"""Which variables a hunt sets, to get past what needs skill."""

from core.play.explore.staging import Staging, statements
from core.play.observation import Observation, Thing

KNIGHT = Thing(name="Knight", position=(0, 0))


def offered(staging, values):
    shortcuts = staging.shortcuts(Observation(values=values), KNIGHT)
    return {choice.key: statements(steps) for choice, steps in shortcuts}


def test_it_sets_health_and_money_and_nothing_that_only_sounds_like_them():
    values = {
        'node("Knight").hp': 10,
        'node("Bat").stats.current_health': 40,
        'node("Bat").stats.max_health': 40,
        'node("Bat").health_regen': 2,
        'node("Dead").health': 0,
        'Save.bag["gold"]': 3,
        "game.mana": 1,
        "game.maxMana": 6,
        "game.score": "none",
    }
    assert offered(Staging(), values) == {
        "weaken the others": {'node("Bat").stats.current_health = 1'},
        "weaken the player": {'node("Knight").hp = 1'},
        "enrich": {'Save.bag["gold"] = 5000', "game.mana = 6"},
    }


def test_it_heals_the_player_to_no_more_than_they_had():
    staging = Staging()
    assert "heal" not in offered(staging, {"player.health": 80})
    assert offered(staging, {"player.health": 20})["heal"] == {"player.health = 80"}
