"""Reads the ensemble's list of members, and sends a reconfiguration."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zkui.connections import replies, requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import OutcomeUnknown, ServerError, Unimplemented, Unsupported
from zkui.connections.requests import Opcode, Request
from zkui.errors import InputError
from zkui.files import decode_text, read_limited
from zkui.writes.reconfig import send_reconfig
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.stat import Stat

CONFIG = f"{paths.SYSTEM}/config"
KEEPER_CONFIG = "/keeper/config"
VOTER, OBSERVER = "participant", "observer"
LARGEST_FILE = 1_000_000

_MEMBER = re.compile(
    rf"^server\.([0-9]{{1,19}})=([^;\n]*?)(?::({VOTER}|{OBSERVER}))?(?:;(.*))?$", re.MULTILINE
)
_KEEPER_MEMBER = re.compile(rf"^server\.([0-9]{{1,19}})=([^;\n]*);({VOTER}|learner);", re.MULTILINE)
_SETTING = re.compile(
    r"""((?:server|group|weight)\.[0-9]+|version)\s*[=:\s]\s*([^\s"']+)""", re.IGNORECASE
)


class Member(NamedTuple):
    id: int
    address: str
    """Where the other members reach it: host:quorum port:election port, or Keeper's host:port."""
    role: str
    client_address: str | None

    @property
    def votes(self) -> bool:
        return self.role == VOTER


class Membership(NamedTuple):
    """The configuration node. Its text is empty on a standalone ZooKeeper."""

    text: str
    stat: Stat

    @classmethod
    def of(cls, value: replies.Value) -> "Membership":
        return cls((value[0] or b"").decode(errors="replace"), value[1])

    @property
    def version(self) -> str:
        """The configuration's version in hex. Keeper's has none, so there it is empty."""
        found = re.search(r"^version=(\w+)", self.text, re.MULTILINE)
        return found[1] if found else ""

    @property
    def members(self) -> list[Member]:
        return members_listed(self.text)


def is_weighted(configuration: str) -> bool:
    """Whether it has groups or weights, so that a quorum is not a plain majority."""
    return bool(re.search(r"^(group|weight)\.", configuration, re.MULTILINE))


def members_listed(configuration: str) -> list[Member]:
    if lines := _KEEPER_MEMBER.findall(configuration):
        return [Member(int(n), at, VOTER if r == VOTER else OBSERVER, None) for n, at, r in lines]
    return [
        Member(int(number), address, role or VOTER, clients or None)
        for number, address, role, clients in _MEMBER.findall(configuration)
    ]


class Reconfiguration(NamedTuple):
    """A change: either who joins and leaves, or all the new members. Each is comma-separated."""

    joining: str = ""
    leaving: str = ""
    members: str = ""
    version: int = requests.ANY_VERSION

    def __str__(self) -> str:
        parts = {"add": self.joining, "remove": self.leaving, "make the members": self.members}
        return "; ".join(f"{verb} {printable(what)}" for verb, what in parts.items() if what)


def config_path(client: Client) -> str:
    """The node that lists the members. Raises if the server is too old to have one."""
    if client.is_keeper:
        return KEEPER_CONFIG
    client.require(Capability.MEMBER_LIST)
    return CONFIG


def read(client: Client) -> Membership:
    """Read the configuration node, even if it is outside the chroot."""
    path = config_path(client)
    unprefixed = Request(Opcode.GET_DATA, None, requests.get(path).body(""), replies.value)
    with _errors_naming(path):
        return Membership.of(client.call(unprefixed))


def reconfigure(client: Client, change: Reconfiguration, *, confirmed: bool) -> Membership:
    """Change the members. The journal does not record this, so undo cannot revert it."""
    try:
        with _errors_naming(CONFIG):
            return Membership.of(send_reconfig(client, *change, confirmed=confirmed))
    except Unimplemented:
        raise Unsupported("A standalone server cannot be reconfigured.") from None
    except OutcomeUnknown:
        # A member that is removed drops its clients, and with them the reply.
        client.call(requests.sync(paths.ROOT))
        now, leaving = read(client), set(change.leaving.replace(" ", "").split(","))
        if change.joining or change.members or leaving & {str(m.id) for m in now.members}:
            raise OutcomeUnknown(
                "The connection was lost during the reconfiguration. It may or may not have "
                "happened: look at `members` before you repeat it."
            ) from None
        return now


def members_in(file: Path) -> str:
    """The members that a dynamic configuration file lists."""
    text = decode_text(read_limited(file, LARGEST_FILE), file)
    settings: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith(("#", "!")):
            continue
        if not (setting := _SETTING.fullmatch(line)):
            raise InputError(
                f"{file}, line {number}: expected server.ID=host:port:port;port, "
                "with no quotes and no comment after it."
            )
        if settings.setdefault(setting[1].lower(), setting[2]) != setting[2]:
            raise InputError(f"{file}, line {number}: {setting[1]} is given twice.")
    if not any(key.startswith("server.") for key in settings):
        raise InputError(f"{file} lists no servers.")
    return ",".join(f"{key}={value}" for key, value in settings.items() if key != "version")


@contextlib.contextmanager
def _errors_naming(path: str) -> Iterator[None]:
    """Give server errors a path, for requests that have none of their own."""
    try:
        yield
    except ServerError as error:
        error.path = path
        raise
