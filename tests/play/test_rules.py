"""Each rule on a game with its fault, and on the healthy games that look most like it."""

from typing import get_args

import pytest

from core.engines import ENGINES
from core.judge.verifier import Verifier
from core.play.game import Options
from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.playtest import parse
from core.play.rules import RULES
from core.play.runner import play
from core.play.steps import RuleCode
from core.play.watcher import Watcher
from tests.browser_games.support import page
from tests.cast import GAME
from tests.godot.stage import staged
from tests.trees import folder_tree

GODOT = """
const BROKEN = {broken}
var hero := CharacterBody2D.new()
var label := Label.new()
var heading := 0.0
var lives := 2
var clock := 0.0
var state := ""

func _ready():
    process_mode = Node.PROCESS_MODE_ALWAYS
    hero.name = "Hero"
    hero.set_script(load("res://player.gd"))
    add_child(hero)
    hero.set_physics_process(false)
    add_child(label)
    {ready}

func _process(delta):
    if not get_tree().paused and state != "still":
        hero.position.x += heading
        clock -= delta
        {frame}

func _input(event):
    if event is InputEventKey and event.keycode == KEY_RIGHT and {hears}:
        heading = float(event.pressed)
    if event is InputEventKey and event.pressed and event.keycode == KEY_ESCAPE:
        {escape}
    if event is InputEventKey and event.pressed and event.keycode == KEY_A:
        {act}
"""
WALK = "{hold: Right, frames: 20}"
WALKS = ", ".join([WALK] * 7)
PAUSE = "get_tree().paused = not get_tree().paused"
OPTIONS = """button("Options", 50, func():
        $OptionsButton.hide()
        state = "still"
        button("Back", 2000 if BROKEN else 200, get_tree().reload_current_scene))"""
MENU = """if FileAccess.file_exists("user://slot"): button("Continue", 200)
    button("Save", 100, func():
        FileAccess.open("user://slot", FileAccess.WRITE).store_string("1")
        if not BROKEN: button("Continue", 200)
        $SaveButton.hide()
        $PlayButton.show())
    $SaveButton.hide()
    button("Play", 50, func():
        $PlayButton.hide()
        $SaveButton.show())"""
WEDGING = f"{WALK}, {WALK}"
WALLS = """var bird := Sprite2D.new()
    add_child(bird)
    create_tween().tween_property(bird, "position:x", 9000, 900)"""
TRAP = """if hero.position.x > 30 and state != "on": hero.position.x = 31
        if hero.position.x > 30 and clock < -30 and not BROKEN: {healthy}"""
ROUND = """if state != "begun" and not BROKEN: clock = 0
        if clock < -20: label.text = 'Out of time'"""


def godot(code, steps, **parts):
    blank = dict.fromkeys(("ready", "frame", "escape", "act"), "pass") | {"hears": "true"}
    return pytest.param("godot", code, steps, blank | parts, id=f"godot-{code}")


def browser(code, steps, script):
    return pytest.param("web", code, steps, script, id=f"web-{code}")


