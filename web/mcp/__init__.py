"""Playproof as an MCP server."""
