"""What only Godot's live game does. What every engine's does is in tests/play."""

from contextlib import ExitStack

import pytest

from core.engines.godot.play.scripts import Scripts
from core.engines.godot.play.starts import other_starts
from core.play.game import Options
from core.play.live import LiveGame
from core.play.playtest import Playtest
from core.play.steps import Click, Do, Expect, Press, Wait
from tests.godot.edits import written
from tests.godot.stage import staged

ME = 'node("Stage")'


@pytest.fixture
def start(verifier, game):
    with ExitStack() as games:

        def start(script, files=None, **options):
            def opened(session, tree):
                return LiveGame(session, tree, Playtest(name="Live", steps=()), Options(**options))

            return games.enter_context(verifier.play(staged(game, script, files), opened))

        yield start


def do(live, call):
    return live.perform([Do(do=f"{ME}.{call}"), Wait(wait=1)])


def value(live, expression):
    return live.evaluate([f"{ME}.{expression}"])[0].json


def test_a_dictionary_keyed_by_freed_nodes_can_be_looked_at(start):
    script = """
    var paths := {}
    func _ready():
        for each in 10:  # Some get the same address.
            var unit := Node.new()
            paths[unit] = 1
            unit.free()
    """
    assert start(script, impatient=True).observe().values.get(f"{ME}.paths.size()") == 10


def test_a_button_whose_middle_is_covered_is_clicked_beside_that(start):
    script = """
    var clicks := 0
    func _ready():
        button("Start", 50, func(): clicks += 1)
        var strip := VBoxContainer.new()
        strip.position.x = 150
        strip.size = Vector2(20, 200)
        add_child(strip)
    """
    live = start(script)
    [button] = live.observe().widgets
    live.perform([Click(click="Start"), Click(click=button.target, within=0)])
    assert (button.obstacle, value(live, "clicks")) == ("", 2)


def test_a_snapshot_outlives_its_branches_and_keeps_what_was_saved(start):
    script = """
    var thread: Thread
    var server := TCPServer.new()
    func save(text):
        for path in ["user://save", "res://save"]:
            FileAccess.open(path, FileAccess.WRITE).store_string(text)
    func saved(): return ["user://save", "res://save"].map(FileAccess.get_file_as_string)
    func crash(): OS.crash("")
    func vanish(): OS.kill(OS.get_process_id())
    func work():
        thread = Thread.new()
        thread.start(func(): pass)
    """
    live = start(script)
    do(live, 'save("early")')
    mark = live.mark()
    for call, ended in (
        ("crash()", "crashed"),
        ("vanish()", "crashed"),
        ("get_tree().quit()", "quit"),
    ):
        do(live, 'save("late")')
        assert live.perform([Do(do=f"{ME}.{call}"), Wait(wait=5)]).ended == ended
        assert live.storage() == {"user://save": b"late"}
        live.back_to(mark)
        assert (value(live, "saved()"), live.replayed_frames) == (["early", "early"], 0)
    for call in ("work()", "server.listen(0)"):
        live.back_to(mark)
        live.replayed_frames = 0
        do(live, call)
        unforkable = live.mark()
        live.perform([Wait(wait=1)])
        live.back_to(unforkable)
        assert live.replayed_frames == 1


def test_each_statement_is_reached_only_when_it_runs(start):
    script = """
    var level := 0:
        set(to): level = to  # yes
        get:
            return level  # yes
    var twice = func(x):
        return x * 2  # yes
    class Inner:
        func unused(): return 1  # no
    func _ready():
        '''Not: a
        statement.'''
        level = twice.call(1)  # yes
        var table = {  # yes
            "a":
                1,
            "b": func():
                return [1,  # yes
                    2],
                "c": 3}
        match level:  # yes
            0, 1: return  # no
            var other when other > 1:
                pass  # yes
        if level \\
                > 5:
            pass  # no
        elif table.b.call(): level += 1  # yes
        else:
            level = 0  # no
        range(2).map(func(x):  # yes
                for y: int in x:  # yes
                    while false: pass  # yes
        )
        @warning_ignore("unused_variable")
        var gone = get_node_or_null("Gone").name  # yes
        print(gone)  # no
    """
    live = start(script)
    lines = dict(enumerate(live.tree.text("stage.gd").splitlines(), 1))
    marked = {word: {n for n in lines if lines[n].endswith(f"# {word}")} for word in ("yes", "no")}
    reached = {line for file, line in live.here.lines if file == "stage.gd"}
    assert {line for line in reached if "#" in lines[line]} == marked["yes"]
    known = Scripts(live.tree).lines["stage.gd"]
    assert marked["no"] <= set(known)
    windows = written(live.tree, {"stage.gd": live.tree.text("stage.gd").replace("\n", "\r\n")})
    assert Scripts(windows).lines["stage.gd"] == known
    [error] = live.here.findings
    assert "Gone" in lines[error.line]


