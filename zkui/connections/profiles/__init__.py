"""Saved profiles: their file, their names and their passwords."""
