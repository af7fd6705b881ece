"""A real, throwaway ensemble on loopback."""

import contextlib
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Self

from zkui.connections.profile import Credentials, Login, PasswordSource, Profile, Secret
from zkui.demo.ports import Port
from zkui.demo.server import Server
from zkui.znodes.acl import digest_id

SUPER_USER = "super"

# In ticks of 200 ms. Members that share a busy machine must not time each other out.
_SETTINGS = {"initLimit": 100, "syncLimit": 50, "electionPortBindRetry": 20}
_RECONFIGURABLE = {"reconfigEnabled": "true", "standaloneEnabled": "false"}


class Ensemble:
    """An ensemble that runs inside a `with` block. `members` has its servers, voters first.

    With `dynamic` off, the configuration has no client addresses, as on ZooKeeper 3.4.
    `make_server` takes the arguments of `Server`.
    """

    def __init__(
        self,
        voters: int = 3,
        observers: int = 1,
        settings: Mapping[str, object] | None = None,
        java_options: Sequence[str] = (),
        *,
        dynamic: bool = True,
        make_server: Callable[..., Server] = Server,
    ) -> None:
        self.members: dict[int, Server] = {}
        self.lines: dict[int, str] = {}
        """What follows `server.ID=` for each member."""
        self.super_password = Secret(secrets.token_hex(16))
        digest = digest_id(SUPER_USER, self.super_password)
        self._settings = {
            **_SETTINGS,
            **(_RECONFIGURABLE if dynamic else {}),
            "DigestAuthenticationProvider.superDigest": digest,
            **(settings or {}),
        }
        self._roles = ["participant"] * voters + ["observer"] * observers
        self._java_options, self._dynamic, self._make_server = java_options, dynamic, make_server
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        try:
            for role in self._roles:
                self.prepare(role)
            self.start(*self.members)
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def prepare(self, role: str = "participant") -> int:
        """Add a server without starting it, and return its id. It joins by a reconfiguration."""
        number = len(self.members) + 1
        settings = {**self._settings, "peerType": role}
        server = self._make_server(settings, self._java_options, files={"myid": str(number)})
        self._cleanup.callback(server.close)
        server.reserve_ports()
        quorum, election = Port(), Port()
        self._cleanup.callback(quorum.release)
        self._cleanup.callback(election.release)
        clients = f";{server.address}" if self._dynamic and server.release >= (3, 5) else ""
        self.lines[number] = f"{server.host}:{quorum.number}:{election.number}:{role}{clients}"
        self.members[number] = server
        return number

    def start(self, *ids: int) -> None:
        """Start or restart these members together, and return once they serve."""
        for number in ids:
            server = self.members[number]
            server.settings |= {f"server.{n}": line for n, line in self.lines.items()}
            server.launch()
        for number in ids:
            self.members[number].wait_until_serving()

    @property
    def profile(self) -> Profile:
        return Profile("ensemble", tuple(server.endpoint for server in self.members.values()))

    @property
    def super_profile(self) -> Profile:
        """A profile for the super user, who may reconfigure and passes every ACL."""
        password = PasswordSource(literal=self.super_password)
        return self.profile._replace(digest=Login(SUPER_USER, password))

    @property
    def super_credentials(self) -> Credentials:
        return Credentials(self.super_password)
