"""Reaching servers through an SSH bastion."""
