"""Making assets with paid models, and putting them into a game."""
