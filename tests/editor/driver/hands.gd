@tool
extends RefCounted
## What a test's script may call. Controls are found as a person finds them: by what they show.

var scene: Node:
	get:
		return EditorInterface.get_edited_scene_root()


func dock():
	for one in EditorInterface.get_base_control().find_children("*", "EditorDock", true, false):
		if one.title == "Playproof":
			return one


func controls(kind = "Control"):
	return dock().find_children("*", kind, true, false).filter(
		func(one): return one.is_visible_in_tree() and one.get_window().visible
	)


func text_of(control):
	if control is RichTextLabel:
		return control.get_parsed_text()
	return control.title if control is FoldableContainer else str(control.get("text"))


func shown():
	return "\n".join(controls().map(text_of).filter(func(text): return text != "<null>"))


## The last, since a dialog comes after what opened it.
func named(name, kind):
	var found = controls(kind).filter(
		func(one): return name in [text_of(one), one.tooltip_text, one.accessibility_name]
	)
	var in_dialog = found.filter(func(one): return one.get_window() != dock().get_window())
	return (in_dialog if in_dialog else found).pop_back()


func press(name):
	var button = named(name, "Button")
	if button == null or button.disabled:
		return false
	button.pressed.emit()
	return true


func fill(hint, text):
	for field in controls("LineEdit") + controls("TextEdit"):
		if field.placeholder_text.begins_with(hint):
			field.text = text
			return field


func choose(name, item):
	var popup = named(name, "Button").get_popup()
	for index in popup.item_count:
		if popup.get_item_text(index) == item:
			popup.index_pressed.emit(index)
			return true
	return false


## With the mouse, on the first letters of the text that starts so. Gives the script then open.
func click(start):
	var label = controls("RichTextLabel").filter(func(one): return text_of(one).begins_with(start))[-1]
	controls("ScrollContainer")[0].ensure_control_visible(label)
	await label.get_tree().process_frame
	RenderingServer.force_draw()
	click_at(label.global_position + Vector2(12, 8))
	return EditorInterface.get_script_editor().get_current_script()


## In the editor's own dialog for choosing a resource.
func pick(path):
	var base = EditorInterface.get_base_control()
	var dialog = base.find_children("*", "EditorQuickOpenDialog", true, false)[0]
	var field = dialog.find_children("*", "LineEdit", true, false)[0]
	field.text = path
	field.text_changed.emit(path)
	await base.get_tree().process_frame
	dialog.get_ok_button().pressed.emit()


func tab(title):
	controls("TabContainer")[0].get_node(title).show()


func history():
	var manager = EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(scene))


func edit(path, property, value):
	var manager = EditorInterface.get_editor_undo_redo()
	var node = scene.get_node(path)
	manager.create_action("Set " + property)
	manager.add_do_property(node, property, value)
	manager.add_undo_property(node, property, node.get(property))
	manager.commit_action()


## An item of the editor's Scene menu, such as Undo.
func menu(start):
	var bar = EditorInterface.get_base_control().find_children("*", "MenuBar", true, false)[0]
	var popup = bar.get_menu_popup(0)
	for index in popup.item_count:
		if popup.get_item_text(index) == start:
			popup.id_pressed.emit(popup.get_item_id(index))
			return true


func code():
	return EditorInterface.get_script_editor().get_current_editor().get_base_editor()


func screenshot(file):
	RenderingServer.force_draw()
	dock().get_viewport().get_texture().get_image().save_png(file)


## With the mouse, at a point of the editor's window.
func click_at(point):
	var events = [InputEventMouseMotion.new(), InputEventMouseButton.new()]
	events[1].button_index = MOUSE_BUTTON_LEFT
	events.append(events[1].duplicate())
	events[1].pressed = true
	for event in events:
		event.position = point
		dock().get_viewport().push_input(event)


func middle_of(name):
	var point = named(name, "Button").get_global_rect().get_center()
	return [point.x, point.y]


func has_dialog():
	return controls().any(func(one): return one.get_window() != dock().get_window())


## Whether the two pictures that are shown side by side are there, and differ.
func pictures_differ():
	var sides = ["Before", "After"].map(func(side): return named(side, "Button"))
	if sides.any(func(side): return side == null or side.icon == null):
		return false
	return sides[0].icon.get_image().get_data() != sides[1].icon.get_image().get_data()


func warnings_in_debugger():
	var debugger = EditorInterface.get_base_control().find_children("*", "EditorDebuggerNode", true, false)[0]
	var found = []
	for tabs in debugger.find_children("*", "TabContainer", true, false):
		for page in tabs.get_children().filter(func(one): return one.name.begins_with("Errors")):
			var top = page.find_children("*", "Tree", true, false)[0].get_root()
			found += top.get_children().map(func(item): return item.get_text(1)) if top else []
	return found
