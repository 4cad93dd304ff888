extends Control

@onready var start: Button = $Start


func _ready() -> void:
	start.grab_focus()


func _on_start_pressed() -> void:
	get_tree().change_scene_to_file("res://level.tscn")
