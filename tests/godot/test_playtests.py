"""Playtests, in the real engine."""

import io

import pytest
from PIL import Image

from core.engines import ENGINES
from core.engines.godot.play import game as live_game
from core.judge.reports import as_text, junit
from tests.godot.stage import play, playtest, staged
from workspace.errors import BadInput

ME = 'node("Stage")'
CLICKS = """
var clicks = 0
func _ready():
    var go = button("Go", 100, func(): clicks += 1)
    %s
"""
COVER = """var veil = ColorRect.new()
    veil.name = "Veil"
    veil.size = Vector2(640, 360)
    add_child(veil)"""


def test_the_example_that_models_are_shown_passes(verifier, game):
    example = ENGINES["godot"].guide.playtests.split("```")[1].removeprefix("yaml")
    tree = staged(game, "\n", {"playtests/jump.yaml": example, "playtests/saves/level3.cfg": ""})
    verdict = verifier.verify(tree, only=["playtests"])
    assert [(case.name, case.message) for case in verdict.cases] == [("The player jumps", "")]
    assert verdict.status == "passed"


def test_a_player_goes_through_the_menu_and_collects_a_coin(verifier, game):
    played = play(
        verifier,
        staged(game, "\n"),
        "click: Start",
        "expect: scene() == 'res://level.tscn' and node('Player') is Player",
        "hold: move_right",
        """{expect: 'Score.points == 1 and not exists("Coin")', within: 90}""",
        """expect: 'shows("Score: 1")'""",
        head="scene: menu.tscn",
    )
    assert played.why == ""
    assert ("coin.gd", "_on_body_entered") in played.reached


@pytest.mark.parametrize("target", ["GoButton", "go", "[150, 110]"])
def test_a_button_is_clicked_by_name_text_or_place(verifier, game, target):
    played = play(verifier, staged(game, CLICKS % ""), f"click: {target}", f"expect: {ME}.clicks")
    assert played.why == ""


@pytest.mark.parametrize(
    ("obstacle", "said"),
    [
        (COVER, "GoButton is covered by Veil (ColorRect)."),
        ("go.hide()", "GoButton is hidden."),
        ("go.disabled = true", "GoButton is disabled."),
        ("go.position.x = 900", "GoButton is off the screen."),
        ("get_tree().paused = true", "GoButton is paused"),
        ("go.name = 'GoBotton'", 'Did you mean "GoBotton"?'),
        (
            "var ask = AcceptDialog.new(); ask.name = 'Ask'; add_child(ask); ask.popup_centered()",
            "GoButton is covered by the window Ask.",
        ),
    ],
)
def test_a_button_that_a_player_could_not_click_is_not_clicked(verifier, game, obstacle, said):
    played = play(verifier, staged(game, CLICKS % obstacle), "click: GoButton", "expect: true")
    assert played.why.startswith("Step 1 (click: GoButton)")
    assert said in played.why


def test_a_click_waits_for_a_fade_and_reaches_a_dialog(verifier, game):
    script = f"""{COVER}
    await get_tree().create_timer(0.5).timeout
    veil.queue_free()
    await go.pressed
    var ask = AcceptDialog.new()
    ask.confirmed.connect(func(): clicks += 10)
    add_child(ask)
    ask.popup_centered()"""
    tree = staged(game, CLICKS % script)
    assert play(verifier, tree, "click: Go", "click: OK", f"expect: {ME}.clicks == 11").why == ""


