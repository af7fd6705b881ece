"""Sends ZooKeeper's four-letter words, which need no session."""

import ssl

from zkui.connections.dial import dial
from zkui.connections.errors import ConnectionLost
from zkui.connections.profile import Endpoint, Ssh


def four_letter(
    endpoint: Endpoint,
    word: str,
    tls_context: ssl.SSLContext | None = None,
    timeout: float = 30,
    argument: bytes = b"",
    *,
    via: Ssh | None,
) -> str:
    """The server's whole reply. `timeout` bounds each silence, so a long reply is never cut.

    `via` has no default, since a forgotten one would dial around the profile's tunnel.
    """
    with (
        dial(endpoint, tls_context, timeout, via) as connection,
        connection.makefile("rb") as reply,
    ):
        try:
            connection.sendall(word.encode() + argument)
            return reply.read().decode(errors="replace")
        except OSError as error:
            raise ConnectionLost(f"{endpoint} did not answer `{word}`: {error}.") from None
