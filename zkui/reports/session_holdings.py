"""The report of one session's ephemerals and watches."""

import time
from collections.abc import Sequence

from zkui.connections.client import Client
from zkui.ensemble import client_listings, server_watches
from zkui.ensemble.sessions import COSTLY_DEADLINE, ask_members
from zkui.ensemble.traffic import SessionTraffic
from zkui.errors import ZkuiError
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.reports.sessions import path_span, within_chroot
from zkui.znodes import paths, units

_COLUMNS = (Column("holds", "muted"), Column("path"))


def on_server(client: Client, session: SessionTraffic) -> Report:
    """Both listings are costly, so only the session's own member is asked."""
    member, found, notes = session.member, session.connection, []
    assert member and found
    held: dict[str, Sequence[str]] = {}
    dumps, problems = ask_members(client, "dump", client_listings.dump, [member], COSTLY_DEADLINE)
    if dumps:
        held["ephemeral"] = dumps[member].ephemerals.get(session.session, [])
    else:
        notes.append(f"Ephemerals are not shown. {problems[member]}")
    try:
        watches = server_watches.read(client, by_session=True, members=[member]).held
    except ZkuiError as error:
        notes.append(f"Watches are not shown. {error}")
    else:
        held["watch"] = sorted(path for owner, path in watches if owner == session.session)
        if not client.is_keeper:
            notes.append("Servers leave out watches on children.")
    about = [
        f"{found.address} connected to {member} {units.age(found.established_ms)}",
        f"{found.received:,} requests · latency: average {found.average_latency_ms} ms, "
        f"highest {found.max_latency_ms} ms",
    ]
    return _report(held, client.chroot, f"as of {units.clock(time.time())}", about, notes)


def in_the_past(ephemerals: Sequence[str], moment: str) -> Report:
    notes = ["A data directory holds no watches."]
    return _report({"ephemeral": ephemerals}, paths.ROOT, f"at {moment}", [], notes)


def _report(
    held: dict[str, Sequence[str]], chroot: str, when: str, about: list[str], notes: list[str]
) -> Report:
    rows = [
        Row((kind, whole), [kind, path_span(whole, chroot)], within_chroot(whole, chroot))
        for kind, whole_paths in held.items()
        for whole in whole_paths
    ]
    counts = [
        units.count(len(whole_paths), kind, "watches" if kind == "watch" else "")
        for kind, whole_paths in held.items()
    ]
    lines = [*about, f"{' and '.join(counts)}, {when}"] if counts else about
    return Report(_COLUMNS, rows, None, [(line, "plain") for line in lines], notes)
