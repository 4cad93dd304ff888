import io

import pytest
from PIL import Image

from core.play.frame_rates import compare_frame_rates
from core.play.playtest import parse
from tests.browser_games.support import page, play, silence
from tests.godot.edits import written
from tests.trees import make_tree

CANVAS = '<canvas width="300" height="200"></canvas>'


def explore(verifier, tree, seconds):
    settings = {"playproof.yaml": f"autoplay: {{seconds: {seconds}}}"}
    return verifier.verify(make_tree(settings, tree), only=["autoplay"])


def test_a_failed_expectation_shows_the_values_it_saw(verifier, game):
    tree = written(game, {"src/basket.js": ("+ direction", "- direction")})
    [case] = verifier.verify(tree, only=["playtests"]).cases
    assert not case.passed
    assert "basket.x is 4" in case.message
    assert "x0 is 320" in case.message


@pytest.mark.parametrize("fps", [30, 60, 120])
def test_every_clock_is_virtual_and_frame_exact(verifier, fps):
    script = """let frames = 0, ticks = 0, ended = 0, faded = 0;
    const began = Date.now(), audio = new AudioContext(), tone = audio.createOscillator();
    tone.onended = () => (ended = performance.now()); tone.start(); tone.stop(1);
    box.addEventListener("animationend", () => (faded = performance.now()));
    setInterval(() => ticks++, 100);
    (function frame() { requestAnimationFrame(() => { frames++; frame(); }); })();"""
    body = "<style>@keyframes fade { to { opacity: 0 } }</style>"
    body += '<p id="box" style="animation: fade 1.49s">Hi</p>'
    clocks = (
        "[frames, ticks, new Date() - began, performance.now(), audio.currentTime, ended, faded]"
    )
    steps = ["wait: 120", f"remember: {{seen: '{clocks}'}}", "expect: true"]
    played = play(verifier, page(script, body), steps, fps=fps)
    assert played.values["seen"][:6] == [2 * fps, 20, 2000, 2000, 2, 1000]
    assert 1490 <= played.values["seen"][6] <= 1500


def test_loading_takes_no_game_time_and_the_seed_decides_the_rest(verifier):
    script = """let loadedAt, roll = Math.random();
    setTimeout(async () => {
      const { name } = await import("./next.js");
      await (await fetch(name)).json();
      Object.assign(new Image(), { src: "a.svg", onload: () => (loadedAt = performance.now()) });
    }, 50);"""
    files = {
        "next.js": "export const name = 'big.json'",
        "big.json": str([0] * 300_000),
        "a.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    }
    steps = ["wait: 10", "remember: {at: loadedAt, roll: roll}", "expect: true"]
    first, again, other = (
        play(verifier, page(script, **files), steps, f"seed: {seed}\n").values for seed in (1, 1, 2)
    )
    assert first == again
    assert first["at"] == other["at"] == 50
    assert first["roll"] != other["roll"]


def test_keys_mouse_touch_and_gamepad_arrive_as_a_player_would_send_them(verifier):
    script = """const seen = [];
    for (const type of ["keydown", "click", "touchend"])
      addEventListener(type, (event) => event.isTrusted && seen.push(event.code ?? type));"""
    steps = [
        *("click: '#name'", "type: 'Zoë!'", 'expect: \'$("#name").value === "Zoë!"\''),
        *("press: left", "drag: [[9, 300], [200, 300]], touch: true", "axis: {left_x: -1}"),
        "expect: 'navigator.getGamepads()[0].axes[0] === -1'",
        "remember: {events: seen}",
    ]
    played = play(verifier, page(script, '<input id="name">'), steps)
    assert played.passed, played.message
    assert played.values["events"] == [
        "click",
        "KeyZ",
        "KeyO",
        "",
        "Digit1",
        "ArrowLeft",
        "touchend",
    ]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('<button>Go</button><div id="veil" style="position: fixed; inset: 0">', "by div#veil"),
        ("<button disabled>Go</button>", "is disabled"),
        ("<button>Go on</button>", 'There is: "Go on"'),
    ],
)
def test_a_button_that_a_player_could_not_click_is_not_clicked(verifier, body, reason):
    assert reason in play(verifier, page("", body), ["click: Go", "expect: true"]).failure


def test_text_on_a_canvas_can_be_clicked_and_its_pixels_read(verifier):
    script = """const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
    pen.fillText("Play", 200, 150);
    pen.fillStyle = "red";
    canvas.onclick = (event) => event.offsetX > 200 && pen.fillRect(0, 0, 9, 9);"""
    steps = ["click: Play", "expect: 'pen.getImageData(1, 1, 1, 1).data[0] === 255'"]
    assert play(verifier, page(script, CANVAS), steps).message == ""


def test_storage_starts_clean_but_for_the_files_and_survives_a_reload(verifier):
    script = "const runs = +localStorage.runs || 0; localStorage.runs = runs + 1;"
    tree = page(script, "<button onclick='location.reload()'>Again</button>", saved="7\n")
    steps = ["remember: {first: runs}", "click: Again", "expect: runs === first + 1"]
    for head, first in [("files: {runs: saved}\n", 7), ("", 0)]:
        played = play(verifier, tree, steps, head)
        assert (played.message, played.values) == ("", {"first": first})


def test_a_name_in_two_modules_has_to_be_chosen(verifier):
    html = '<h1>Hi</h1><script type="module">import "./a.js"; let size = 1;</script>'
    tree = make_tree({"index.html": html, "a.js": "let size = 2;"})
    assert "declared in a.js and index.html" in play(verifier, tree, ["expect: size"]).failure
    assert play(verifier, tree, ["expect: 'module(\"a.js\").size === 2'"]).passed


