"""Serves built games, each at an origin of its own, where nothing of the portal answers."""
