"""Which servers make up the ensemble, and changing that."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zkui.connections import replies, requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import OutcomeUnknown, ServerError, Unimplemented, Unsupported
from zkui.connections.requests import Op, Request
from zkui.errors import InputError
from zkui.files import decode_text, read_limited
from zkui.writes.reconfig import send_reconfig
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.stat import Stat

CONFIG = f"{paths.SYSTEM}/config"
LARGEST_FILE = 1_000_000

_SETTING = re.compile(
    r"""((?:server|group|weight)\.[0-9]+|version)\s*[=:\s]\s*([^\s"']+)""", re.IGNORECASE
)


class Member(NamedTuple):
    id: int
    address: str
    """Where the other members reach it: host:quorum port:election port."""
    role: str
    client_address: str | None


class Membership(NamedTuple):
    text: str
    """As the server gives it. A standalone server's is empty."""
    stat: Stat

    @classmethod
    def of(cls, value: replies.Value) -> "Membership":
        return cls((value[0] or b"").decode(errors="replace"), value[1])

    @property
    def version(self) -> str:
        """In hex."""
        found = re.search(r"^version=(\w+)", self.text, re.MULTILINE)
        return found[1] if found else ""

    @property
    def members(self) -> list[Member]:
        return members_listed(self.text)


def members_listed(configuration: str) -> list[Member]:
    lines = re.findall(
        r"^server\.([0-9]{1,19})=([^;\n]*?)(?::(participant|observer))?(?:;(.*))?$",
        configuration,
        re.MULTILINE,
    )
    return [
        Member(int(number), address, role or "participant", clients or None)
        for number, address, role, clients in lines
    ]


class Reconfiguration(NamedTuple):
    """Either who joins and leaves, or all the members. Each is a list with commas."""

    joining: str = ""
    leaving: str = ""
    members: str = ""
    version: int = requests.ANY_VERSION

    def __str__(self) -> str:
        parts = {"add": self.joining, "remove": self.leaving, "make the members": self.members}
        return "; ".join(f"{verb} {printable(what)}" for verb, what in parts.items() if what)


def read(client: Client) -> Membership:
    """From outside the chroot, if there is one."""
    require_support(client)
    unprefixed = Request(Op.GET_DATA, None, requests.get(CONFIG).body(""), replies.value)
    with _about_config():
        return Membership.of(client.call(unprefixed))


def require_support(client: Client) -> None:
    client.require(Capability.MEMBER_LIST)


def reconfigure(client: Client, change: Reconfiguration, *, confirmed: bool) -> Membership:
    """The journal does not record it, so undo cannot revert it."""
    try:
        with _about_config():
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
def _about_config() -> Iterator[None]:
    """These requests have no path of their own for an error to name."""
    try:
        yield
    except ServerError as error:
        error.path = CONFIG
        raise
