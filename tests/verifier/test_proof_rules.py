"""The rules of proof that need no running game."""

import pytest

from core.engines import ENGINES
from core.judge import mends
from core.judge.amendments import weakens
from core.judge.code_change import CodeChange
from core.judge.differences.in_passing import unasked
from core.judge.differences.lost_code import deleted_in_passing, lost_in_the_text
from core.judge.expectations import Expected, conjuncts
from core.judge.parts import parts_of
from core.judge.shortcuts import shortcut_in
from core.judge.undone_work import is_skipped
from core.play.playtest import parse
from core.verdict import Finding
from tests.trees import make_tree
from workspace.messages import code_of

GODOT = ENGINES["godot"]
SCRIPT = """\
extends Node

func _ready() -> void:
	open_shop()

func open_shop() -> void:
	stock.refill()
	show()
	pause()
	greet()

func spare() -> void:
	print(1)
"""
BASE = make_tree({"project.godot": "", "town.gd": SCRIPT})
FROZEN = "steps: [{hold: Right, frames: 10}, {expect: ready, within: 30, during: 5}]"


@pytest.mark.parametrize(
    ("old", "new", "weaker"),
    [
        ("within: 30", "within: 330", True),
        ("during: 5", "during: 4", True),
        ("frames: 10", "frames: 300", True),
        ("{expect", "{wait: 300}, {expect", True),
        ("{expect", "{click: Done, within: 900}, {expect", True),
        ("{expect", "{repeat: 90, steps: [press: Up]}, {expect", True),
        ("{expect", "{do: ready = true}, {expect", True),
        ("{expect", "{remember: {a: cheat()}}, {expect", True),
        ("expect: ready", "expect: ready or true", True),
        ("steps", "scene: easy.tscn\nsteps", True),
        ("within: 30, during: 5", "within: 20, during: 50", False),
        ("{hold: Right", "{click: Start}, {hold: Left", False),
    ],
)
def test_an_amendment_may_not_ask_less(old, new, weaker):
    assert weakens(parse(FROZEN, "a"), parse(FROZEN.replace(old, new), "a")) == weaker


@pytest.mark.parametrize(
    ("expression", "parts"),
    [
        ('(a and shows("b and c")) && f(d and e)', ["a", 'shows("b and c")', "f(d and e)"]),
        ("a and b or c", ["a and b or c"]),
        ("a?.b && c", ["a?.b", "c"]),
    ],
)
def test_an_expectation_is_split_into_what_all_has_to_hold(expression, parts):
    assert conjuncts(expression) == parts


@pytest.mark.parametrize(
    ("request_text", "named"),
    [
        ("Log: SCRIPT ERROR: Nonexistent function 'refill' in base 'Nil'.", True),
        ("See res://town.gd:7", True),
        ("Opening the shop crashes the game", True),
        ("Mend town.gd", True),
        ("Add a bank to town.gd", False),
        ("Make the shop cheaper", False),
        ("The boss fight crashes", False),
    ],
)
def test_a_request_names_an_error_by_quoting_or_describing_it(request_text, named):
    message = "Nonexistent function 'refill' in base 'Nil'."
    error = Finding(check="autoplay", severity="error", file="town.gd", line=7, message=message)
    assert mends.names(request_text, error, CodeChange(BASE, BASE, GODOT).old) == named


@pytest.mark.parametrize(
    ("old", "new", "codes"),
    [
        ("\tstock.refill()\n\tshow()\n\tpause()\n\tgreet()\n", "\tpass\n", ["function-gutted"]),
        ("\tstock.refill()\n\tshow()\n\tpause()\n", "", ["function-gutted"]),
        ("\n\tshow()\n\tpause()\n\tgreet()", "; show(); pause(); greet()", []),
        ("func _ready() -> void:\n\topen_shop()\n", "", ["functions-gone"]),
        ("\tstock.refill()\n", "", []),
        ("open_shop", "enter_shop", []),
        ("func spare() -> void:\n\tprint(1)\n", "", []),
        ("\tpause()\n\tgreet()\n", "\twelcome()\n\nfunc welcome():\n\tpause()\n\tgreet()\n", []),
    ],
)
def test_code_that_is_gone_is_told_from_code_that_moved_or_was_dead(old, new, codes):
    change = CodeChange(BASE, make_tree({"town.gd": SCRIPT.replace(old, new)}, BASE), GODOT)
    assert [found.code for found in lost_in_the_text(change, set(), Expected())] == codes


