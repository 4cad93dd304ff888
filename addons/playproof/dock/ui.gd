@tool
extends "layout.gd"
## Small controls. Text is only ever set as text, never as BBCode.

const Words := preload("../locale/words.gd")


static func label(text: String, tone: String = "") -> Label:
	var made := Label.new()
	made.text = text
	made.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	made.custom_minimum_size.x = px(60)
	made.add_theme_color_override("font_color", colour(tone))
	made.add_theme_stylebox_override("normal", StyleBoxEmpty.new())
	return wide(made)


## Shows a label only while it has something to say.
static func say(shown: Label, text: String, tone: String = "bad") -> void:
	shown.text = text
	shown.visible = text != ""
	shown.add_theme_color_override("font_color", colour(tone))


static func note() -> Label:
	var made := label("")
	made.visible = false
	return made


static func heading(text: String, icon_name: String = "", tone: String = "") -> Control:
	var title := label(text, tone)
	title.add_theme_font_override("font", font("bold"))
	return row([picture(icon(icon_name)), title]) if icon_name else title


static func picture(texture: Texture2D) -> TextureRect:
	var made := TextureRect.new()
	made.texture = texture
	made.stretch_mode = TextureRect.STRETCH_KEEP_CENTERED
	return made


static func button(text: String, pressed: Callable, icon_name: String = "") -> Button:
	var made := Button.new()
	made.text = text
	made.icon = icon(icon_name)
	made.pressed.connect(pressed)
	return made


static func tool(hint: String, pressed: Callable, icon_name: String) -> Button:
	var made := button("", pressed, icon_name)
	made.theme_type_variation = &"FlatButton"
	made.tooltip_text = hint
	made.accessibility_name = hint
	return made


## `actions` are its items' callables, by their texts.
static func menu(hint: String, icon_name: String, actions: Dictionary) -> MenuButton:
	var made := MenuButton.new()
	made.icon = icon(icon_name)
	made.tooltip_text = hint
	made.accessibility_name = hint
	for text: String in actions:
		made.get_popup().add_item(text)
	var calls := actions.values()
	if calls:
		made.get_popup().index_pressed.connect(func(index: int) -> void: calls[index].call())
	return made


static func options(hint: String, choices: Dictionary = {}) -> OptionButton:
	var made := OptionButton.new()
	made.tooltip_text = hint
	made.accessibility_name = hint
	made.fit_to_longest_item = false
	made.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	offer(made, choices)
	return wide(made)


## `choices` are texts, by their values.
static func offer(list: OptionButton, choices: Dictionary, selected: Variant = null) -> void:
	list.clear()
	for value: Variant in choices:
		list.add_item(choices[value])
		list.set_item_metadata(-1, value)
	if choices:
		list.select(maxi(0, choices.keys().find(selected)))


static func line(hint: String, text: String = "") -> LineEdit:
	var made := LineEdit.new()
	made.placeholder_text = hint
	made.accessibility_name = hint
	made.text = text
	return wide(made)


static func text_box(hint: String) -> TextEdit:
	var made := TextEdit.new()
	made.placeholder_text = hint
	made.accessibility_name = hint
	made.wrap_mode = TextEdit.LINE_WRAPPING_BOUNDARY
	made.custom_minimum_size.y = px(64)
	return made


static func rich(mono: bool = false) -> RichTextLabel:
	var made := RichTextLabel.new()
	made.fit_content = true
	made.selection_enabled = true
	made.context_menu_enabled = true
	made.add_theme_stylebox_override("normal", StyleBoxEmpty.new())
	made.add_theme_color_override("default_color", colour(""))
	made.add_theme_font_override("bold_font", font("bold"))
	made.add_theme_font_override("mono_font", font("source"))
	made.add_theme_font_size_override("mono_font_size", px(12))
	if mono:
		made.add_theme_font_override("normal_font", font("source"))
		made.add_theme_font_size_override("normal_font_size", px(12))
	return wide(made)


static func card(children: Array, tone: String = "") -> PanelContainer:
	var made := PanelContainer.new()
	made.add_theme_stylebox_override("panel", _box(tone, 8))
	return holding(made, [column(children)])


## `content` makes what is inside, once it is first opened.
static func fold(title: String, content: Callable) -> FoldableContainer:
	var made := FoldableContainer.new()
	made.title = title
	made.folded = true
	made.title_text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	for style: String in ["title_panel", "title_collapsed_panel", "panel"]:
		made.add_theme_stylebox_override(style, _box("", 4))
	for style: String in ["title_hover_panel", "title_collapsed_hover_panel"]:
		made.add_theme_stylebox_override(style, _box("", 4, 0.1))
	made.add_theme_font_override("font", font("main"))
	made.add_theme_font_size_override("font_size", px(13))
	made.folding_changed.connect(
		func(_folded: bool) -> void: made.add_child(content.call()), CONNECT_ONE_SHOT
	)
	return made


## Without `confirmed`, the caller listens to the dialog and frees it.
static func confirm(
	parent: Node, title: String, content: Control, verb: String, confirmed: Callable
) -> ConfirmationDialog:
	var dialog := ConfirmationDialog.new()
	dialog.title = title
	dialog.ok_button_text = verb
	dialog.cancel_button_text = Words.t("Cancel")
	# A label that wraps is endlessly tall until it has a width.
	content.custom_minimum_size.x = maxf(content.custom_minimum_size.x, px(420))
	content.size.x = content.custom_minimum_size.x
	dialog.add_child(content)
	if confirmed:
		dialog.confirmed.connect(confirmed)
		dialog.confirmed.connect(dialog.queue_free)
	dialog.canceled.connect(dialog.queue_free)
	parent.add_child(dialog)
	dialog.popup_centered()
	return dialog


static func inform(parent: Node, title: String, content: Control) -> void:
	(
		confirm(parent, title, content, Words.t("Close"), func() -> void: pass)
		. get_cancel_button()
		. hide()
	)


## Asks for a file anywhere on this computer.
static func choose_file(parent: Node, filters: PackedStringArray, chosen: Callable) -> void:
	var dialog := EditorFileDialog.new()
	dialog.access = EditorFileDialog.ACCESS_FILESYSTEM
	dialog.file_mode = EditorFileDialog.FILE_MODE_OPEN_FILE
	dialog.filters = filters
	dialog.file_selected.connect(chosen)
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	parent.add_child(dialog)
	dialog.popup_file_dialog()


static func _box(tone: String, margin: int, strength: float = 0.045) -> StyleBoxFlat:
	var box := StyleBoxFlat.new()
	box.bg_color = Color(colour(tone), 0.09 if tone else strength)
	box.border_color = colour(tone)
	box.border_width_left = px(2) if tone else 0
	box.set_corner_radius_all(px(3))
	box.set_content_margin_all(px(margin))
	return box
