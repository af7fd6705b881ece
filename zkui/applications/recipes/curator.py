"""Apache Curator's recipes. A LeaderSelector is a lock, and looks like one."""

from zkui.applications.contenders import Lock, LockKind, LockRole, NamePattern
from zkui.znodes import paths

_LIBRARY = "Curator"
_PROTECTED = r"_c_[0-9a-f-]{36}-"


def _companion(path: str) -> str | None:
    name = {"locks": "leases", "leases": "locks"}.get(paths.name(path))
    return name and paths.join(paths.parent(path), name)


PATTERNS = (
    NamePattern(_PROTECTED + "lock-", _LIBRARY, LockKind.LOCK, companion=_companion),
    NamePattern(_PROTECTED + "latch-", _LIBRARY, LockKind.ELECTION),
    NamePattern(_PROTECTED + "lease-", _LIBRARY, LockKind.SEMAPHORE, companion=_companion),
    NamePattern(f"({_PROTECTED})?__READ__", _LIBRARY, LockKind.READ_WRITE, "read"),
    NamePattern(f"({_PROTECTED})?__WRIT__", _LIBRARY, LockKind.READ_WRITE, "write"),
    # A priority, or the time until which the item is delayed.
    NamePattern(
        r"queue-([01][0-9A-F]{8}|\|[0-9A-F]{11}\|)", _LIBRARY, LockKind.QUEUE, has_priority=True
    ),
    NamePattern(r"queue-(\|.*\|)?|qn-", _LIBRARY, LockKind.QUEUE),
)


def refine(locks: dict[str, Lock]) -> None:
    for lock in [lock for lock in locks.values() if lock.library == _LIBRARY]:
        if lock.kind is LockKind.READ_WRITE:
            _mark_writers_reads(lock)
        elif lock.kind is LockKind.SEMAPHORE and paths.name(lock.path) == "leases":
            _merge_mutex(lock, locks.pop(_companion(lock.path) or "", None))
            lock.path = paths.parent(lock.path)


def _mark_writers_reads(lock: Lock) -> None:
    """The thread that has the write lock gets the read lock at once.

    A server knows sessions but not threads, so only a reader with the writer's own number is sure.
    """
    writer, *others = lock.contenders
    for other in others:
        if other.lock_name.reads and not writer.lock_name.reads:
            if other.lock_name.sequence == writer.lock_name.sequence:
                other.role = LockRole.HOLDER
            elif other.session and other.session == writer.session:
                other.role = LockRole.MAY_HOLD


def _merge_mutex(semaphore: Lock, mutex: Lock | None) -> None:
    """Add the waiters at the semaphore's mutex, whose holder has a lease but waits for room."""
    if mutex is None:
        return
    first, newest = mutex.contenders[0], semaphore.contenders[-1]
    first.role = LockRole.WAITING
    entered, leased = first.node.stat, newest.node.stat
    if entered and leased and first.session == newest.session and leased.czxid > entered.czxid:
        newest.role = LockRole.WAITING
        del mutex.contenders[0]
    semaphore.contenders += mutex.contenders
