"""The safe way to restart a server that has clients."""


def restart(server, *relays, wipe=False):
    """Every client that is still open must be connected through one of the relays.

    A server that is starting can accept a connection and never answer it, which hangs the client or
    costs it its session. The relays therefore let nobody through until the server serves.
    """
    for relay in relays:
        relay.cut(stay_down=True)
    server.restart(wipe)
    for relay in relays:
        relay.resume()
