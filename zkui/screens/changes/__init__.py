"""An operation while it runs, its plan to agree to, and the history of those that ran."""
