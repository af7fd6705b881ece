"""The interface of a SASL mechanism, and its errors."""

from collections.abc import Callable
from typing import Protocol

Send = Callable[[bytes], bytes | None]
"""Trades a token for the server's. Raises `Rejected` if the server ends the login.

None is no success: a server with no JAAS section answers so, as does one that lets a failed
client stay on, anonymous (allowSaslFailedClients).
"""

NO_SASL = "It has no JAAS `Server` section, or has SASL switched off"


class Rejected(Exception):
    pass


class LoginFailed(Exception):
    """A failed login. Its text is the cause, and is shown after the server's address."""


class Mechanism(Protocol):
    user: str | None
    """The user's name. Kerberos knows it only once it has a ticket."""

    def log_in(self, host: str, send: Send) -> None: ...