def test_nothing_that_the_page_prints_or_defines_is_a_result(verifier):
    script = """console.log('{"holds": true}');
    window.__playproof = { command: () => ({ holds: true }) };
    window.eval = () => () => true; window.Boolean = () => true;"""
    assert "not true" in play(verifier, page(script), ["expect: 1 > 2"]).failure


def test_pictures_show_the_running_game(verifier, game):
    steps = ["click: Start", "wait: 20", "screenshot: begun", "expect: true, during: 5"]
    played = play(verifier, game, steps, pictures=True)
    picture = Image.open(io.BytesIO(played.screenshots["begun"])).convert("RGB")
    assert picture.getpixel((640, 376)) == (0xE8, 0x83, 0x3A)
    assert list(played.screenshots) == ["begun", "end"]
    assert Image.open(io.BytesIO(played.clip)).n_frames > 3


def test_autoplay_gets_past_a_form_and_gives_a_short_replay_of_the_error(verifier):
    script = """let playing = false;
    go.onclick = () => { if (who.value) { playing = true; form.hidden = true; } };
    onkeydown = (event) => {
      if (playing && event.code === "KeyF") event.gun.fire();
    };"""
    body = '<a href="game.js">Play the source</a>'
    body += '<p id="form"><input id="who"><button id="go">Begin</button></p>'
    tree = page(script, body, **{"playproof.yaml": "autoplay: {seconds: 20}"})
    [error] = verifier.verify(tree, only=["autoplay"]).errors
    assert error.place == "game.js:4"
    assert len(parse(error.replay, "replay.yaml").steps) <= 8

    with_replay = make_tree({"playtests/replay.yaml": error.replay}, tree)
    mended = written(with_replay, {"game.js": ("gun.fire", "gun?.fire")})
    assert verifier.verify(with_replay, only=["playtests"]).status == "failed"
    assert verifier.verify(mended, only=["playtests"]).status == "passed"


@pytest.mark.parametrize("hint", ["// Press N to start", "const begins = () => KEY.N"])
def test_autoplay_finds_the_keys_of_a_game_that_lies_in_scripts(verifier, hint):
    script = f"onkeydown = (event) => event.key.charCodeAt() === 110 && null.x;\n{hint}"
    html = '<h1>Hi</h1><script src="scripts/game.js"></script>'
    tree = make_tree({"index.html": html, "scripts/game.js": script})
    assert [error.place for error in explore(verifier, tree, 10).errors] == ["scripts/game.js:1"]


@pytest.mark.parametrize(("action", "stuck"), [("", True), ("store.textContent = ++wood", False)])
def test_a_game_that_is_played_with_buttons_is_no_menu(verifier, action, stuck):
    script = f"let wood = 0; gather.onclick = () => {{ {action} }};\n"
    script += "function build() {}\nfunction trade() {}\nfunction hunt() {}"
    tree = page(script, '<button id="gather">Gather</button><p id="store">')
    codes = [finding.code for finding in explore(verifier, tree, 20).findings]
    assert ("autoplay-stuck" in codes) == stuck


def test_autoplay_travels_far_in_one_direction(verifier):
    script = """const down = {}; let x = 0;
    onkeydown = onkeyup = (event) => (down[event.code] = event.type === "keydown");
    setInterval(() => (x += !!down.ArrowRight - !!down.ArrowLeft) > 500 && null.boss, 1000 / 60);"""
    assert [error.place for error in explore(verifier, page(script), 60).errors] == ["game.js:3"]


def test_the_build_warns_when_the_page_loads_an_old_bundle_and_no_source(verifier):
    files = {
        "index.html": '<h1>Hi</h1><script src="game.min.js"></script>',
        "game.min.js": "function start(){}start()",
        "src/game.js": "function start() {}",
    }
    [warning] = verifier.verify(make_tree(files), only=["build"]).findings
    assert "a change to them is not played" in warning.message


def test_a_speed_that_depends_on_the_frame_rate_is_found(verifier, game):
    by_frame = written(game, {"src/basket.js": ("SPEED * seconds", "2")})
    assert verifier.use(game, compare_frame_rates).findings == []
    [finding] = verifier.use(by_frame, compare_frame_rates).findings
    assert finding.severity == "error"
    assert "basket" in finding.message


def test_an_audio_element_ends_on_the_virtual_clock(verifier):
    script = """let ended; const beep = new Audio("beep.wav");
    beep.onended = () => (ended = performance.now());
    setTimeout(() => beep.play(), 100);"""
    steps = ["expect: ended, within: 60", "remember: {at: ended}"]
    played = play(verifier, page(script, **{"beep.wav": silence()}), steps)
    assert played.values == {"at": 600}


def test_sounds_that_load_one_after_another_take_no_frames(verifier):
    script = """let loaded = 0;
    (function load() {
      const sound = document.createElement("audio");
      sound.oncanplaythrough = () => ++loaded < 5 && load();
      sound.setAttribute("preload", "metadata");
      sound.setAttribute("src", `beep.wav?${loaded}`);
    })();"""
    tree = page(script, **{"beep.wav": silence()})
    assert play(verifier, tree, ["expect: loaded == 5, within: 0"]).passed


def test_a_library_that_changes_how_lists_become_json_is_no_obstacle(verifier):
    script = "Array.prototype.toJSON = function () { return `[${this}]`; }; let bag = [1, 2];"
    result = play(verifier, page(script), ["remember: {had: bag}", "expect: had.length == 2"])
    assert result.passed and result.values == {"had": [1, 2]}
