"""Reads a server's audit log, the only file that ties a session to an address and a user."""

import contextlib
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
_OVERLAP = 16_384
"""How much is read again when a file has grown, since it may have ended in half a line."""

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


class AuditLogs:
    """Some audit logs, which a server may still be writing."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.clients: dict[int, SessionClient] = {}
        """The client of each session, by its id as a signed number."""
        self._ends = {file: _end_of(file) for file in files}
        for file in self._ends:
            self._read(file, 0)

    def refresh(self) -> None:
        """Take in what has been added to each file, or the new file that has its name."""
        for file, old in self._ends.items():
            if (new := _end_of(file)) == old or _is_packed(file):
                continue
            has_grown = new.inode == old.inode and new.size > old.size
            # It is missing for a moment while it is rotated, and may then start with other lines.
            with contextlib.suppress(InputError):
                self._read(file, max(old.size - _OVERLAP, 0) if has_grown else 0)
                self._ends[file] = new

    def _read(self, file: Path, start: int) -> None:
        for digits, users, address in _entries(file, start):
            session = int.from_bytes(bytes.fromhex(digits.zfill(16)), signed=True)
            client = SessionClient((address,), _logins(users or "", address))
            self.clients[session] = self.clients.get(session, SessionClient()).merged(client)


class _AuditFileEnd(NamedTuple):
    inode: int
    size: int


def _end_of(file: Path) -> _AuditFileEnd:
    try:
        status = file.stat()
    except OSError:
        return _AuditFileEnd(0, 0)
    return _AuditFileEnd(status.st_ino, status.st_size if file.is_file() else 0)


def _is_packed(file: Path) -> bool:
    return file.suffix.lower() == ".gz"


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


def _entries(file: Path, start: int) -> list[tuple[str, str | None, str]]:
    """The distinct combinations of session, users and address, in order."""
    found: dict[tuple[str, str | None, str], None] = {}
    is_audit_log, is_empty = False, True
    try:
        for line in _lines(file, start):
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


def _lines(file: Path, start: int) -> Iterator[str]:
    """The lines that begin after this offset, or all from 0."""
    opener = gzip.open if _is_packed(file) else open
    with opener(file, "rt", encoding="utf-8-sig", errors="replace") as stream:
        if start:
            stream.seek(start)
        is_start = not start
        while piece := stream.readline(LONGEST_LINE):
            if is_start:
                yield piece
            is_start = piece.endswith("\n")
