"""Rebuilds the tree at one moment, from a snapshot and the log."""
