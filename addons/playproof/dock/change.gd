@tool
extends VBoxContainer
## A candidate: what it changes, and its verdict.

const Labels := preload("labels.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Words := preload("../locale/words.gd")
const MAX_SHOWN: int = 30


## `diff` is the task's, as the API gives it.
func _init(candidate: Dictionary, diff: Dictionary) -> void:
	add_child(Texts.markdown(candidate["summary"]))
	if candidate["verdict"] and candidate["comparison"]:
		_show_verdict(candidate["verdict"], candidate["comparison"])
	var patches := ("\n" + diff.get("patch", "") as String).split("\ndiff --git ", false)
	var files: Array = diff.get("files", [])
	for index: int in files.size():
		var file: Dictionary = files[index]
		var title := "%s  +%d −%d" % [file["path"], file["added"], file["removed"]]
		var shown := Ui.fold(title, Texts.diff.bind(_patch_of(file["path"], patches, index)))
		add_child(shown)
		if files.size() <= 3 and file["added"] + file["removed"] <= 12:
			shown.expand()


## Git quotes a name in another script, and then only the order tells.
func _patch_of(path: String, patches: PackedStringArray, index: int) -> String:
	for patch: String in patches:
		if patch.begins_with("a/%s b/" % path):
			return patch
	return patches[index] if index < patches.size() else ""


func _show_verdict(verdict: Dictionary, comparison: Dictionary) -> void:
	var status: String = comparison["status"]
	var text := Labels.of(status)
	if status == "passed":
		text = (
			Words.t("Passed, and proven") if comparison["proven"] else Words.t("Passed, not proven")
		)
	add_child(Ui.heading(text, Labels.icon(status), Labels.tone(status)))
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
	for case: Dictionary in comparison["turned_green"].slice(0, MAX_SHOWN):
		add_child(Texts.plain(Words.t("Was red, now green: %s") % case["name"], "good"))
	for case: Dictionary in comparison["broken"].slice(0, MAX_SHOWN):
		add_child(Texts.finding(case["file"], 0, "%s: %s" % [case["name"], case["message"]], "bad"))
	for path: String in comparison["changed_tests"].slice(0, MAX_SHOWN):
		add_child(Texts.finding(path, 0, Words.t("An existing test was changed."), "warn"))
	if comparison["added"]:
		add_child(_findings(comparison["added"]))
	var others := {"mended": Words.t("Mended: %d"), "inherited": Words.t("There before: %d")}
	for kind: String in others:
		if comparison[kind]:
			var title: String = others[kind] % comparison[kind].size()
			add_child(Ui.fold(title, _findings.bind(comparison[kind])))


func _findings(findings: Array) -> Control:
	var shown := Ui.column()
	for one: Dictionary in findings.slice(0, MAX_SHOWN):
		var tone := "bad" if one["severity"] == "error" else "warn"
		shown.add_child(Texts.finding(one["file"], one["line"], one["message"], tone))
	if findings.size() > MAX_SHOWN:
		shown.add_child(Ui.label(Words.t("The portal has the rest."), "quiet"))
	return shown
