"""From what Godot logs to findings."""
