"""Drives Chromium from inside the sandbox. It is copied there, and needs no packages."""
