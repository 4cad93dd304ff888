"""Faults that raise no error when the game runs, found by reading it."""

import pytest

from core.engines import ENGINES
from core.engines.godot.lint import questions
from core.index.store import index_of
from tests.godot.scenery import project, scene, wire

NODES = ("Main:Node2D; script = @main.gd", "Sheet:Control; script = @sheet.gd", "Sheet/Go:Button")
SHEET = "extends Control\nsignal resume_wanted\nfunc _on_go():\n\tresume_wanted.emit()\n"
MAIN = "extends Node2D\nfunc carry_on():\n\tpass\n"
GO = wire("pressed", "Sheet/Go", "Sheet", "_on_go")
DEAD_BUTTON = {"main.tscn": scene(*NODES, GO), "sheet.gd": SHEET, "main.gd": MAIN}
UNWIRED_HUD = {
    "bus.gd": "extends Node\nsignal gems_changed(total)\n",
    "gem.gd": 'extends Node\nfunc _ready():\n\tBus.emit_signal("gems_changed", 1)\n',
    "hud.gd": "extends Label\nfunc _on_bus_gems_changed(total):\n\tpass\n",
}


def linted(files):
    findings = ENGINES["godot"].lint(project(files)).findings
    return [f"{one.severity} {one.place} {one.code}" for one in findings]


def also(line):
    return {"other.gd": f"extends Node\nfunc _ready():\n\t{line}\n"}


def test_a_signal_that_nobody_hears_is_reported_beside_a_handler_that_nothing_calls():
    assert linted(DEAD_BUTTON) == ["warning sheet.gd:2 unheard-signal"]
    assert linted(UNWIRED_HUD) == ["warning bus.gd:2 unheard-signal"]
    loosely_named = {"hud.gd": "func _on_gems_changed_or_lost(total):\n\tpass\n"}
    assert linted(UNWIRED_HUD | loosely_named) == ["warning bus.gd:2 unheard-signal"]
    assert "carry_on in main.gd" in ENGINES["godot"].lint(project(DEAD_BUTTON)).findings[0].message


@pytest.mark.parametrize(
    "change",
    [
        {"main.tscn": scene(*NODES, GO, wire("resume_wanted", "Sheet", ".", "carry_on"))},
        {"main.tscn": scene(*NODES)},
        {"main.gd": MAIN.replace("carry_on()", "carry_on(speed)")},
        {"main.gd": MAIN.replace("carry_on", "_ready")},
        {"sheet.gd": SHEET + "\thide()\n"},
        {"Game.cs": ""},
        also("await sheet.resume_wanted"),
        also("sheet.resume_wanted.connect(print)"),
        also('listen("resume_wanted")'),
        also("game.carry_on()"),
        also('get_tree().call_group("all", "carry_on")'),
        also('connect(one, Callable(self, "_on_%s" % one))'),
    ],
)
def test_either_alone_is_healthy(change):
    assert linted(DEAD_BUTTON | change) == []


def test_a_signal_that_is_never_emitted_is_passed_over():
    assert linted(UNWIRED_HUD | {"gem.gd": "extends Node\n"}) == []


MEMBERS = "const RATE = 3\nvar slow := 2.5\n@export var tuned = 2\nvar whole := 0\nvar pace = 0.0"


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        ("pace += int(3 * dt)", "error"),
        ("pace -= floori(dt * RATE / 2.0)", "error"),
        ("whole += RATE * dt", "error"),
        ("pace = pace + int(dt)", "warning"),
        ("pace += int(40 * dt)", "warning"),
        ("pace += int(slow * dt)", "warning"),
        ("grow(1, dt)\nfunc grow(by, time): pace += int(time * 2)", "error"),
        ("pace += 3 * dt", None),
        ("pace += int(1000 * dt)", None),
        ("pace = int(1 / dt)", None),
        ("pace = int(pace + 3 * dt)", None),
        ("pace += int(tuned * dt)", None),
        ("slow = 900; pace += int(slow * dt)", None),
        ("dt *= 1000; pace += int(dt)", None),
        ("pass\nfunc score(dt): pace += int(dt)", None),
    ],
)
def test_a_fraction_of_delta_that_is_cut_to_a_whole_number(line, severity):
    found = linted({"a.gd": f"extends Node\n{MEMBERS}\nfunc _process(dt: float):\n\t{line}\n"})
    place = 8 + line.count("\n")
    assert found == ([f"{severity} a.gd:{place} truncated-delta"] if severity else [])


def test_a_method_of_godot_3_is_named_unless_the_project_has_its_own():
    files = {"a.gd": "extends Node\n# a.empty()\nfunc f(a):\n\ta.raise()\n"}
    assert linted(files) == ["warning a.gd:4 older-api"]
    assert linted(files | {"b.gd": "func raise():\n\tpass\n"}) == []


def test_groups_count_only_in_a_nodes_header():
    line = 'Main:Node2D; groups = ["enemies"]'
    assert linted({"a.tscn": scene(line)}) == ["warning a.tscn:4 ineffective-groups"]
    assert linted({"a.tscn": scene('[node name="A" type="Node" groups=["enemies"]]')}) == []
    own = {"a.tscn": scene(f"{line}; script = @a.gd"), "a.gd": "@export var groups = []\n"}
    assert linted(own) == []


def test_a_byte_order_mark_is_named_in_a_scene_and_harmless_in_a_script():
    files = {"a.tscn": "\ufeff" + scene("Main:Node"), "a.gd": "\ufeffextends Node\n"}
    assert linted(files) == ["error a.tscn:1 byte-order-mark"]


CLASSES = {
    "foe.gd": "class_name Foe extends Node\nconst SPEED = 1\nenum {IDLE}\nvar health\n",
    "boss.gd": "extends Foe\nfunc roar(): pass\n",
}


@pytest.mark.parametrize(
    ("code", "asked"),
    [
        ("func f(foe: Foe): foe.helth = 1", [("Node", "helth")]),
        ("var foe: Foe\nfunc f(): foe.flee()", [("Node", "flee")]),
        ("func f(foe): foe.flee()", [("", "flee")]),
        ("func f(foe: Foe): print(foe.health, foe.SPEED, Foe.IDLE, foe.roar())", []),
        ("func f(foe: Foe): pass\nfunc g(foe): print(foe.helth)", []),
        ('func f(foe: Foe): if "armour" in foe: foe.armour = 1', []),
        ("func f(foe: Foe): print($foe.armour, self.other.foe.armour)", []),
        ("class Big extends Foe:\n\tvar armour\nfunc f(foe: Foe): foe.armour = 1", []),
        ('func f(): Engine.get_singleton("Store").buy()', []),
    ],
)
def test_the_engine_is_asked_about_members_that_no_script_declares(code, asked):
    index = index_of(ENGINES["godot"], project(CLASSES | {"a.gd": f"extends Node\n{code}\n"}))
    assert [(one.native, one.member) for one in questions(index)] == asked
