"""Scenes by their structure: read, compared and edited."""