def test_every_kind_of_input_arrives_as_from_a_device(verifier, game):
    script = """
    var seen = {}
    var held = 0
    var jumps = [0, 0]
    func _ready():
        var field = LineEdit.new()
        field.name = "Name"
        add_child(field)
        Input.mouse_mode = Input.MOUSE_MODE_CONFINED
    func is_confined(): return Input.get_mouse_mode() == Input.MOUSE_MODE_CONFINED
    func _process(_delta):
        jumps[0] += int(Input.is_action_just_pressed("jump"))
    func _physics_process(_delta):
        jumps[1] += int(Input.is_action_just_pressed("jump"))
        held += int(Input.is_key_pressed(KEY_Q))
    func _input(event):
        seen[event.get_class()] = event
    """
    played = play(
        verifier,
        staged(game, script),
        "press: jump",
        f"expect: {ME}.jumps == [1, 1] and {ME}.seen.has('InputEventKey')",
        "{hold: Q, frames: 7}",
        "wait: 3",
        f"expect: {ME}.held == 7",
        "press: Ctrl+S",
        f"expect: {ME}.seen.InputEventKey.as_text_keycode() == 'Ctrl+S'",
        "press: [Ctrl, ui_undo]",
        "hold: ['pad:a', ArrowLeft]",
        "axis: {left_x: -0.5}",
        "wait: 1",
        "expect: Input.is_joy_button_pressed(0, JOY_BUTTON_A) and Input.is_key_pressed(KEY_LEFT)",
        "expect: Input.get_joy_axis(0, JOY_AXIS_LEFT_X) == -0.5",
        "release: ['pad:a', ArrowLeft]",
        "{drag: [[200, 200], [300, 250]], frames: 5}",
        f"expect: {ME}.seen.InputEventMouseMotion.button_mask == MOUSE_BUTTON_MASK_LEFT",
        f"expect: {ME}.get_global_mouse_position() == Vector2(300, 250)",
        f"expect: {ME}.is_confined()",
        "look: [30, 0]",
        f"expect: {ME}.seen.InputEventMouseMotion.relative == Vector2(30, 0)",
        "{drag: [[200, 200], [220, 200]], touch: true}",
        f"expect: {ME}.seen.InputEventScreenDrag.position == Vector2(220, 200)",
        "tap: [50, 300]",
        f"expect: {ME}.seen.InputEventScreenTouch.position == Vector2(50, 300)",
        "click: Name",
        "type: Zoë 玩家!",
        "expect: node('Name').text == 'Zoë 玩家!'",
    )
    assert played.why == ""


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (
            f"{{expect: '{ME}.lives + 1 > 5 or {ME}.title.contains(\"b\")', within: 5}}",
            f'after 5 frames: {ME}.lives + 1 = 4; {ME}.lives = 3; {ME}.title.contains("b") = false;'
            f' {ME}.title = "a > z".',
        ),
        (f"{{expect: '{ME}.age < 10', during: 30}}", f"turned false after 8 frames: {ME}.age = 10"),
        (
            'expect: node("Stgae") == null',
            'no node "Stgae" in res://stage.tscn. Did you mean "Stage',
        ),
        (f"expect: {ME}.livs != 0", "Invalid access to property or key 'livs'"),
        (f"expect: {ME}.is_visible", "Call it with ()"),
        ("expect: Scroe.points == 0", 'Identifier "Scroe" not declared'),
        ("press: jumpp", 'no input action or key "jumpp". Did you mean "jump"?'),
    ],
)
def test_a_red_step_says_what_it_saw(verifier, game, step, said):
    script = """
    var lives = 3
    var title = "a > z"
    var age = 0
    func _process(_delta):
        age += 1
    """
    played = play(verifier, staged(game, script), step, "expect: true")
    assert said in played.why
    assert played.findings == []


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("get_tree().quit()", "The game quit before the playtest ended."),
        ("OS.crash('now')", "The game crashed."),
        ("while true: pass", "stage.gd:5: The game hung"),
        ("get_parent().get_parent().free()", "stage.gd:5: Attempt to call function 'free'"),
    ],
)
def test_a_game_that_goes_wrong_never_passes_whatever_it_prints(
    verifier, game, monkeypatch, fault, said
):
    monkeypatch.setattr(live_game, "HUNG_SECONDS", 1.5)
    script = f"""
    func _ready():
        print('{{"kind": "finished", "failure": ""}}')
        await get_tree().create_timer(0.1).timeout
        {fault}
    """
    played = play(verifier, staged(game, script), "wait: 30", "expect: true")
    assert not played.passed
    assert said in played.why


def test_seed_and_clock_are_the_same_in_every_run(verifier, game):
    script = """
    var own := RandomNumberGenerator.new()
    var again := RandomNumberGenerator.new()
    var said = "randomize() Time.get_ticks_msec()"
    func _ready():
        randomize()
        again.randomize()
        var until := Time.get_ticks_msec() + 50
        while Time.get_ticks_msec() < until:
            pass
    func sample():
        return str([randi(), own.randi(), again.randi(), Time.get_unix_time_from_system()])
    func clock(): return Time.get_ticks_msec()
    """
    steps = (
        f"remember: {{drawn: '{ME}.sample()', then: '{ME}.clock()'}}",
        "wait: 120",
        f"expect: {ME}.clock() - then == 2000 and len({ME}.said) == 33",
    )
    tree = staged(game, script)
    first, second, other = (play(verifier, tree, *steps, head=f"seed: {n}") for n in (1, 1, 2))
    assert first.why == ""
    assert first.values == second.values != other.values