CASES = [
    godot(
        "soft-lock",
        WALKS,
        frame="""if hero.position.x > 10:
            get_tree().paused = true
            label.text = "" if BROKEN else 'You win'""",
    ),
    godot(
        "soft-lock",
        "press: Escape",
        escape="""get_tree().paused = BROKEN or not get_tree().paused
        label.text = 'Paused' if get_tree().paused else ''""",
    ),
    godot(
        "soft-lock",
        WALKS,
        frame="""if hero.position.x > 10 and state == "":
            state = "still"
            if not BROKEN: get_tree().create_timer(25).timeout.connect(func(): state = "on")""",
    ),
    godot(
        "soft-lock",
        "wait: 5, click: Replay, wait: 5",
        ready="""get_tree().paused = true
    button("Replay", 50, func():
        $ReplayButton.hide()
        get_tree().paused = BROKEN)""",
    ),
    godot(
        "dead-control",
        "wait: 5",
        ready="""var mute := Button.new()
    mute.text = "Mute"
    if not BROKEN: mute.pressed.connect(func(): AudioServer.set_bus_mute(0, true))
    add_child(mute)""",
    ),
    godot(
        "dead-control",
        "press: Escape",
        ready="""button("Resume", 50, func():
        $ResumeButton.hide()
        get_tree().paused = BROKEN)
    $ResumeButton.hide()""",
        escape=f"{PAUSE}; $ResumeButton.visible = get_tree().paused",
    ),
    godot(
        "dead-control",
        "press: Escape",
        ready="""button("Resume", 50, func(): get_tree().paused = false)
    if BROKEN: $ResumeButton.process_mode = Node.PROCESS_MODE_PAUSABLE""",
        escape=PAUSE,
    ),
    godot(
        "dead-control",
        "wait: 5",
        ready="""button("Start", 50)
    var fade := ColorRect.new()
    fade.size = Vector2(400, 400)
    fade.color.a = 0
    add_child(fade)
    if not BROKEN: get_tree().create_timer(3).timeout.connect(fade.hide)""",
    ),
    godot("stuck-player", WEDGING, ready=WALLS, frame=TRAP.format(healthy="state = 'on'")),
    godot("stuck-player", WEDGING, ready=WALLS, frame=TRAP.format(healthy="label.text = 'Caught'")),
    godot("off-screen", "click: Options, wait: 5", ready=OPTIONS),
    godot(
        "out-of-world",
        f"{WALK}, wait: 200",
        ready="""var ground := StaticBody2D.new()
    for body in [ground, hero]:
        body.add_child(CollisionShape2D.new())
        body.get_child(0).shape = RectangleShape2D.new()
    ground.position.y = 20
    add_child(ground)""",
        frame="""hero.velocity.y += 15
        hero.move_and_slide()
        if hero.position.y > 3000 and not BROKEN: hero.position = Vector2.ZERO""",
    ),
    godot("stuck-input", WALK, escape=PAUSE, hears="not (BROKEN and get_tree().paused)"),
    godot(
        "leak",
        "click: Again",
        ready="""button("Again", 50, func():
        var old := Node.new()
        if not BROKEN: old.queue_free())""",
    ),
    godot("not-a-number", "press: A", act="hero.position.x = NAN if BROKEN else 0.0"),
    godot(
        "clipped-text",
        "wait: 5, wait: 5",
        ready="""label.clip_text = true
    label.size.x = 40 if BROKEN else 400
    label.text = 'Einstellungen speichern'""",
    ),
    godot(
        "below-zero",
        "press: A",
        frame="label.text = 'Lives: %d' % lives",
        act="lives -= int(BROKEN or lives > 0)",
    ),
    godot(
        "early-clock",
        "press: A",
        ready="label.text = 'Press A to start'",
        frame=ROUND,
        act="state = 'begun'; label.text = ''",
    ),
    godot("stale-menu", "click: Play, click: Save", ready=MENU),
    browser(
        "soft-lock",
        "press: KeyP",
        """var x = 0, playing = false;
        button.onclick = () => { playing = true; button.hidden = true; };
        onkeydown = (event) => {
          if (event.code === "KeyP" && BROKEN) button.disabled = true;
          if (event.code === "ArrowRight" && playing) x += 1;
        };""",
    ),
    browser(
        "dead-control",
        "click: Start",
        """out.innerHTML = '<a href="https://example.org/"><button>Our site</button></a>'
          + '<button><a href="https://example.org/">Source</a></button>'
          + '<button onclick="0">Mute</button><button onclick="0">Zoom</button>';
        button.onclick = () => {
          button.textContent = "Resume";
          button.onclick = () => { if (!BROKEN) button.hidden = true; };
        };""",
    ),
    browser(
        "dead-control",
        "wait: 5",
        """button.onclick = () => out.append("Go");
        out.innerHTML = '<div id="fade" style="position: fixed; inset: 0"></div>';
        if (!BROKEN) addEventListener("click", () => out.replaceChildren());""",
    ),
    browser(
        "leak",
        "click: Start",
        """var loop;
        function frame() { loop = requestAnimationFrame(frame); }
        button.onclick = () => { if (!BROKEN) cancelAnimationFrame(loop); frame(); };""",
    ),
    browser(
        "not-a-number",
        "click: Start",
        "var best; button.onclick = () => out.append(`Best: ${(BROKEN ? best : 0) + 1}`);",
    ),
]


@pytest.fixture(scope="module")
def verifiers(real_programs):
    with (
        Verifier(ENGINES["godot"], owner="tests", cache=None) as godot,
        Verifier(ENGINES["web"], owner="tests", cache=None) as web,
    ):
        yield {"godot": godot, "web": web}


def game(engine, parts, broken):
    broken = str(broken).lower()
    if engine == "web":
        body = '<button id="button">Start</button><p id="out"></p>'
        return page(f"const BROKEN = {broken};\n{parts}", body)
    return staged(folder_tree(GAME), GODOT.format(broken=broken, **parts))


def watched(session, tree, steps):
    playtest = parse(f"steps: [{steps}, expect: true]", "a.yaml")
    with LiveGame(session, tree, playtest) as live:
        moments = [Moment((), live.opening, live.observe())]
        for step in playtest.steps[:-1]:
            moments.append(Moment((step,), live.perform([step]), live.observe()))
            assert not moments[-1].progress.failure and not live.here.findings
        moments[-1] = moments[-1]._replace(held_up="Hero")
        watcher = Watcher()
        watcher.see(playtest.with_steps(()), moments)
        return watcher.findings(live)


def test_a_game_whose_state_cannot_be_read_is_not_taken_for_locked(verifiers):
    script = """
    const screen = document.querySelector("canvas").getContext("2d");
    button.onclick = () => {
      button.remove();
      const held = new Set();
      let x = 100;
      onkeydown = (event) => held.add(event.code);
      onkeyup = (event) => held.delete(event.code);
      setInterval(() => {
        x += held.has("ArrowRight") - held.has("ArrowLeft");
        screen.clearRect(0, 0, 300, 150);
        screen.fillRect(x, 0, 20, 20);
      }, 1000 / 60);
    };"""
    tree = page(script, '<button id="button">Start</button><canvas></canvas>')
    test = parse("steps: [click: Start, rule_out: soft-lock]", "a.yaml")
    assert verifiers["web"].play(tree, lambda *held: play(*held, test, Options())).message == ""


def test_every_rule_can_be_named_in_a_playtest_and_has_a_case():
    assert set(RULES) == set(get_args(RuleCode)) == {case.values[1] for case in CASES}


@pytest.mark.parametrize(("engine", "code", "steps", "parts"), CASES)
def test_a_faults_replay_is_red_until_it_is_mended(verifiers, engine, code, steps, parts):
    def on_broken(session, tree):
        [finding] = watched(session, tree, steps)
        replay = parse(finding.replay, "replay.yaml")
        assert finding.code == code
        assert play(session, tree, replay, Options()).failure == finding.message
        return replay

    def on_mended(session, tree):
        assert watched(session, tree, steps) == []
        assert play(session, tree, replay, Options()).message == ""

    replay = verifiers[engine].play(game(engine, parts, True), on_broken)
    verifiers[engine].play(game(engine, parts, False), on_mended)
