"""The project's own GUT and gdUnit4 suites."""
