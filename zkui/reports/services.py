"""The report of the registered instances of every service."""

from collections import Counter

from zkui.applications.instances import UP
from zkui.applications.scan import Scan
from zkui.applications.services import find_instances
from zkui.ensemble.sessions import SessionDirectory
from zkui.job import Job
from zkui.reports.findings import NodeOwner, address_note, cell, unreadable_note
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import units
from zkui.znodes.percent_encoding import readable_path

_COLUMNS = (
    Column("system", "muted"),
    Column("service", "key"),
    Column("address"),
    Column("owner"),
    Column("age", "number", right_aligned=True),
    Column("state"),
)


def services_report(scan: Scan, sessions: SessionDirectory, job: Job) -> Report:
    rows, data, owners = [], [], []
    passed_over: Counter[str] = Counter()
    for instance in find_instances(scan, job):
        system, service, address, node = instance[:4]
        owners.append(owner := NodeOwner.of(node, scan, sessions))
        state = instance.state if address else "unknown"
        style = "plain" if state == UP else "notice"
        problem = "malformed" if node.stat else "unknown"
        shown = (cell(address), style) if address else (problem, "bad")
        details = [
            (f"{service} at {cell(address or 'an unknown address')}", "plain"),
            owner.sentence(),
            (readable_path(node.path), "key"),
        ]
        if address and state != UP:
            passed_over[cell(state)] += 1
            details.insert(1, (f"It is {cell(state)}, so clients pass it over.", style))
        # An instance that registers again under its old name is a new row.
        key = node.path, owner.session
        cells = [system, service, shown, *owner.cells(), (cell(state), style)]
        rows.append(Row(key, cells, node.path, details))
        data.append(
            {
                "system": system,
                "service": service,
                "address": address,
                "state": state,
                "path": node.path,
                "session": owner.session,
                "owner": owner.address,
                "ctime": owner.created,
                "ageSeconds": owner.seconds,
            }
        )
    headline = f"{units.count(len(rows), 'instance')} under {scan.top}"
    if passed_over:
        headline += ": " + units.first_few([f"{n:,} {s}" for s, n in passed_over.most_common()], 3)
    notes = unreadable_note(scan.unreadable) + address_note(owners)
    return Report(_COLUMNS, rows, data, [(headline, "strong")], notes)
