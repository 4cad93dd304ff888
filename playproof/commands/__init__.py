"""One module per command. `playproof.cli` loads only the one that was asked for."""
