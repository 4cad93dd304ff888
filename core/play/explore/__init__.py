"""The explorer: plays a game that it knows nothing of, to reach as much of it as it can.

It makes moves that are ordinary playtest steps (`moves`), and favours those that have paid on the
screen that it is on (`policy`). It learns what the player is from how things answer the inputs
(`controls`). Where a move showed something new (`features`), the place is kept (`archive`), and
play goes back there once it has gone stale. A `lane` does this on one live game; `explorer` runs
several side by side. What is worth keeping for later becomes the `corpus`.
"""
