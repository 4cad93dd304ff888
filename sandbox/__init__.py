"""Isolation, toolchains and the fetching of dependencies. No Django."""
