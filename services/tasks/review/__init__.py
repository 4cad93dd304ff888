"""What a person decides on: briefs, plans, tool calls and candidates."""
