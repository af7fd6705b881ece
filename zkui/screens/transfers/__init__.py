"""Export, import, diff, copy and move: the form of each, and the operation that it starts."""
