"""Finds what is about to go wrong in a tree and in its ensemble."""
