"""The browser on a data directory: its timeline, a node's history, and restoring."""
