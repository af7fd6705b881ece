"""Changing one node: its value, its ACL, creating it and deleting it."""
