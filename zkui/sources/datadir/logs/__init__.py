"""Reads and indexes transaction logs."""
