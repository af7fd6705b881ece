"""Moving around the tree, and finding and viewing nodes. Nothing here writes to the server."""
