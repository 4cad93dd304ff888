"""Making a game from an idea: its setup, what the gate demands of it, and how far it has got."""
