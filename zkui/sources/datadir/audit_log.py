"""Reads a server's audit log, the only file that ties a session to an address and a user."""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from zkui.errors import InputError
from zkui.znodes.printable import printable

LONGEST_LINE = 1_000_000
"""The rest of a longer line is skipped. The fields that are read stand at its start."""

# The logger's own prefix comes first, and may be anything. The server deletes a closed session's
# ephemerals under its own user name, in entries that have no address.
_ENTRY = re.compile(
    r"session=(?<![\w=/]session=)0x([0-9a-fA-F]{1,16})\t"
    r"(?:user=([^\t]*)\t)?(?:ip=([^\t]*)\t)?operation="
)
_START_OR_STOP = re.compile(r"\toperation=server(?:Start|Stop)\t")


class SessionClient(NamedTuple):
    """Who held a session. It can reconnect from another address, and log in several times."""

    addresses: tuple[str, ...] = ()
    users: tuple[str, ...] = ()

    def merged(self, other: "SessionClient") -> "SessionClient":
        return SessionClient(
            tuple(dict.fromkeys(self.addresses + other.addresses)),
            tuple(dict.fromkeys(self.users + other.users)),
        )


def read_audit_logs(files: Iterable[Path]) -> dict[int, SessionClient]:
    """The client of each session in the files, by its id as a signed number."""
    clients: dict[int, SessionClient] = {}
    for file in files:
        for digits, users, address in _entries(file):
            session = int.from_bytes(bytes.fromhex(digits.zfill(16)), signed=True)
            client = SessionClient((address,), _logins(users or "", address))
            clients[session] = clients.get(session, SessionClient()).merged(client)
    return clients


def _logins(users: str, address: str) -> tuple[str, ...]:
    """The users of an entry. The server counts the address among them, as the `ip` scheme's."""
    # Only a comma that starts no further part of a certificate's name separates two users.
    names = re.split(r",(?!\s*[A-Za-z0-9.]+=)", users)
    return tuple(
        part
        for name in names
        for part in re.split(rf"(?:^|,){re.escape(address)}(?:,|$)", name)
        if part
    )


def _entries(file: Path) -> list[tuple[str, str | None, str]]:
    """The distinct combinations of session, users and address, in order."""
    found: dict[tuple[str, str | None, str], None] = {}
    is_audit_log, is_empty = False, True
    try:
        for line in _lines(file):
            is_empty = is_empty and not line.strip()
            if entry := _ENTRY.search(line):
                is_audit_log = True
                # The server escapes nothing, so a tab in a login's name can pass for more fields.
                if entry[3] and line.count("\toperation=") == 1:
                    found[entry[1], entry[2], entry[3]] = None
            elif _START_OR_STOP.search(line):
                is_audit_log = True
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {printable(str(file))}: {cause}.") from None
    if not (is_audit_log or is_empty):
        raise InputError(
            f"{printable(str(file))} has no audit entries. A server with audit.enable=true writes "
            "them as UTF-8 lines of session=, user=, ip= and operation=, separated by tabs."
        )
    return list(found)


def _lines(file: Path) -> Iterator[str]:
    opener = gzip.open if file.suffix.lower() == ".gz" else open
    with opener(file, "rt", encoding="utf-8-sig", errors="replace") as stream:
        is_start = True
        while piece := stream.readline(LONGEST_LINE):
            if is_start:
                yield piece
            is_start = piece.endswith("\n")
