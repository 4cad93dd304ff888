extends "driver.gd"
## Runs gdUnit4 5 or 6 through its command-line runner, and listens to its events.

const SOURCE := "res://addons/gdUnit4/src/core/"

var _runner: Node
var _events: GDScript
var _tools: GDScript
var _names: Dictionary[String, String] = {}


func prepare() -> void:
	_events = load(SOURCE + "event/GdUnitEvent.gd")
	_tools = load(SOURCE + "GdUnitTools.gd")
	_runner = load(SOURCE + "runners/GdUnitTestCIRunner.gd").new()


func run(suites: Array[String]) -> void:
	var reports := OS.get_environment("PROBE_FOLDER").path_join("reports")
	var arguments := ["GdUnitCmdTool.gd", "--ignoreHeadlessMode", "-c", "-rd", reports]
	for suite: String in suites:
		_runner.add_test_suite(suite)
	_runner.set("_debug_cmd_args", PackedStringArray(arguments))
	var signals: Object = load(SOURCE + "GdUnitSignals.gd").instance()
	signals.gdunit_test_discover_added.connect(_on_discovery)
	signals.gdunit_event.connect(_on_event)
	get_tree().root.add_child(_runner)


## With nothing to run, it quits without an event.
func _exit_tree() -> void:
	if _names.is_empty():
		done.emit()


func _on_discovery(test: Object) -> void:
	_names[str(test.guid)] = test.test_name


func _on_event(event: Object) -> void:
	var type: int = event.type()
	if type == _events.TESTSUITE_BEFORE:
		suite_began(event.resource_path())
	elif type == _events.TESTCASE_BEFORE:
		test_began(_names.get(str(event.guid()), ""))
	elif type == _events.TESTCASE_AFTER:
		var passed: bool = event.is_success() and not event.is_skipped()
		test_ended(_names.get(str(event.guid()), ""), passed, _failures(event))
	elif type == _events.TESTSUITE_AFTER:
		test_ended("", false, _failures(event))
	elif type == _events.STOP:
		done.emit()


func _failures(event: Object) -> Array:
	var failures := []
	for report: Object in [] if event.is_success() else event.reports():
		if report.is_failure() or report.is_error():
			failures.append([_tools.richtext_normalize(report.message()), report.line_number()])
	return failures
