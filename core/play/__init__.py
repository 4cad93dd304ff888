"""Playing a game, whatever its engine: the playtest format, and the checks that are built on it."""
