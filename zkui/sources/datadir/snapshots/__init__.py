"""Reads and indexes one snapshot."""
