"""Functions that read a server and build the `Plan` of a write. They change nothing."""
