"""Dialogs that find a node, or a way around the tree. None of them writes to the server."""