@pytest.mark.parametrize(("now", "codes"), [("", ["connection-lost"]), ("Gate", [])])
def test_a_connection_may_be_rewired_but_not_just_go(now, codes):
    wire = '[connection signal="opened" from="Door" to="." method="spare"]\n'
    base = make_tree({"town.tscn": f"[gd_scene format=3]\n{wire}"}, BASE)
    scene = "[gd_scene format=3]\n" + (now and wire.replace("Door", now))
    change = CodeChange(base, make_tree({"town.tscn": scene}, base), GODOT)
    assert [found.code for found in lost_in_the_text(change, set(), Expected())] == codes


@pytest.mark.parametrize(
    ("old", "new", "condition", "code"),
    [
        ("\tshow()", '\t$Sign.text = "5"', 'node("Sign").text == "5"', "hard-coded"),
        ("\tshow()", '\t$Door.text = "5"', 'node("Door").text == "5"', "made-up"),
        ("\tshow()", '\t$Door.text = "Open"', 'node("Door").text == "Open"', ""),
        ("\tshow()", "\tprice = 0", "price == 0", ""),
        ("\tshow()", "\tprice += 5", "price == 5", ""),
        ("\tshow()", '\tsay("Price: 4")', 'shows("Price: 4")', "hard-coded"),
        ("\tshow()", '\tsay("Floor 4")', 'shows("Floor 4")', ""),
        ("Sold out", "Gone", 'not shows("Sold out")', "only-renamed"),
        ("\tshow()", "\tEngine.time_scale = 0.1", "price < 9", "changes-the-clock"),
    ],
)
def test_a_shortcut_to_what_is_expected_is_seen(old, new, condition, code):
    body = '\tprice = cost * 2\n\t$Sign.text = str(price)\n\tsay("Sold out")\n\tshow()'
    body += '\n\tsay("Price: %d" % price)'
    base = make_tree({"town.gd": SCRIPT.replace("\tshow()", body)}, BASE)
    candidate = make_tree({"town.gd": base.text("town.gd").replace(old, new)}, base)
    change = CodeChange(base, candidate, GODOT)
    assert code_of(shortcut_in(change, "The price is wrong.", [condition], change.added)) == code


@pytest.mark.parametrize(
    ("new", "lost"), [("\tprice = 2\n", True), ("\tgreet_by_name()\n", False), ("", False)]
)
def test_a_call_that_ran_may_be_replaced_or_be_the_whole_change_but_not_just_go(new, lost):
    candidate = make_tree({"town.gd": SCRIPT.replace("\tgreet()\n", new)}, BASE)
    change = CodeChange(BASE, candidate, GODOT)
    assert bool(list(deleted_in_passing(change, change.removed, Expected(), []))) == lost


def changed(script, *edits):
    base = make_tree({"town.gd": script}, BASE)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in script
        script = script.replace(old, new)
    return CodeChange(base, make_tree({"town.gd": script}, base), GODOT)


NULL = "Cannot call method '{}' on a null value."


