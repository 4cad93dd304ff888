"""What a sandbox keeps from one tree to the next, so that an edit costs what it changed."""
