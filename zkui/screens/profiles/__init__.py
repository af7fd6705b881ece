"""Choosing a profile, and adding one."""
