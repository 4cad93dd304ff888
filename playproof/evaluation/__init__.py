"""Frozen cases that measure a model in the real pipeline."""
