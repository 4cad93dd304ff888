"""Parsers for Godot's text formats. None needs the engine, and none raises on bad input."""
