"""Finds the locks, elections, semaphores and queues under a path."""

from collections.abc import Iterable, Mapping

from zkui.applications.contenders import Contender, Lock, LockKind, LockRole, Ticket, roles
from zkui.applications.scan import Listed, Scan
from zkui.applications.tickets import RECIPES, tickets_among
from zkui.job import Job
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.stat import Stat

QUEUE_ITEMS_READ = 100
_MOST_IN_DOUBT = 10_000
_PROBES = 2

Tickets = dict[str, list[Ticket]]
"""By their parent."""


def find_locks(scan: Scan, job: Job, listings: Iterable[Listed] | None = None) -> list[Lock]:
    found = _tickets_in(scan.listings(job) if listings is None else listings)
    _add_companions(scan, found, job)
    _drop_lookalikes(scan, found)
    _drop_logs(scan, found, job)
    wanted = (paths.join(parent, t.name) for parent in found for t in _worth_reading(found[parent]))
    nodes = scan.read(wanted, job)
    locks = {p: lock for p, tickets in found.items() if (lock := _lock(p, tickets, nodes))}
    scan.follow(locks)
    for recipe in RECIPES:
        if refine := getattr(recipe, "refine", None):
            refine(locks)
    for lock in locks.values():
        lock.contenders.sort(key=lambda one: (not one.holds, one.role is not LockRole.MAY_HOLD))
    return sorted(locks.values(), key=lambda lock: lock.path)


def _tickets_in(listings: Iterable[Listed]) -> Tickets:
    return {parent: tickets for parent, names in listings if (tickets := tickets_among(names))}


def _add_companions(scan: Scan, found: Tickets, job: Job) -> None:
    """The other half of a recipe may lie outside the path that was searched."""
    companions = {
        parent: companion
        for parent, tickets in found.items()
        if (locate := tickets[0].sign.companion) and (companion := locate(parent))
    }
    listed = dict(scan.list_children(set(companions.values()) - found.keys(), job))
    existing = listed.keys() | found.keys()
    for parent, companion in companions.items():
        if found[parent][0].sign.needs_companion and companion not in existing:
            strays = (t.name for t in found.pop(parent) if not t.sign.needs_companion)
            found.update(_tickets_in([(parent, list(strays))]))
    for parent, tickets in _tickets_in(listed.items()).items():
        if (locate := tickets[0].sign.companion) and companions.get(locate(parent) or "") == parent:
            found[parent] = tickets


def _drop_lookalikes(scan: Scan, found: Tickets) -> None:
    """A timestamp or a UUID may end in ten digits too, but beyond what its parent has counted."""
    parents = [parent for parent, tickets in found.items() if tickets[0].sign.if_ephemeral]
    for parent, stat in zip(parents, scan.source.stats(parents), strict=True):
        tickets = found[parent]
        if isinstance(stat, Stat) and stat.cversion >= 0 and tickets[0].sequence >= 0:
            counted = stat.next_sequence
            found[parent] = [ticket for ticket in tickets if ticket.sequence < counted]
            if not found[parent]:
                del found[parent]


def _drop_logs(scan: Scan, found: Tickets, job: Job) -> None:
    """Logs are sequential too, and may be huge. Where there is much, only its ends are tried."""
    in_doubt = {p: tickets for p, tickets in found.items() if tickets[0].sign.if_ephemeral}
    if sum(map(len, in_doubt.values())) <= _MOST_IN_DOUBT:
        return
    probes = {
        paths.join(parent, ticket.name)
        for parent, tickets in in_doubt.items()
        for ticket in tickets[:_PROBES] + tickets[-_PROBES:]
    }
    nodes = scan.read(probes, job)
    # A probe that has gone meanwhile is a sign of life too.
    lively = (p for p in probes if p not in nodes or nodes[p].presence is Presence.EPHEMERAL)
    for parent in in_doubt.keys() - set(map(paths.parent, lively)):
        del found[parent]


def _worth_reading(tickets: list[Ticket]) -> list[Ticket]:
    return tickets[:QUEUE_ITEMS_READ] if tickets[0].sign.kind is LockKind.QUEUE else tickets


def _lock(parent: str, tickets: list[Ticket], nodes: Mapping[str, Node]) -> Lock | None:
    read = _worth_reading(tickets)
    present = [(t, node) for t in read if (node := nodes.get(paths.join(parent, t.name)))]
    if tickets[0].sign.if_ephemeral:
        if not any(node.presence is Presence.EPHEMERAL for _, node in present):
            return None
        present = [(t, node) for t, node in present if node.presence is not Presence.PERSISTENT]
    if not present:
        return None
    turns = roles([ticket for ticket, _ in present])
    contenders = [Contender(*pair, role) for pair, role in zip(present, turns, strict=True)]
    signs = [ticket.sign for ticket, _ in present]
    kind = LockKind.READ_WRITE if any(sign.access for sign in signs) else signs[0].kind
    library = "+".join(sorted({sign.library for sign in signs}))
    return Lock(parent, kind, library, contenders, len(tickets) - len(read))
