"""An operation's progress, the review of its plan, the history of changes, and undo."""
