"""Playtests and autoplay."""
