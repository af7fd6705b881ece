"""Where nodes come from: the `Source` interface, and each kind of source but the server."""
