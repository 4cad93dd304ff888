"""Packs the game as each export preset would, and finds what the pack lacks."""
