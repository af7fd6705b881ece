"""Reads what members list about their clients: `cons`, `dump`, `wchp` and `wchc`.

Each comes as a four-letter word's text or as the AdminServer's JSON. Session ids are signed here,
as in a stat, though the text has them unsigned.
"""

import contextlib
import ipaddress
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from zkui.connections.profile import Endpoint
from zkui.ensemble.admin_queries import NoAnswer, Reply
from zkui.errors import ZkuiError

T = TypeVar("T")

_NOT_SERVING = "This ZooKeeper instance is not currently serving requests"
_CONNECTION = re.compile(r"^ (\S+)\[[0-9a-f]+\]\((queued=.*)\)$", re.MULTILINE)
_ID = "0x[0-9a-f]{1,16}"
_TRACKED = re.compile(rf"^\t?({_ID})(?:\t([0-9]+)ms)?$", re.MULTILINE)

# In the order of `Connection`'s figures: the name in the text, and in the JSON.
_FIGURES = {
    "to": "session_timeout",
    "est": "established",
    "queued": "outstanding_requests",
    "recved": "packets_received",
    "sent": "packets_sent",
    "llat": "last_latency",
    "avglat": "avg_latency",
    "maxlat": "max_latency",
}


class Connection(NamedTuple):
    session_id: int
    address: str
    last_operation: str
    timeout_ms: int
    established_ms: int
    queued: int
    received: int
    sent: int
    last_latency_ms: int
    average_latency_ms: int
    max_latency_ms: int


class SessionDump(NamedTuple):
    timeouts: dict[int, int | None]
    """Every session that the member knows of. Only followers and observers give the timeouts."""
    ephemerals: dict[int, list[str]]


def session_id(spelt: str | int) -> int:
    number = int(spelt, 0) if isinstance(spelt, str) else spelt
    return (number + 2**63) % 2**64 - 2**63


def address(java: str) -> str:
    """From `name/ip:port`, where IPv6 is written in full, and in brackets only from Java 14."""
    host, _, port = java.rpartition("/")[2].rpartition(":")
    host = host.strip("[]")
    with contextlib.suppress(ValueError):
        host = str(ipaddress.ip_address(host))
    return str(Endpoint(host, int(port))) if port.isdecimal() else "unknown"


def parsed(parse: Callable[[Reply], T], reply: Reply | ZkuiError) -> T | ZkuiError:
    """A member's answer as `parse` reads it, or why there is none."""
    if isinstance(reply, ZkuiError):
        return reply
    if isinstance(reply, str) and reply.startswith(_NOT_SERVING):
        return NoAnswer("It is not serving requests.")
    if not reply:
        return NoAnswer("It closed the connection without an answer.")
    try:
        return parse(reply)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return NoAnswer("Its answer is not ZooKeeper's.")


def connections(reply: Reply) -> list[Connection]:
    """Those that have a session. The one that asked has none."""
    if isinstance(reply, str):
        lines = _CONNECTION.findall(reply)
        if not lines and reply.strip():
            raise ValueError("no connection is listed")
        listed = ((where, dict(p.split("=", 1) for p in rest.split(","))) for where, rest in lines)
        found = [_connection(f["sid"], at, f["lop"], f, _FIGURES) for at, f in listed if "sid" in f]
    else:
        found = [
            _connection(
                f["session_id"],
                f["remote_socket_address"] or "",
                f["last_operation"],
                f,
                _FIGURES.values(),
            )
            for f in (*reply["connections"], *reply.get("secure_connections", ()))
        ]
    return [connection for connection in found if connection.session_id]


def _connection(
    session: str | int, where: str, operation: str, fields: Mapping[str, Any], names: Iterable[str]
) -> Connection:
    figures = (int(float(fields[name])) for name in names)
    return Connection(session_id(session), address(where), str(operation), *figures)


def dump(reply: Reply) -> SessionDump:
    if isinstance(reply, str):
        tracker, owned = reply.split("ephemeral nodes dump:\n", 1)
        timeouts = {session_id(s): int(ms) if ms else None for s, ms in _TRACKED.findall(tracker)}
        groups: Iterable[tuple[str, list[str]]] = (
            (heading[:-1], nodes)
            for heading, nodes in _groups(owned)
            if re.fullmatch(f"{_ID}:", heading)
        )
    else:
        expiring = reply["expiry_time_to_session_ids"].values()
        timeouts = {session_id(session): None for sessions in expiring for session in sessions}
        groups = reply["session_id_to_ephemeral_paths"].items()
    return SessionDump(
        timeouts, {session_id(owner): sorted(nodes) for owner, nodes in groups if nodes}
    )


def watches_by_path(reply: Reply) -> set[tuple[int, str]]:
    """Each watch in `wchp`, as its session and path."""
    groups = _groups(reply) if isinstance(reply, str) else reply["path_to_session_ids"].items()
    return {(session_id(session), path) for path, sessions in groups for session in sessions}


def watches_by_session(reply: Reply) -> set[tuple[int, str]]:
    """The same from `wchc`."""
    key = "session_id_to_watched_paths"
    groups = _groups(reply) if isinstance(reply, str) else reply[key].items()
    return {(session_id(session), path) for session, nodes in groups for path in nodes}


def _groups(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each heading with its indented lines. Not by `splitlines`: a name may hold U+2028."""
    for group in re.split(r"\n(?!\t)", text):
        heading, *items = group.split("\n\t")
        yield heading, items