def test_it_sees_what_is_in_the_way_and_runs_none_of_the_games_code(start):
    script = """
    class Stats:
        var health := 3
    var stats := Stats.new()
    var bag := {"gold": 7}
    var speed := Vector2(1, NAN)
    var reads := 0
    var counted: int:
        get: reads += 1; return reads
    var named: int: get = count
    func count(): reads += 1; return reads
    func leave(): get_tree().quit()
    func label(text, at):
        var made := Label.new()
        made.text = text
        made.position = at
        add_child(made)
    func _ready():
        button("Play", 0)
        button("Locked", 40).disabled = true
        button("Under", 80)
        button("Far", 4000)
        button("Bye", 120, leave)
        var sheet := ColorRect.new()
        sheet.position = Vector2(90, 78)
        sheet.size = Vector2(200, 40)
        add_child(sheet)
        label("Whole", Vector2(300, 0))
        label("Half out of the window", Vector2(600, 40))
        label("Nowhere", Vector2(5000, 0))
        var coin := Area2D.new()
        coin.name = "Coin"
        coin.position = Vector2(-50, 20)
        add_child(coin)
        for words in ["\\nBelow a blank line", "Above the window"]:
            var rich := RichTextLabel.new()
            rich.text = words
            rich.fit_content = true
            rich.mouse_filter = Control.MOUSE_FILTER_IGNORE
            rich.size.x = 300
            rich.position.y = -15
            add_child(rich)
    """
    live = start(script)
    seen = live.observe()
    assert {one.label: (one.obstacle, one.quits) for one in seen.widgets} == {
        "Play": ("", False),
        "Locked": ("disabled", False),
        "Under": ("covered", False),
        "Far": ("off-screen", False),
        "Bye": ("", True),
    }
    texts = {text.text: text.clipped for text in seen.texts if "Button" not in text.name}
    assert texts == {
        "Whole": False,
        "Half out of the window": True,
        "Below a blank line": False,
        "Above the window": True,
    }
    assert [one.json for one in live.evaluate(['shows("Half")', 'shows("Nowhere")'])] == [
        True,
        False,
    ]
    [coin] = [thing for thing in seen.things if thing.kind == "trigger"]
    assert (coin.name, coin.position, coin.on_screen) == ("Coin", (-50, 20), False)
    own = {name.removeprefix(f"{ME}."): held for name, held in seen.values.items() if ME in name}
    assert own == {
        "stats.health": 3,
        "bag.size()": 1,
        'bag["gold"]': 7,
        "speed.x": 1,
        "speed.y": None,
        "reads": 0,
    }
    assert live.observe() == seen
    assert "covered" in live.perform([Click(click=seen.widgets[2].target, within=0)]).failure


@pytest.mark.parametrize(
    ("call", "changes"),
    [
        ("total(2)", False),
        ("names().size()", False),
        ("get_child_count()", False),
        ("position.rotated(1.0).move_toward(Vector2.ZERO, 1)", False),
        ("gain()", True),
        ("through_another()", True),
        ("hurt_first()", True),
        ("queue_free()", True),
        ('set("gold", 9)', True),
        ("items.pop_back()", True),
        ("gold + randi_range(0, 1)", True),
    ],
)
def test_an_expression_that_changes_the_game_is_known_by_what_it_calls(game, call, changes):
    script = """
    var gold := 0
    var items := []
    func total(factor):
        var sum := 0
        for item in items: sum += item.price
        factor = maxi(factor, 1)
        return sum * factor if gold >= 0 else 0
    func names():
        var found := []
        for item in items:
            found.append(item.name)
        return found
    func gain(): gold += 1
    func through_another(): return total(1) > 0 and gain()
    func hurt_first():
        var first = items[0]
        first.health = 0
    """
    assert bool(Scripts(staged(game, script)).changing_call(f"{ME}.{call}")) == changes


def test_a_games_own_class_names_do_not_break_the_probe(start):
    names = "Channel Controls Finder Hooks Inputs Key Link Output Runner Screen Sounds Things"
    live = start("\n", {f"{name}.gd": f"class_name {name}\n" for name in names.split()}, watch=True)
    assert not live.perform([Press(press="A"), Expect(expect="Screen.new() != null")]).failure
    assert live.observe().counts and not (live.here.findings or live.opening.unverified)


def test_other_starts_are_its_languages_and_the_scenes_that_code_changes_to(game):
    tables = 'PackedStringArray("res://text.de.translation", "res://fr.po")'
    files = {
        "project.godot": game.text("project.godot")
        + f"[internationalization]\nlocale/translations={tables}\n",
        "fr.po": 'msgid ""\nmsgstr ""\n"Language: fr_CA\\n"\n',
    }
    starts = other_starts(written(game, files))
    assert [one.locale or one.scene for one in starts] == ["de", "fr_CA", "res://level.tscn"]
