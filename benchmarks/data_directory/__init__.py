"""The tools that read a data directory, timed beside those of Apache."""
