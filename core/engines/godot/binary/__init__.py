"""Which Godot checks a project, and where it comes from."""
