"""Export, import, diff, copy, move, edits and undo from start to end, for any front end."""
