"""The report of the servers' watches, by path or by session, the busiest first."""

import time

from zkui.connections.client import Client
from zkui.ensemble import server_watches
from zkui.ensemble.sessions import problem_notes
from zkui.reports import sessions
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import units
from zkui.znodes.stat import hex_id

_NOTE = "Servers leave out watches on children, and do not say which are persistent."
_KEEPER_NOTE = "Keeper does not say which watches are on data and which on children."


def report(client: Client, *, by_session: bool = False) -> Report:
    held, addresses, problems = server_watches.read(client, by_session=by_session)
    chroot = client.profile.chroot
    watchers: dict[str, list[int]] = {}
    watched: dict[int, list[str]] = {}
    for session, whole in sorted(held):
        watchers.setdefault(whole, []).append(session)
        watched.setdefault(session, []).append(whole)
    rows: list[Row] = []
    data: list[object] = []
    if by_session:
        columns = [Column("session", "accent"), Column("address")]
        for session, whole_paths in sorted(watched.items(), key=lambda item: -len(item[1])):
            cells = [str(len(whole_paths)), hex_id(session), addresses.get(session, "-")]
            rows.append(Row(session, cells, None, list(sessions.path_details(whole_paths, chroot))))
            who = {"session": hex_id(session), "address": addresses.get(session)}
            data.append({**who, **sessions.paths_json(whole_paths, chroot, "paths")})
    else:
        columns = [Column("path")]
        for whole, ids in sorted(watchers.items(), key=lambda item: (-len(item[1]), item[0])):
            path = sessions.within_chroot(whole, chroot)
            details = [(f"{hex_id(n)}  {addresses.get(n, '')}", "plain") for n in ids]
            shown = sessions.path_span(whole, chroot)
            rows.append(Row(whole, [str(len(ids)), shown], path, details))
            data.append({"path": path, "whole_path": whole, "sessions": list(map(hex_id, ids))})
    headline = (
        f"{units.count(len(held), 'watch', 'watches')} on {units.count(len(watchers), 'path')} "
        f"by {units.count(len(watched), 'session')}, as of {units.clock(time.time())}"
    )
    return Report(
        [Column("watches", right_aligned=True), *columns],
        rows,
        {"watches": data, "problems": {str(member): str(p) for member, p in problems.items()}},
        [(headline, "notice" if problems else "plain")],
        [*problem_notes(client, problems), _KEEPER_NOTE if client.is_keeper else _NOTE],
    )
