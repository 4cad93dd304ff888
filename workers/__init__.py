"""What runs in the background: the agent loop, its roles and tools, and verification."""
