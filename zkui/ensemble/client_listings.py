"""Parses what members list about their clients: `cons`, `dump`, `wchp` and `wchc`.

Each comes as ZooKeeper's text, ClickHouse Keeper's text or the AdminServer's JSON. Session ids are
signed here, as in a stat, though the text has them unsigned.
"""

import contextlib
import ipaddress
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from zkui.connections.profile import Endpoint
from zkui.ensemble.admin_queries import NoAnswer, Reply
from zkui.ensemble.server_stats import is_not_serving
from zkui.errors import ZkuiError

T = TypeVar("T")

_CONNECTION = re.compile(r"^ (\S+?)(?:\[[0-9a-f]+\])?\(((?:queued|recved)=.*)\)$", re.MULTILINE)
_NO_SESSION = (0, -1)
"""The session id of a connection that has none, on ZooKeeper and on Keeper."""
_ID = "0x[0-9a-f]{1,16}"
_KNOWN_SESSION = re.compile(rf"^\t?({_ID})(?:\t([0-9]+)ms)?$", re.MULTILINE)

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
    """One client's line of `cons`."""

    session_id: int
    address: str
    last_operation: str
    timeout_ms: int
    established_ms: int
    queued: int | None
    """Keeper does not report it."""
    received: int
    sent: int
    last_latency_ms: int
    average_latency_ms: int
    max_latency_ms: int


class SessionDump(NamedTuple):
    timeouts: dict[int, int | None]
    """Every session that the member knows of. Only ZooKeeper's non-leaders give the timeouts."""
    ephemerals: dict[int, list[str]]


def session_id(written: str | int) -> int:
    number = int(written, 0) if isinstance(written, str) else written
    return (number + 2**63) % 2**64 - 2**63


def address(written: str) -> str:
    """Normalise `[name/]ip:port`. Java writes IPv6 in full, and before Java 14 without brackets."""
    host, _, port = written.rpartition("/")[2].rpartition(":")
    host = host.strip("[]")
    with contextlib.suppress(ValueError):
        ip = ipaddress.ip_address(host)
        host = str(getattr(ip, "ipv4_mapped", None) or ip)
    return str(Endpoint(host, int(port))) if port.isdecimal() else "unknown"


def parsed(parse: Callable[[Reply], T], reply: Reply | ZkuiError) -> T | ZkuiError:
    """A member's reply as `parse` reads it, or the error that says why it cannot be read."""
    if isinstance(reply, ZkuiError):
        return reply
    if is_not_serving(reply):
        return NoAnswer("It is not serving requests.")
    try:
        return parse(reply)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return NoAnswer("Its answer is not ZooKeeper's.")


def connections(reply: Reply) -> list[Connection]:
    """The connections in `cons` that have a session, which leaves out the one that asked."""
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
    return [connection for connection in found if connection.session_id not in _NO_SESSION]


def _connection(
    session: str | int, where: str, operation: str, fields: Mapping[str, Any], names: Iterable[str]
) -> Connection:
    figures: list[Any] = [
        None if name == "queued" and name not in fields else int(float(fields[name]))
        for name in names
    ]
    return Connection(session_id(session), address(where), str(operation), *figures)


def dump(reply: Reply) -> SessionDump:
    if isinstance(reply, str):
        is_keeper = reply.startswith("Sessions dump (")
        divider = "Sessions with Ephemerals (" if is_keeper else "ephemeral nodes dump:\n"
        known, owned = reply.split(divider, 1)
        timeouts = {
            session_id(s): int(ms) if ms else None for s, ms in _KNOWN_SESSION.findall(known)
        }
        groups: Iterable[tuple[str, list[str]]] = (
            (heading.removesuffix(":"), nodes)
            for heading, nodes in _groups(owned)
            if re.fullmatch(f"{_ID}:?", heading)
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
    """Each watch in `wchc`, as its session and path."""
    key = "session_id_to_watched_paths"
    groups = _groups(reply) if isinstance(reply, str) else reply[key].items()
    return {(session_id(session), path) for session, nodes in groups for path in nodes}


def _groups(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each heading with its indented lines. `splitlines` would split a name at U+2028."""
    for group in re.split(r"\n(?!\t)", text):
        heading, *items = group.split("\n\t")
        yield heading, items
