"""Which variables a hunt sets, to get past what needs skill."""

import pytest

from core.play.explore.staging import Staging, statements
from core.play.explore.thresholds import Thresholds
from core.play.observation import Observation, Thing

KNIGHT = Thing(name="Knight", position=(0, 0))


def staging_for(code):
    return Staging(Thresholds([code]), lambda thing, target: "")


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
    assert offered(staging_for(""), values) == {
        "weaken the others": {'node("Bat").stats.current_health = 1'},
        "weaken the player": {'node("Knight").hp = 1'},
        "enrich": {'Save.bag["gold"] = 5000', "game.mana = 6"},
    }


def test_it_gives_plenty_of_what_prices_are_paid_in():
    staging = staging_for("Camp.wood -= wall.wood_cost\nCamp.fuel -= delta")
    assert offered(staging, {"Camp.wood": 2, "Camp.fuel": 2}) == {"enrich": {"Camp.wood = 5000"}}


def test_it_heals_the_player_to_no_more_than_they_had():
    staging = staging_for("")
    assert "heal" not in offered(staging, {"player.health": 80})
    assert offered(staging, {"player.health": 20})["heal"] == {"player.health = 80"}


@pytest.mark.parametrize(
    ("code", "brink"),
    [
        ("wave += 1\nif wave >= 10:", 9),
        ("wave += 1\nif wave > 10 and not over:", 10),
        ("this.wave++;\nif (this.wave % 5 === 0) boss();", 4),
        ("const LAST: int = 30\nwave = min(wave + 1, LAST)\nif wave == LAST:", 29),
        ("wave += 1\nif wave >= waves.size():", 7),
        ("wave += 1\nif wave >= 20:\nif wave >= 10:", 9),
        ("wave = 2\nif wave >= 10:", None),
        ("wave -= 1\nif wave >= 10:", None),
        ("wave += 1\nif wave >= 10 * level:", None),
        ("for (wave = 0; wave < 10; wave++) {", None),
    ],
)
def test_a_counter_is_set_just_short_of_what_its_code_waits_for(code, brink):
    found = offered(staging_for(code), {"game.wave": 2, "game.waves.size()": 8})
    assert list(found.values()) == [{f"game.wave = {brink}"}] * bool(brink)


def test_a_counter_that_play_gets_there_by_itself_is_left_alone():
    staging = staging_for("timer += delta\nif timer > 30:")
    for seen in (0, 28.5):
        staging.note(Observation(values={"spawner.timer": seen}))
    assert not offered(staging, {"spawner.timer": 2})
