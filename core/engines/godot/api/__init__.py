"""The API of the Godot that a project is checked with."""
