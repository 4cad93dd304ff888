extends Node
## What the driver of a test framework extends. Frameworks are loaded by path, not by class name,
## so that a driver compiles whatever version the project has.

signal noted(kind: String, record: Dictionary)
signal done


func suite_began(path: String) -> void:
	noted.emit("suite", {"path": path})


func test_began(test: String) -> void:
	noted.emit("began", {"name": test})


## `failures` are [message, line]. With no name, they are from the suite's own set-up or teardown.
func test_ended(test: String, passed: bool, failures: Array) -> void:
	noted.emit("ended", {"name": test, "passed": passed, "failures": failures})
