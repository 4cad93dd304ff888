"""The parsers on any input, and the API look-up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.engines import ENGINES
from core.engines.godot.text.document import parse, quote, unquote
from tests.godot.scenery import project
from tests.godot.test_lint import ENEMY, FILES, MAIN

GODOT = ENGINES["godot"]
PIECES = [
    *"[]{}()\"'\\=;#$%/.,:&^@ \t\n\r\ufeff\x00é",
    *("[node ", 'parent="', 'parent="/"', "..", "instance=", 'ExtResource("1")', '"""', "\\u"),
    *("func ", "var ", "const ", "class ", "class_name ", "extends ", "enum ", "@onready ", " as "),
    *("get_node(", ".play(", "preload(", '"res://', "name = ", "Input.get_axis(", "$Enemy", "a"),
]
SOURCES = {
    "main.tscn": MAIN,
    "enemy.tscn": ENEMY,
    "main.gd": 'extends Node\n@onready var p := $Enemy/Player\nfunc a():\n\tp.play("walk")\n',
    "project.godot": '[autoload]\nA="*res://main.gd"\n[input]\njump={\n"events": []\n}\n',
    "a.gdshader": '#include "b"\nuniform float a;\nvoid b() {}\n',
    "model.glb.import": '[remap]\nuid="uid://b"\n[deps]\nfiles=["res://a"]\n',
}
SPLICES = st.lists(
    st.tuples(
        st.integers(0, 700), st.integers(0, 9), st.lists(st.sampled_from(PIECES), max_size=6)
    ),
    max_size=4,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(sorted(SOURCES)), SPLICES)
def test_no_damage_loses_a_byte_or_stops_a_reader(path, splices):
    text = SOURCES[path]
    for start, length, pieces in splices:
        start %= len(text) + 1
        text = text[:start] + "".join(pieces) + text[start + length :]
    assert str(parse(text)) == text
    before = project(FILES | SOURCES)
    after = before.with_files({path: text.encode()})
    lines = {name: after.text(name).count("\n") + 1 for name in after.files}
    assert all((one.line or 0) <= lines[one.file] for one in GODOT.lint(after).findings)
    GODOT.reader.describe(after, path)
    GODOT.reader.describe_change(before, after, path)


@settings(derandomize=True)
@given(st.text())
def test_any_text_survives_as_a_value(text):
    (section,) = parse(f"[a b={quote(text)}]\nc = {quote(text)}\n").all("a")
    assert section.text("b") == unquote(section.value("c")) == text


@pytest.mark.timeout(60)
@pytest.mark.parametrize("piece", ["(", '"\\', "$a/", "[a ", "a = [", "load(", "@a ", "/*", "a "])
def test_repetition_does_not_make_reading_slow(piece):
    for path in ("a.gd", "a.tscn", "a.gdshader"):
        assert not GODOT.reader.outline(path, piece.encode() * 30_000).dependencies


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("Timer", "func start(time_sec: float = -1) -> void"),
        ("Button.hide()", "CanvasItem: func hide() -> void\nHide the CanvasItem"),
        ("Button.txet", 'Did you mean "text"?'),
        ("AnimationPlayr", 'Did you mean "AnimationPlayer"?'),
        ("Label.autowrap_mode", "enum AutowrapMode {AUTOWRAP_OFF = 0, AUTOWRAP_ARBITRARY = 1"),
        ("Control.set_anchors_preset", "PRESET_FULL_RECT = 15"),
        ("edit_scene", "paint(node,cells,tile,index)"),
        ("lerpf", "func lerpf(from: float, to: float, weight: float) -> float"),
        ("ray cast collision point", "RayCast2D: func get_collision_point() -> Vector2"),
        ("KinematicBody2D", "CharacterBody2D < PhysicsBody2D"),
        ("RenderingServer", "method: "),
    ],
)
def test_the_engines_api_is_looked_up(verifier, game, query, said):
    answer = verifier.use(game, lambda session, shown: session.look_up(shown, query))
    assert said in answer and len(answer) < 10_000
