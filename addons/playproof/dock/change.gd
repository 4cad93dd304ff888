@tool
extends VBoxContainer
## A candidate: how the game looks before and after it, its verdict, and its diff.

const Api := preload("../server/api.gd")
const BeforeAfter := preload("before_after.gd")
const Texts := preload("texts.gd")
const Ui := preload("ui.gd")
const Verdict := preload("verdict.gd")
const Words := preload("../locale/words.gd")
const MAX_PAIRS: int = 2
## In a change of at most this many files, a diff of at most this many lines starts open.
const FEW_FILES: int = 3
const FEW_LINES: int = 12

var verdict := Verdict.new()


## `task` and its `diff` are as the API gives them.
func _init(api: Api, task: Dictionary, diff: Dictionary) -> void:
	var candidate: Dictionary = task["candidate"]
	var folder := "tasks/%d/candidate/%d/footage/" % [task["id"], candidate["number"]]
	Ui.holding(self, [Texts.markdown(candidate["summary"])])
	for pair: Array in _pairs(candidate).slice(0, 1 if task["kind"] == "edit" else MAX_PAIRS):
		add_child(BeforeAfter.new(api, [folder + pair[0], folder + pair[1]], pair[2]))
	add_child(verdict)
	if candidate["verdict"] and candidate["comparison"]:
		verdict.show_comparison(candidate["verdict"], candidate["comparison"])
	var patches := ("\n" + diff.get("patch", "") as String).split("\ndiff --git ", false)
	var files: Array = diff.get("files", [])
	for index: int in files.size():
		var file: Dictionary = files[index]
		var title := "%s  +%d −%d" % [file["path"], file["added"], file["removed"]]
		var shown := Ui.fold(title, _diff_of.bind(file, _patch_of(file["path"], patches, index)))
		add_child(shown)
		var lines: int = (
			file["structure"].size() if file["structure"] else file["added"] + file["removed"]
		)
		if files.size() <= FEW_FILES and lines <= FEW_LINES and not file["binary"]:
			shown.expand()


## Each is [before, after, caption]: the plan's playtests, what the judge saw differ, then any play.
func _pairs(candidate: Dictionary) -> Array:
	var proving := []
	var others := []
	var comparison: Dictionary = candidate["comparison"] if candidate["comparison"] else {}
	for filmed: Dictionary in candidate["footage"]:
		var shots: Array = filmed["takes"].map(
			func(take: Dictionary) -> Array: return take["screenshots"].values()
		)
		if shots.size() == 2 and shots[0] and shots[1]:
			var was_red: bool = filmed["takes"][0]["message"] != ""
			(proving if was_red else others).append([shots[0][-1], shots[1][-1], filmed["name"]])
	var differing := []
	for one: Dictionary in comparison.get("differences", []):
		if one["pictures"]:
			differing.append([one["pictures"]["before"], one["pictures"]["after"], one["text"]])
	return proving + differing if proving or differing else others.slice(0, 1)


func _diff_of(file: Dictionary, patch: String) -> Control:
	if not file["structure"]:
		return Texts.diff(patch)
	var as_text := Ui.fold(Words.t("As text"), Texts.diff.bind(patch))
	return Ui.column([Texts.plain("\n".join(file["structure"]), "", true), as_text])


## Git quotes a name in another script, and then only the order tells.
func _patch_of(path: String, patches: PackedStringArray, index: int) -> String:
	for patch: String in patches:
		if patch.begins_with("a/%s b/" % path):
			return patch
	return patches[index] if index < patches.size() else ""