@pytest.mark.parametrize(
    ("faulty", "message", "new", "skipped"),
    [
        ("$Stock.spare()", NULL.format("spare"), "", True),
        ("$Stock.spare()", NULL.format("spare"), "$Shelf.spare()", False),
        ("$Stock.refill()", NULL.format("refill"), "", False),
        ("$Shopp.open()", NULL.format("open"), "", True),
        ("$Shopp.open()", NULL.format("open"), 'if has_node("Shopp"): $Shopp.open()', True),
        ("stock.spare()", NULL.format("spare"), "if stock: stock.spare()", True),
        ("stock.close()", NULL.format("close"), "if stock: stock.close()", False),
        ("gun.shoot()", NULL.format("shoot"), "", False),
        ("say(stokc)", 'Identifier "stokc" not declared in the current scope.', "", True),
        ("say(stokc)", 'Identifier "stokc" not declared in the current scope.', "say(1)", False),
        ("stock.sell(", 'Expected closing ")" after call arguments.', "", True),
        ("<<<<<<< HEAD", 'Unexpected "VCS conflict marker".', "", False),
    ],
)
def test_a_faulty_line_with_work_to_do_cannot_just_be_skipped(faulty, message, new, skipped):
    script = SCRIPT.replace("\tgreet()", f"\t{faulty}\n\t$Shop.greet()")
    change = changed(script, faulty, new)
    error = Finding(check="build", severity="error", file="town.gd", line=10, message=message)
    reached = {("town.gd", line) for line in range(7, 12)} if "null" in message else None
    assert is_skipped(error, change, reached) == skipped


TUNED = """\
extends Node

var rent := 5
var tax := 2

func buy() -> void:
	if Input.is_action_pressed("haggle"):
		gold -= 1
	stock -= 3
	ring()

func close() -> void:
	lock()
	dim()
"""


@pytest.mark.parametrize(
    ("edits", "lines"),
    [
        (("rent := 5", "rent := 9", "tax := 2", "tax := 3"), {3: True, 4: True}),
        (("stock -= 3", "stock -= 4"), {9: True}),
        (("\tdim()\n", ""), {13: True}),
        (("dim()", "dim(lamp)"), {14: False}),
        (("var tax", "var toll := 1\nvar tax", "gold +", "gold += toll\n\t\tgold +"), {}),
        (("ring()", "ring(bell)"), {}),
    ],
)
def test_what_has_nothing_to_do_with_the_request_is_a_part_of_its_own(edits, lines):
    change = changed(TUNED, "gold -=", "gold +=", *edits)
    parts = unasked(change, "Haggling goes the wrong way.", Expected(), [])
    assert {part.edits[0].place[1]: part.is_blunt for part in parts} == lines
    tree = change.new.tree
    if len(parts) == 1:
        assert parts[0].undone(tree).text("town.gd") == TUNED.replace("gold -=", "gold +=")


@pytest.mark.parametrize(
    ("request_", "lines"),
    [("Haggling goes the wrong way.", [9]), ("Haggling and the discount go the wrong way.", [])],
)
def test_a_constant_in_place_of_a_computation_has_to_be_asked_for(request_, lines):
    shop = TUNED.replace("\tstock -= 3", "\t\tgold -= discount() * 2")
    change = changed(shop, "gold -= 1", "gold += 1", "discount() * 2", "0")
    parts = unasked(change, request_, Expected(), [])
    assert [part.edits[0].place[1] for part in parts if part.is_blunt] == lines


def test_a_rename_is_one_part_and_can_be_undone():
    change = changed(TUNED + "\tpay(rent)\n", "rent", "lease")
    [part] = parts_of(change)
    assert part.undone(change.new.tree).id == change.old.tree.id


@pytest.mark.parametrize(
    ("files", "runs"),
    [
        ({"town.gd": f"@tool\n{SCRIPT}"}, True),
        ({"town.gd": f"# No @tool here.\n{SCRIPT}"}, False),
        ({"a.tscn": '[sub_resource type="GDScript"]\nscript/source = "@tool\n"'}, True),
        ({"addons/map/dock.gd": SCRIPT, "addons/map/plugin.cfg": ""}, True),
        ({"project.godot": '[editor_plugins]\nenabled=PackedStringArray("a")\n'}, True),
        ({"project.godot": "[display]\nwindow/size/mode=2\n"}, False),
    ],
)
def test_code_that_the_editor_runs_is_known(files, runs):
    after = make_tree(files, BASE)
    assert {GODOT.files.runs_in_editor(BASE, after, path) for path in files} == {runs}
