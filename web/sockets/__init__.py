"""WebSockets. Each is a view of the database; the channel layer only says when to look."""
