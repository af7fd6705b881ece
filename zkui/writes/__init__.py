"""Plans, the one policy for writes, and undo. No other code changes a server."""
