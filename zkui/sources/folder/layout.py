"""The names that mean something in a folder, for its reader and its writer."""

DATA_FILE = "zknode.data"
"""Holds the value of the node that its folder stands for."""
HIDDEN = "."
"""Starts the names that are no part of the tree, such as `.git`."""
HIDDEN_GLOB = f"{HIDDEN}*"
