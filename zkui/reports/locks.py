"""The report of locks: each one's holders, then its waiters."""

from collections import Counter

from zkui.applications.contenders import Contender, Lock, LockKind, LockRole
from zkui.applications.locks import find_locks
from zkui.applications.scan import Scan
from zkui.ensemble.sessions import SessionDirectory
from zkui.job import Job
from zkui.reports.findings import NodeOwner, address_note, cell, unreadable_note
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import units

_COLUMNS = (
    Column("path", "key"),
    Column("kind", "muted"),
    Column("role"),
    Column("identifier"),
    Column("address"),
    Column("age", "number", right_aligned=True),
)
_MAY_HOLD = "A reader in the writer's session holds too if they are one thread."


def locks_report(scan: Scan, sessions: SessionDirectory, job: Job) -> Report:
    locks = find_locks(scan, job)
    rows, data, owners, notes = [], [], [], unreadable_note(scan.unreadable)
    for lock in locks:
        contenders = []
        for contender in lock.contenders:
            owners.append(owner := NodeOwner.of(contender.node, scan, sessions))
            rows.append(_row(lock, contender, owner))
            contenders.append(_json(lock, contender, owner))
        data.append(
            {
                "path": lock.path,
                "kind": lock.kind,
                "library": lock.library,
                "contenders": contenders,
                "more": lock.unread,
            }
        )
        if lock.unread:
            notes.append(f"{lock.path} has {units.count(lock.unread, 'more item')}.")
    if any(one.role is LockRole.MAY_HOLD for lock in locks for one in lock.contenders):
        notes.append(_MAY_HOLD)
    kinds = Counter(lock.kind for lock in locks)
    totals = ", ".join(units.count(kinds[kind], kind) for kind in LockKind if kinds[kind])
    headline = f"{totals or 'No lock, election, semaphore or queue is in use'} under {scan.top}"
    return Report(_COLUMNS, rows, data, [(headline, "strong")], notes + address_note(owners))


def _access(lock: Lock, contender: Contender) -> str | None:
    if lock.kind is not LockKind.READ_WRITE:
        return None
    return "read" if contender.lock_name.reads else "write"


def _row(lock: Lock, contender: Contender, owner: NodeOwner) -> Row:
    path, access = contender.node.path, _access(lock, contender)
    role = f"{contender.role} {access[0].upper()}" if access else str(contender.role)
    style = (
        "good" if contender.holds else "notice" if contender.role is LockRole.MAY_HOLD else "plain"
    )
    identifier = cell(contender.identifier)
    cells = [lock.path, str(lock.kind), (role, style), identifier, *owner.cells()]
    summary = f"{lock.library} {lock.kind}, {contender.role}: {identifier or 'no identifier'}"
    return Row(path, cells, path, [(summary, "plain"), (path, "key"), owner.sentence()])


def _json(lock: Lock, contender: Contender, owner: NodeOwner) -> dict[str, object]:
    lock_name = contender.lock_name
    return {
        "path": contender.node.path,
        "role": contender.role,
        "access": _access(lock, contender),
        "sequence": lock_name.sequence if lock_name.pattern.sequential else None,
        "identifier": contender.identifier if contender.node.stat else None,
        "session": owner.session,
        "address": owner.address,
        "ctime": owner.created,
        "ageSeconds": owner.seconds,
    }
