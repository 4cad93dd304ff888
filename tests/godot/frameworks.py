"""Projects with a test framework: a real one from disk, or a stand-in for GUT."""

import os
from pathlib import Path
from typing import NamedTuple

from tests.trees import make_tree

# Only what the driver calls. It lets the rules that are Playproof's own be tested anywhere.
STAND_IN = {
    "addons/gut/gut_loader.gd": "",
    "addons/gut/gut_config.gd": "var options := {}\nfunc load_options(_path):\n\tpass\n",
    "addons/gut/gui/GutRunner.tscn": """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/gut/runner.gd" id="1"]
[node name="Runner" type="Node"]
script = ExtResource("1")
""",
    "addons/gut/test.gd": """class_name GutTest
extends Node
var result: Object
func before_each():
	pass
func pending():
	pass
func assert_eq(got, expected):
	result.asserted = true
	if got != expected:
		result.fail_texts.append("%s is not %s at line %d" % [got, expected, get_stack()[1].line])
""",
    "addons/gut/runner.gd": """extends Node
signal start_script(suite)
signal start_test(test)
signal end_test
signal end_script
signal end_run
class Result:
	var name: String
	var asserted := false
	var fail_texts := []
	func is_passing():
		return asserted and fail_texts.is_empty()
var path: String
var inner_class_name := ""
var setup_teardown_tests := []
var _config
var _result
func set_gut_config(config):
	_config = config
func get_gut():
	return self
func get_current_test_object():
	return _result
func run_tests(_gui):
	for file in _config.options.tests:
		path = file
		start_script.emit(self)
		var suite = load(path).new()
		add_child(suite)
		for method in suite.get_script().get_script_method_list():
			if method.name.begins_with("test_"):
				_result = Result.new()
				_result.name = method.name
				suite.result = _result
				suite.before_each()
				start_test.emit(method.name)
				await suite.call(method.name)
				end_test.emit()
		end_script.emit()
	end_run.emit()
""",
}


class Dialect(NamedTuple):
    addon: str
    base: str
    equal: str
    before_each: str


GUT = Dialect("gut", "GutTest", "assert_eq({}, {})", "before_each")
GDUNIT = Dialect("gdUnit4", "GdUnitTestSuite", "assert_that({}).is_equal({})", "before_test")


def with_real(game, addon):
    """PLAYPROOF_TEST_ADDONS is a folder that holds gut/ and gdUnit4/."""
    folder = Path(os.environ["PLAYPROOF_TEST_ADDONS"], addon)
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*")}
    own = (name for name, path in files.items() if path.is_file() and not name.startswith("test/"))
    return make_tree({f"addons/{addon}/{name}": files[name].read_bytes() for name in own}, game)
