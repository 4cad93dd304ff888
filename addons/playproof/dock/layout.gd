@tool
extends RefCounted
## The editor's own theme, and containers.

const TONES: Dictionary[String, String] = {
	"good": "success_color",
	"warn": "warning_color",
	"bad": "error_color",
	"accent": "accent_color",
	"quiet": "font_color",
	"": "font_color",
}


static func px(size: float) -> int:
	return roundi(size * EditorInterface.get_editor_scale())


static func colour(tone: String) -> Color:
	var full := EditorInterface.get_editor_theme().get_color(TONES[tone], "Editor")
	return Color(full, full.a * 0.7) if tone == "quiet" else full


static func icon(name: String) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(name, "EditorIcons") if name else null


static func font(name: String) -> Font:
	return EditorInterface.get_editor_theme().get_font(name, "EditorFonts")


static func holding(container: Container, children: Array) -> Container:
	for child: Node in children:
		container.add_child(child)
	return container


static func column(children: Array = []) -> VBoxContainer:
	return holding(VBoxContainer.new(), children)


static func row(children: Array = []) -> HBoxContainer:
	return holding(HBoxContainer.new(), children)


static func flow(children: Array = []) -> HFlowContainer:
	return holding(HFlowContainer.new(), children)


static func wide(control: Control) -> Control:
	control.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	return control


static func tall(control: Control) -> Control:
	control.size_flags_vertical = Control.SIZE_EXPAND_FILL
	return control


static func scrolling(content: Control) -> ScrollContainer:
	var scroll := ScrollContainer.new()
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	scroll.add_child(wide(content))
	return tall(scroll)


static func clear(parent: Node) -> void:
	for child: Node in parent.get_children():
		parent.remove_child(child)
		child.queue_free()
