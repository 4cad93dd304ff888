"""What every engine's live game has to do alike."""

import io
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from PIL import Image

from core.engines import ENGINES
from core.judge.verifier import Verifier
from core.play.batch import play_all
from core.play.game import Options
from core.play.live import LiveGame
from core.play.playtest import Playtest, parse
from core.play.playtests import why
from core.play.runner import play
from core.play.steps import (
    Click,
    Do,
    Expect,
    Fingers,
    Hold,
    Press,
    Release,
    Remember,
    Restart,
    Wait,
)
from tests.play.counter import counter

pytestmark = pytest.mark.usefixtures("real_programs")

SCORE, RAISE, HANG = Press(press="A"), Press(press="X"), Press(press="H")
WALK = Hold(hold="Right", frames=10)


@pytest.fixture(scope="module", params=["godot", "web"])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def game(engine):
    return counter(engine)


@pytest.fixture(scope="module")
def session(engine, game):
    with Verifier(ENGINES[engine], owner="tests", cache=None) as verifier:
        yield verifier.play(game.tree, lambda session, _: session)


@pytest.fixture
def start(session, game):
    with ExitStack() as games:

        def start(storage=None, head=None, **options):
            playtest = Playtest(name="Live", steps=(), **head or {})
            live = LiveGame(session, game.tree, playtest, Options(**options), storage)
            return games.enter_context(live)

        yield start


def state(live, game):
    values = live.evaluate([game.scope + name for name in ("x", "score", "roll")])
    return [value.json for value in values], live.here.frames, live.here.lines, live.storage()


def test_it_waits_between_calls_and_says_what_each_did(start, game):
    live = start()
    assert game.line("score += points") not in live.here.lines
    progress = live.perform([WALK, SCORE])
    assert (progress.done, progress.failure, progress.printed) == (2, "", ["scored"])
    assert game.line("score += points") in progress.reached
    assert (game.script, "add") in progress.functions
    assert game.line("explode") not in live.here.lines
    assert state(live, game)[0][:2] == [10, 1]
    assert state(live, game) == state(live, game)
    assert not live.perform([SCORE]).reached
    assert live.evaluate(["no_such_name"])[0].error


def test_it_tells_what_can_be_seen_and_done(start, game):
    live = start()
    [bonus] = live.observe().widgets
    assert (bonus.label, bonus.obstacle) == ("Bonus", "")
    assert not live.perform([Click(click=bonus.target)]).failure
    seen = live.observe()
    assert "Score: 10" in [text.text for text in seen.texts]
    assert seen.values[game.scope + "score"] == 10
    assert seen.counts["nodes"] > 0
    assert not live.perform([Press(press=name) for name in seen.inputs if "H" not in name]).failure
    assert state(live, game)[0][1] > 10


def test_an_error_has_its_line_and_its_step_and_the_game_goes_on(start, game):
    live = start()
    progress = live.perform([SCORE, RAISE, SCORE])
    [(error, begun)] = progress.findings.items()
    assert ((error.file, error.line), error.severity, begun) == (game.line("explode"), "error", 2)
    assert state(live, game)[0][1] == 2


def test_a_hang_ends_it_and_a_mark_brings_it_back(start, game):
    live = start(impatient=True)
    live.perform([SCORE])
    mark, before = live.mark(), state(live, game)
    progress = live.perform([HANG, SCORE])
    assert progress.ended == "hung" and progress.findings and not progress.unverified
    live.back_to(mark)
    assert state(live, game) == before


def test_a_failed_step_is_no_part_of_the_route(start, game):
    live, cold = start(), start()
    progress = live.perform([SCORE, Click(click="Nothing", within=5), SCORE])
    assert progress.done == 1 and "Nothing" in progress.failure
    live.perform([WALK])
    cold.perform([SCORE, WALK])
    assert live.steps == cold.steps and state(live, game) == state(cold, game)


def test_a_new_start_reads_what_was_saved(start, game):
    live = start()
    live.perform([SCORE, SCORE])
    assert state(start(live.storage()), game)[0][1] == 2
    assert state(start(), game)[0][1] == 0
    mark = live.mark()
    assert live.perform([WALK, Restart(restart=True), SCORE]).done == 3
    assert state(live, game)[0][:2] == [0, 3]
    live.back_to(mark)
    assert state(live, game)[0][:2] == [0, 2]


