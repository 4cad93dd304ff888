extends "driver.gd"
## Runs GUT 9 as its command line does, with the project's .gutconfig.json.

var _runner: Node
var _suite: Object


func prepare() -> void:
	load("res://addons/gut/gut_loader.gd")
	_runner = (load("res://addons/gut/gui/GutRunner.tscn") as PackedScene).instantiate()


func run(suites: Array[String]) -> void:
	var config: Object = load("res://addons/gut/gut_config.gd").new()
	config.load_options("res://.gutconfig.json")
	# A filter that was left in the file must not keep a test from running.
	var every_test := {"selected": "", "unit_test_name": "", "inner_class": ""}
	config.options.merge(every_test.merged({"dirs": [], "tests": suites}), true)
	config.options.merge({"ignore_pause": true, "junit_xml_file": "", "log_level": 0}, true)
	_runner.set_gut_config(config)
	get_tree().root.add_child(_runner)
	var gut: Node = _runner.get_gut()
	gut.start_script.connect(_on_suite)
	gut.start_test.connect(func(test: String) -> void: test_began(_full_name(test)))
	gut.end_test.connect(func() -> void: _report(gut.get_current_test_object()))
	gut.end_script.connect(_on_suite_end)
	gut.end_run.connect(done.emit)
	_runner.run_tests(false)


func _on_suite(suite: Object) -> void:
	_suite = suite
	suite_began(suite.path)


func _on_suite_end() -> void:
	for hook: Object in _suite.setup_teardown_tests:
		test_ended("", false, hook.fail_texts.map(_failure))


func _report(test: Object) -> void:
	test_ended(_full_name(test.name), test.is_passing(), test.fail_texts.map(_failure))


func _full_name(test: String) -> String:
	return "%s.%s" % [_suite.inner_class_name, test] if _suite.inner_class_name else test


func _failure(text: String) -> Array:
	var parts := text.rsplit("at line ", true, 1)
	return [parts[0], parts[-1].to_int()]
