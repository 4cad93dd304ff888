@tool
extends VBoxContainer
## The parts of a verdict, for a change and for the working copy alike.

## `playtest` has its `path` or its `text`.
signal watch_wanted(playtest: Dictionary)
signal fix_wanted(finding: Dictionary)

const Labels := preload("labels.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const MAX_SHOWN: int = 30


func show_verdict(verdict: Dictionary) -> void:
	var status: String = verdict["status"]
	add_child(Ui.heading(Labels.of(status), Labels.icon(status), Labels.tone(status)))
	_add_checks(verdict)
	for check: Dictionary in verdict["checks"]:
		if check["status"] in ["passed", "failed"] and check["name"] in ["playtests", "autoplay"]:
			add_child(Texts.plain(check["note"], "quiet"))
	_add_cases(_red_cases(verdict), "%s", "bad")
	add_child(_findings(verdict["findings"]))


func show_comparison(verdict: Dictionary, comparison: Dictionary) -> void:
	var status: String = comparison["status"]
	var text := Labels.of(status)
	if status == "passed":
		text = (
			Words.t("Passed, and proven") if comparison["proven"] else Words.t("Passed, not proven")
		)
	add_child(Ui.heading(text, Labels.icon(status), Labels.tone(status)))
	_add_checks(verdict)
	for case: Dictionary in comparison["turned_green"].slice(0, MAX_SHOWN):
		add_child(Texts.plain(Words.t("Was red, now green: %s") % case["name"], "good"))
	_add_cases(comparison["broken"], "%s", "bad")
	var broken: Array = comparison["broken"].map(_name_of)
	var still_red := _red_cases(verdict).filter(
		func(case: Dictionary) -> bool: return _name_of(case) not in broken
	)
	_add_cases(still_red, Words.t("Red before this change too: %s"), "warn")
	for path: String in comparison["changed_tests"].slice(0, MAX_SHOWN):
		add_child(Texts.finding(path, 0, Words.t("An existing test was changed."), "warn"))
	add_child(_findings(comparison["added"]))
	for one: Dictionary in comparison["differences"].slice(0, MAX_SHOWN):
		if one["regression"] or not one["pictures"]:
			var tone := "warn" if one["regression"] else "quiet"
			add_child(_row(Texts.finding(one["file"], one["line"], one["text"], tone), one))
	var others := {"mended": Words.t("Mended: %d"), "inherited": Words.t("There before: %d")}
	for kind: String in others:
		if comparison[kind]:
			var title: String = others[kind] % comparison[kind].size()
			add_child(Ui.fold(title, _findings.bind(comparison[kind])))


func _add_checks(verdict: Dictionary) -> void:
	var checks := Ui.flow()
	add_child(checks)
	for check: Dictionary in verdict["checks"]:
		if check["status"] != "skipped":
			var named := Ui.label(Labels.of(check["name"]))
			named.autowrap_mode = TextServer.AUTOWRAP_OFF
			named.custom_minimum_size.x = 0
			checks.add_child(Ui.row([Ui.picture(Ui.icon(Labels.icon(check["status"]))), named]))
		if check["status"] == "unverified":
			add_child(Texts.plain(check["note"], "warn"))


func _add_cases(cases: Array, form: String, tone: String) -> void:
	for case: Dictionary in cases.slice(0, MAX_SHOWN):
		var text: String = "%s. %s" % [form % case["name"], case["message"]]
		var about := {"file": case["file"], "line": null, "message": text}
		if case["check"] == "playtests" and case["file"]:
			about["playtest"] = case["file"]
		add_child(_row(Texts.finding(case["file"], 0, text, tone), about))


func _findings(findings: Array) -> Control:
	var shown := Ui.column()
	var errors := findings.filter(func(one: Dictionary) -> bool: return one["severity"] == "error")
	var others := findings.filter(func(one: Dictionary) -> bool: return one not in errors)
	for one: Dictionary in (errors + others).slice(0, MAX_SHOWN):
		var tone := "bad" if one["severity"] == "error" else "warn"
		shown.add_child(_row(Texts.finding(one["file"], one["line"], one["message"], tone), one))
	if findings.size() > MAX_SHOWN:
		shown.add_child(Ui.label(Words.t("And %d more.") % (findings.size() - MAX_SHOWN), "quiet"))
	return shown


## With a button for each thing that can be done about it.
func _row(text: Control, about: Dictionary) -> Control:
	var buttons := Ui.column()
	if about.get("replay") or about.has("playtest"):
		var playtest := (
			{"path": about["playtest"]} if about.has("playtest") else {"text": about["replay"]}
		)
		buttons.add_child(
			Ui.tool(Words.t("Watch its replay"), watch_wanted.emit.bind(playtest), "Play")
		)
	if fix_wanted.has_connections():
		buttons.add_child(Ui.tool(Words.t("Have it fixed"), fix_wanted.emit.bind(about), "Tools"))
	return Ui.row([text, buttons])


func _red_cases(verdict: Dictionary) -> Array:
	return verdict["cases"].filter(func(case: Dictionary) -> bool: return not case["passed"])


func _name_of(case: Dictionary) -> Array:
	return [case["file"], case["name"]]
