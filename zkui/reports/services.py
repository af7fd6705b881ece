"""The report of the registered instances of every service."""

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
)


def services_report(scan: Scan, sessions: SessionDirectory, job: Job) -> Report:
    rows, data, owners = [], [], []
    for instance in find_instances(scan, job):
        system, service, address, node = instance[:4]
        owners.append(owner := NodeOwner.of(node, sessions))
        shown = cell(address) if address else ("malformed" if node.stat else "unknown", "bad")
        details = [
            (f"{service} at {cell(address or 'an unknown address')}", "plain"),
            owner.sentence(),
            (readable_path(node.path), "key"),
        ]
        # An instance that registers again under its old name is a new row.
        key = node.path, owner.session
        rows.append(Row(key, [system, service, shown, *owner.cells()], node.path, details))
        data.append(
            {
                "system": system,
                "service": service,
                "address": address,
                "path": node.path,
                "session": owner.session,
                "owner": owner.address,
                "ctime": owner.created,
                "ageSeconds": owner.seconds,
            }
        )
    headline = f"{units.count(len(rows), 'instance')} under {scan.top}"
    notes = unreadable_note(scan.unreadable) + address_note(owners)
    return Report(_COLUMNS, rows, data, [(headline, "strong")], notes)
