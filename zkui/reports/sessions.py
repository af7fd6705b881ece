"""The report of sessions, or of the ephemerals that they own."""

from collections.abc import Iterable, Iterator

from zkui.connections.client import Client
from zkui.ensemble.sessions import (
    ClientSession,
    SessionList,
    nobody_answered,
    problem_notes,
)
from zkui.errors import ZkuiError
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import paths, units
from zkui.znodes.stat import hex_id
from zkui.znodes.text_spans import Span

MOST_DETAILS = 500

_COLUMNS = (
    Column("session", "accent"),
    Column("address"),
    Column("timeout", right_aligned=True),
    Column("last"),
    Column("latency", right_aligned=True),
    Column("queued", right_aligned=True),
    Column("eph.", right_aligned=True),
    Column("member", "muted"),
)


def within_chroot(whole: str, chroot: str) -> str | None:
    return paths.relative(whole, chroot) if paths.is_within(whole, chroot) else None


def path_span(whole: str, chroot: str) -> Span:
    path = within_chroot(whole, chroot)
    return (path, "plain") if path else (f"outside the chroot: {whole}", "muted")


def paths_json(whole_paths: Iterable[str], chroot: str, key: str) -> dict[str, list[str]]:
    found = [(whole, within_chroot(whole, chroot)) for whole in whole_paths]
    return {
        key: [path for _, path in found if path],
        "outside_chroot": [whole for whole, path in found if not path],
    }


def path_details(whole_paths: list[str], chroot: str) -> Iterator[Span]:
    yield from (path_span(whole, chroot) for whole in whole_paths[:MOST_DETAILS])
    if len(whole_paths) > MOST_DETAILS:
        yield f"… and {len(whole_paths) - MOST_DETAILS:,} more", "muted"


def report(
    client: Client, listing: SessionList, *, ephemerals: bool = False, narrow: bool = False
) -> Report:
    """A row for each session or each ephemeral. `narrow` leaves out the member column."""
    dumped_at, chroot = listing.dumped_at, client.profile.chroot
    if isinstance(dumped_at, ZkuiError):
        if not listing.answered:
            raise nobody_answered(listing.problems, "cons,dump")
        if ephemerals:
            raise dumped_at
        note = f"Ephemerals are not shown. {dumped_at}"
    else:
        note = f"Ephemerals and unconnected sessions are as of {units.clock(dumped_at)}."
    sessions = sorted(listing.sessions, key=lambda s: (s.connection is None, s.id % 2**64))
    unconnected = sum(session.connection is None for session in sessions)
    parts = [units.count(len(sessions), "session")]
    if unconnected:
        parts.append(f"{unconnected:,} with no connection listed")
    if not isinstance(dumped_at, ZkuiError):
        parts.append(units.count(sum(len(s.ephemerals or ()) for s in sessions), "ephemeral"))
    notes = [*problem_notes(client, listing.problems), note]
    if unconnected and not client.is_keeper:
        notes.append("A member lists only the clients of the port asked: TLS or plain, not both.")
    data = {
        "sessions": [_json(session, chroot) for session in sessions],
        "problems": {str(member): str(why) for member, why in listing.problems.items()},
    }
    headline = [(" · ".join(parts), "notice" if listing.problems else "plain")]
    if ephemerals:
        owned = sorted((whole, s.id, _address(s)) for s in sessions for whole in s.ephemerals or ())
        rows = [
            Row((n, whole), [path_span(whole, chroot), hex_id(n), at], within_chroot(whole, chroot))
            for whole, n, at in owned
        ]
        return Report((Column("ephemeral"), *_COLUMNS[:2]), rows, data, headline, notes)
    columns = _COLUMNS[:-1] if narrow else _COLUMNS
    rows = [_row(session, chroot, len(columns)) for session in sessions]
    return Report(columns, rows, data, headline, notes)


def _address(session: ClientSession) -> Span:
    found = session.connection
    return (found.address, "plain") if found else ("none listed", "notice")


def _row(session: ClientSession, chroot: str, width: int) -> Row:
    found, owned = session.connection, session.ephemerals
    queued = found.queued if found else None
    cells: list[str | Span] = [
        hex_id(session.id),
        _address(session),
        "-" if session.timeout_ms is None else f"{session.timeout_ms / 1000:g} s",
        found.last_operation if found else "-",
        f"{found.average_latency_ms} ms" if found else "-",
        "-" if queued is None else (str(queued), "notice" if queued else "plain"),
        "?" if owned is None else str(len(owned)),
        str(session.member or "-"),
    ]
    about = ["No member lists its connection. Unless it has one, it will expire."]
    if found:
        about = [
            f"{found.address} connected to {session.member} {units.age(found.established_ms)}",
            f"{found.received:,} packets in, {found.sent:,} out · latency: last "
            f"{found.last_latency_ms} ms, highest {found.max_latency_ms} ms",
        ]
    details = [*((line, "muted") for line in about), *path_details(owned or [], chroot)]
    first = next(filter(None, (within_chroot(whole, chroot) for whole in owned or ())), None)
    return Row(session.id, cells[:width], first, details)


def _json(session: ClientSession, chroot: str) -> dict[str, object]:
    connection = session.connection._asdict() if session.connection else {}
    owned = paths_json(session.ephemerals or (), chroot, "ephemerals")
    return {
        "session": hex_id(session.id),
        "member": session.member and str(session.member),
        "address": None,
        "timeout_ms": session.timeout_ms,
        **{key: value for key, value in connection.items() if key != "session_id"},
        **(dict.fromkeys(owned) if session.ephemerals is None else owned),
    }