def test_sounds_end_and_things_leave_the_screen_by_the_games_clock(verifier, game):
    script = """
    var heard = []
    var notifier := VisibleOnScreenNotifier2D.new()
    func _ready():
        var sound := AudioStreamPlayer.new()
        var silence := PackedByteArray()
        silence.resize(44100 * 2)
        sound.stream = AudioStreamWAV.new()
        sound.stream.data = silence
        sound.finished.connect(heard.append.bind("sound"))
        notifier.screen_exited.connect(heard.append.bind("gone"))
        add_child(sound)
        add_child(notifier)
        sound.play()
    func _process(_delta):
        notifier.position.x += 10
    func is_seen(): return notifier.is_on_screen()
    """
    steps = (
        f"{{expect: '{ME}.is_seen() and not {ME}.heard', during: 60}}",
        f"{{expect: '{ME}.heard == [\"gone\"] and not {ME}.is_seen()', within: 5, during: 50}}",
        f'{{expect: \'{ME}.heard == ["gone", "sound"]\', within: 6, during: 10}}',
    )
    assert play(verifier, staged(game, script), *steps).why == ""
    assert play(verifier, staged(game, script), *steps, pictures=True).why == ""


def test_a_game_may_wait_for_a_thread_or_for_a_frame_to_be_drawn(verifier, game):
    script = """
    var thread := Thread.new()
    var done = false
    func _ready():
        await RenderingServer.frame_post_draw
        thread.start(work)
    func work():
        OS.delay_msec(50)
        set_deferred("done", true)
    """
    assert play(verifier, staged(game, script), f"{{expect: '{ME}.done', within: 3}}").why == ""


def test_storage_starts_clean_but_for_the_named_files(verifier, game):
    script = """
    var saved = FileAccess.get_file_as_string("user://slots/a b.txt")
    func _ready():
        DirAccess.make_dir_absolute("user://slots")
        FileAccess.open("user://slots/a b.txt", FileAccess.WRITE).store_string("dirty")
    """
    tree = staged(game, script, {"playtests/saves/three.txt": "3"})
    files = "files: {'user://slots/a b.txt': playtests/saves/three.txt}"
    assert play(verifier, tree, f"expect: {ME}.saved == '3'", head=files).why == ""
    assert play(verifier, tree, f"expect: {ME}.saved == ''").why == ""
    with pytest.raises(BadInput):
        play(verifier, tree, "expect: true", head="files: {'user://../x': stage.gd}")


def test_what_a_game_writes_among_its_own_files_does_not_reach_the_next_run(verifier, game):
    script = """
    var best = FileAccess.get_file_as_string("res://best.txt")
    func _ready():
        FileAccess.open("res://best.txt", FileAccess.WRITE).store_string("9")
    """
    files = {"best.txt": "0", "playtests/best.yaml": playtest(f"expect: {ME}.best == '0'")}
    assert verifier.verify(staged(game, script, files)).status == "passed"


def test_two_results_from_one_playtest_are_reported_as_flaky(verifier, game):
    # Of the two runs, only one can make the folder.
    script = "\nvar first = DirAccess.make_dir_absolute('/tmp/flaky') == OK"
    tree = staged(game, script, {"playtests/luck.yaml": playtest(f"expect: {ME}.first")})
    (case,) = verifier.verify(tree, only=["playtests"]).cases
    assert (case.passed, case.flaky) == (False, True)
    assert "Flaky" in case.message


def test_each_red_playtest_is_explained_in_the_reports(verifier, game):
    files = {
        "playtests/idle.yaml": playtest("wait: 1"),
        "playtests/lost.yaml": playtest("expect: true", head="scene: res://nowhere.tscn"),
        "playtests/red.yaml": playtest("expect: Score.points == 2"),
    }
    verdict = verifier.verify(staged(game, "\n", files), only=["playtests"])
    assert verdict.status == "failed"
    for said in ("has no `expect` step", "nowhere.tscn does not exist", "Score.points = 0"):
        assert said in as_text(verdict)
        assert said in junit(verdict)


