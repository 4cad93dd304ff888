"""The agent: one loop, the roles that it plays, and their tools."""