def test_what_was_remembered_outlasts_a_new_start(start):
    kept = Remember(remember={"best": "2 + 5", "names": '["a\\"b", "é"]'})
    asked = Expect(expect='best == 7 && names[0] == "a\\"b" && names[1] == "é"')
    assert start().perform([kept, Restart(restart=True), asked]).done == 3


def test_a_picture_is_of_this_very_frame(start):
    live = start()
    before = live.picture()
    assert live.picture() == before
    live.perform([SCORE])
    assert live.picture() != before
    assert Image.open(io.BytesIO(before)).size == live.observe().window


def test_a_frame_is_drawn_at_any_size_and_fingers_come_and_go(start, game):
    live, fingers = start(draws=True), [[[5, 5]], [[60, 9], [9, 90]], [None, [90, 90]], []]
    live.perform([step for now in fingers for step in (Fingers(fingers=now), Wait(wait=2))])
    felt = "down 0, move 0, down 1, up 0, move 1, up 1, "
    assert live.evaluate([game.scope + "felt"])[0].json == felt
    frame = live.frame(320, plain=True)
    assert max(Image.open(io.BytesIO(frame.image)).size) == 320
    assert frame.size == live.observe().window


def test_staging_is_told_apart_from_reading(start, game):
    live = start()
    assert not live.perform([Expect(expect=f"{game.scope}score == 0")]).staged
    assert live.perform([Do(do=f"{game.scope}score += 5")]).staged
    assert live.perform([Expect(expect=f"{game.scope}add(1) == null")]).staged
    assert state(live, game)[0][1] == 6


def test_always_is_checked_on_every_frame(start, game):
    live = start(head={"always": f"{game.scope}x != 5", "locale": "de"})
    assert live.evaluate([game.language])[0].json == "de"
    [broken] = live.perform([WALK]).findings
    assert (broken.code, broken.severity) == ("always", "error")


@pytest.mark.parametrize(("rounds", "said"), [(5, ""), (2, "Step 1 (repeat: 2, until: ")])
def test_a_repeat_ends_when_its_condition_holds(session, game, rounds, said):
    loop = f"{{repeat: {rounds}, until: '{game.scope}score == 3', steps: [press: A]}}"
    playtest = parse(f"steps: [{loop}]", "a.yaml")
    played = play(session, game.tree, playtest, Options())
    assert why(playtest, played).startswith(said) and played.passed == (not said)
    assert played.route.steps.count(SCORE) == min(rounds, 3)


MOVES = st.lists(
    st.sampled_from(
        [
            SCORE,
            WALK,
            Wait(wait=7),
            Click(click="Bonus"),
            Hold(hold="Right"),
            Release(release="Right"),
        ]
    ),
    max_size=4,
)


@settings(
    derandomize=True,
    max_examples=8,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(before=MOVES, abandoned=MOVES, after=MOVES)
def test_a_branch_equals_a_cold_replay(start, game, engine, before, abandoned, after):
    with start() as live, start() as cold:
        live.perform(before)
        mark = live.mark()
        live.perform([*abandoned, SCORE])
        live.back_to(mark)
        for step in after:
            live.observe()
            live.perform([step])
        cold.perform([*before, *after])
        assert state(live, game) == state(cold, game)
        assert live.observe() == cold.observe()
        assert live.has_snapshots == (engine == "godot")


def test_playtests_that_share_a_process_give_what_each_gives_alone(session, game):
    score = f"expect: '{game.scope}score == 2'"
    texts = [
        f"steps: [press: A, remember: {{a: '1'}}, press: A, {score}]",
        f"steps: [press: A, remember: {{a: '1'}}, press: X, {score}]",
        f"steps: [press: A, remember: {{a: '1'}}, wait: 5, press: A, {score}]",
        f"steps: [{score}, press: A, {score}]",
        f"steps: [{score}, press: A, press: A, {score}]",
        f"seed: 2\nsteps: [press: A, press: A, {score}]",
    ]
    playtests = [parse(text, "a.yaml") for text in texts]
    together = play_all(session, game.tree, playtests)
    assert [played.passed for played in together] == [True, False, True, False, False, True]
    assert together == [play(session, game.tree, one, Options()) for one in playtests]