def test_rewriting_scripts_keeps_their_lines_and_their_meaning(verifier, game):
    odd = '''\ufeffextends RefCounted\r
const TEXT = """\r
func not_one():\r
"""\r
class Inner:\r
\tstatic func twice(x: int = {"a": 1}["a"]) -> Array[int]: return [x, x]\r
@abstract class Shape:\r
\t@abstract func area() -> float\r
func branch(\r
\tx,  # why: not\r
):  # a comment\r
\t# another\r
\r
\tif x:\r
\t\twhile x > [1].map(func(n): return n)[0]:\r
\t\t\t@warning_ignore("integer_division")\r
\t\t\tx = x / 2\r
\treturn x + len(TEXT.strip_edges()) + Inner.twice()[1]\r
func 失敗():\r
\tmatch 1:\r
\t\t1: return [][len(TEXT)]\r
'''
    tree = staged(game, "\nvar odd = load('res://odd.gd').new()", {"odd.gd": odd})
    played = play(verifier, tree, f"expect: {ME}.odd.branch(8) == 17", f"expect: {ME}.odd.失敗()")
    assert played.step == 1
    assert [error.place for error in played.errors] == ["odd.gd:21"]
    assert {name for _, name in played.reached} == {"branch", "Inner.twice", "失敗"}


def test_pictures_are_really_rendered_even_of_a_red_playtest(verifier, game):
    script = """
    var box := ColorRect.new()
    var drawn
    func _ready():
        add_child(GPUParticles2D.new())
        drawn = randi()
        box.size = Vector2(100, 100)
        box.color = Color.RED
        add_child(box)
    func _input(event):
        if event.is_action_pressed("jump"):
            box.color = Color.BLUE
    """
    tree = staged(game, script)
    steps = (
        f"remember: {{drawn: '{ME}.drawn'}}",
        "screenshot: red",
        "press: jump",
        "expect: false",
    )
    played = play(verifier, tree, *steps, pictures=True)
    shots = {name: Image.open(io.BytesIO(png)) for name, png in played.screenshots.items()}
    assert {name: shot.convert("RGB").getpixel((50, 50)) for name, shot in shots.items()} == {
        "red": (255, 0, 0),
        "end": (0, 0, 255),
    }
    assert shots["red"].size == (640, 360)
    assert Image.open(io.BytesIO(played.clip)).n_frames > 1
    assert played.values == play(verifier, tree, *steps).values


MOVING = """
var speed = -300.0
func _ready():
    for number in 80:
        var speck := Node2D.new()
        speck.name = "Speck%%d" %% number
        add_child(speck)
func _process(delta):
    for speck in get_children():
        randf()
        if Time.get_ticks_msec() > 200:
            speck.set_meta("speed", speck.get_meta("speed", pow(10, randf())))
            speck.position.x += speck.get_meta("speed") * delta
    speed += 900 * delta
    %s
"""


@pytest.mark.parametrize(
    ("motion", "depends"),
    [
        ("position.y += speed * delta", False),
        ("position.x = lerpf(position.x, 500, 6 * delta)", False),
        ("position.x = minf(position.x + 3, 200)", True),
    ],
)
def test_a_speed_that_depends_on_the_frame_rate_is_found(verifier, game, motion, depends):
    tree = staged(game, MOVING % motion, {"playtests/go.yaml": playtest("wait: 30", "expect: 1")})
    verdict = verifier.verify(tree, only=["playtests"], frame_rates=True)
    messages = [finding.message for finding in verdict.findings]
    assert verdict.status == ("failed" if depends else "passed"), messages
    assert all("Stage:position is 90, 180 and 360" in message for message in messages)


@pytest.mark.parametrize("fps", [30, 120])
def test_frames_are_sixtieths_of_a_second_at_the_projects_rate(verifier, game, fps):
    script = """
    var held = 0.0
    var rate
    func _process(delta):
        rate = roundi(1 / delta)
        held += delta * int(Input.is_action_pressed("jump"))
    """
    tree = staged(game, script, {"playproof.yaml": f"fps: {fps}"})
    expected = f"expect: {ME}.rate == {fps} and is_equal_approx({ME}.held, 0.5)"
    assert play(verifier, tree, "{hold: jump, frames: 30}", "wait: 10", expected).why == ""
