"""Sends a checked plan to the server in batches, and retries it where that is allowed."""
