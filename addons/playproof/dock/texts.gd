@tool
extends "ui.gd"
## Markdown, diffs and logs, drawn by calls and not by markup: a bracket in them stays a bracket.

const LONGEST: int = 60_000
const INLINE: String = r"`([^`]+)`|\*\*(.+?)\*\*"


static func plain(text: String, tone: String = "", mono: bool = false) -> RichTextLabel:
	var made := rich(mono)
	made.add_theme_color_override("default_color", colour(tone))
	made.add_text(_bounded(text))
	return made


static func markdown(text: String) -> RichTextLabel:
	var made := rich()
	var inline := RegEx.create_from_string(INLINE)
	var bullet := RegEx.create_from_string(r"^(\s*)[-*+] ")
	var fenced := false
	for source: String in _bounded(text.strip_edges()).split("\n"):
		if source.strip_edges().begins_with("```"):
			fenced = not fenced
			continue
		if made.has_meta("begun"):
			made.newline()
		made.set_meta("begun", true)
		if fenced:
			_add_code(made, source)
		elif source.begins_with("#") and source.lstrip("#").begins_with(" "):
			_add_bold(made, source.lstrip("# "))
		else:
			_add_inline(made, bullet.sub(source, "$1• "), inline)
	return made


static func diff(patch: String) -> RichTextLabel:
	var made := rich(true)
	made.autowrap_mode = TextServer.AUTOWRAP_ARBITRARY
	for source: String in _bounded(patch.substr(maxi(0, patch.find("\n@@") + 1))).split(
		"\n", false
	):
		made.push_color(colour({"+": "good", "-": "bad", "@": "quiet"}.get(source[0], "")))
		made.add_text(source.trim_suffix("\r") + "\n")
		made.pop()
	return made


## With a link that opens the file at its line, unless the file is not here yet.
static func finding(file: Variant, at_line: Variant, message: String, tone: String) -> Control:
	var made := rich()
	made.push_color(colour(tone))
	if file:
		var place: String = "%s:%d" % [file, at_line] if at_line else file
		var around := (message if place in message else place + "  " + message).split(place, true, 1)
		made.add_text(_bounded(around[0]))
		if FileAccess.file_exists("res://" + file):
			made.push_meta([file, at_line if at_line else 0], RichTextLabel.META_UNDERLINE_ON_HOVER)
			made.push_color(colour("accent"))
		made.add_text(place)
		made.pop_all()
		made.push_color(colour(tone))
		made.meta_clicked.connect(func(where: Array) -> void: open(where[0], where[1]))
		message = around[1]
	made.add_text(_bounded(message))
	made.pop()
	return made


static func open(path: String, at_line: int) -> void:
	var file := "res://" + path.trim_prefix("res://").simplify_path()
	if "/../" in file or not FileAccess.file_exists(file):
		return
	if file.get_extension() in ["tscn", "scn"]:
		EditorInterface.open_scene_from_path(file)
	elif file.get_extension() == "gd":
		EditorInterface.edit_script(load(file), at_line if at_line else -1)
		EditorInterface.set_main_screen_editor("Script")
	elif ResourceLoader.exists(file):
		EditorInterface.edit_resource(load(file))
	else:
		EditorInterface.select_file(file)


static func _add_inline(to: RichTextLabel, source: String, inline: RegEx) -> void:
	var done := 0
	for found: RegExMatch in inline.search_all(source):
		to.add_text(source.substr(done, found.get_start() - done))
		if found.get_string(1):
			_add_code(to, found.get_string(1))
		else:
			_add_bold(to, found.get_string(2))
		done = found.get_end()
	to.add_text(source.substr(done))


static func _add_code(to: RichTextLabel, code: String) -> void:
	to.push_mono()
	to.push_color(colour("accent").lerp(colour(""), 0.5))
	to.add_text(code)
	to.pop_all()


static func _add_bold(to: RichTextLabel, text: String) -> void:
	to.push_bold()
	to.add_text(text)
	to.pop()


static func _bounded(text: String) -> String:
	if text.length() <= LONGEST:
		return text
	return "%s\n%s" % [text.left(LONGEST), Words.t("The portal has the rest.")]
