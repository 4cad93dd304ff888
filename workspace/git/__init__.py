"""Projects as git trees, and the ways files enter and leave them."""
