"""Sandboxes, and the toolchains that they are made from."""
