extends Node

signal changed(points: int)

var points: int = 0


func add(amount: int) -> void:
	points += amount
	changed.emit(points)
