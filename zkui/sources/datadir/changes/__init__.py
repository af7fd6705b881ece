"""Who changed what: the changes in the logs, their sessions and their summary."""
