"""A server's data directory: its snapshots and transaction logs."""
