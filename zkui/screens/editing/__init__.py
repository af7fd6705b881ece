"""Dialogs that hold the user's work on one node: its value, its ACL, or a new one."""
