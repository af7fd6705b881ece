"""Apache Curator's recipes. A LeaderSelector is a lock, and looks like one."""

from zkui.applications.contenders import Lock, LockKind, LockRole, Sign
from zkui.znodes import paths

_LIBRARY = "Curator"
_PROTECTED = r"_c_[0-9a-f-]{36}-"


def _other_half(path: str) -> str | None:
    name = {"locks": "leases", "leases": "locks"}.get(paths.name(path))
    return name and paths.join(paths.parent(path), name)


SIGNS = (
    Sign(_PROTECTED + "lock-", _LIBRARY, LockKind.LOCK, companion=_other_half),
    Sign(_PROTECTED + "latch-", _LIBRARY, LockKind.ELECTION),
    Sign(_PROTECTED + "lease-", _LIBRARY, LockKind.SEMAPHORE, companion=_other_half),
    Sign(f"({_PROTECTED})?__READ__", _LIBRARY, LockKind.READ_WRITE, "read"),
    Sign(f"({_PROTECTED})?__WRIT__", _LIBRARY, LockKind.READ_WRITE, "write"),
    # A priority, or the time until which the item is delayed.
    Sign(r"queue-([01][0-9A-F]{8}|\|[0-9A-F]{11}\|)", _LIBRARY, LockKind.QUEUE, by_name=True),
    Sign(r"queue-(\|.*\|)?|qn-", _LIBRARY, LockKind.QUEUE),
)


def refine(locks: dict[str, Lock]) -> None:
    for lock in [lock for lock in locks.values() if lock.library == _LIBRARY]:
        if lock.kind is LockKind.READ_WRITE:
            _let_the_writer_read(lock)
        elif lock.kind is LockKind.SEMAPHORE and paths.name(lock.path) == "leases":
            _join_gate(lock, locks.pop(_other_half(lock.path) or "", None))
            lock.path = paths.parent(lock.path)


def _let_the_writer_read(lock: Lock) -> None:
    """The thread that has the write lock gets the read lock at once.

    A server knows sessions but not threads, so only a reader with the writer's own number is sure.
    """
    writer, *others = lock.contenders
    for other in others:
        if other.ticket.reads and not writer.ticket.reads:
            if other.ticket.sequence == writer.ticket.sequence:
                other.role = LockRole.HOLDER
            elif other.session and other.session == writer.session:
                other.role = LockRole.MAY_HOLD


def _join_gate(semaphore: Lock, gate: Lock | None) -> None:
    """One who passes the gate makes a lease, and keeps the gate shut until there is room for it."""
    if gate is None:
        return
    first, newest = gate.contenders[0], semaphore.contenders[-1]
    first.role = LockRole.WAITING
    entered, leased = first.node.stat, newest.node.stat
    if entered and leased and first.session == newest.session and leased.czxid > entered.czxid:
        newest.role = LockRole.WAITING
        del gate.contenders[0]
    semaphore.contenders += gate.contenders
