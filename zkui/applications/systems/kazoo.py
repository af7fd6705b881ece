"""kazoo's recipes. An Election is a lock, and looks like one."""

from zkui.applications.contenders import Lock, LockKind, LockRole, NamePattern
from zkui.applications.system import System
from zkui.znodes import paths

_LIBRARY = "kazoo"
_ID = "[0-9a-f]{32}"
_MUTEX = "-__lock__"


def _mutex_of(semaphore: str) -> str:
    return semaphore + _MUTEX


def _semaphore_of(mutex: str) -> str | None:
    has_semaphore = mutex.endswith(_MUTEX) and paths.name(mutex) != _MUTEX
    return mutex.removesuffix(_MUTEX) if has_semaphore else None


def _companion(path: str) -> str | None:
    name = {"entries": "taken", "taken": "entries"}.get(paths.name(path))
    return name and paths.join(paths.parent(path), name)


_PATTERNS = (
    NamePattern(_ID + "__lock__", _LIBRARY, LockKind.LOCK, companion=_semaphore_of),
    NamePattern(_ID + "__rlock__", _LIBRARY, LockKind.READ_WRITE, "read"),
    NamePattern(
        _ID,
        _LIBRARY,
        LockKind.SEMAPHORE,
        sequential=False,
        companion=_mutex_of,
        needs_companion=True,
    ),
    NamePattern(
        "entry-[0-9]{3}-", _LIBRARY, LockKind.QUEUE, has_priority=True, companion=_companion
    ),
)


def _refine(locks: dict[str, Lock]) -> None:
    for lock in [lock for lock in locks.values() if lock.library == _LIBRARY]:
        if lock.kind is LockKind.SEMAPHORE:
            lock.contenders.sort(key=lambda lease: lease.node.stat.czxid if lease.node.stat else 0)
            if mutex := locks.pop(_mutex_of(lock.path), None):
                mutex.contenders[0].role = LockRole.WAITING
                lock.contenders += mutex.contenders
        elif lock.kind is LockKind.QUEUE and paths.name(lock.path) == "entries":
            _merge_claims(lock, locks.pop(_companion(lock.path) or "", None))


def _merge_claims(queue: Lock, taken: Lock | None) -> None:
    """Mark a LockingQueue's taken entries, each claimed by an ephemeral node of its name."""
    claims = {claim.lock_name.name: claim for claim in taken.contenders} if taken else {}
    for claim in claims.values():
        claim.role = LockRole.TAKEN
    free = [entry for entry in queue.contenders if entry.lock_name.name not in claims]
    total = len(queue.contenders) + queue.unread
    queue.contenders = [*claims.values(), *free]
    queue.unread = max(total - len(queue.contenders), 0)
    queue.path = paths.parent(queue.path)


SYSTEM = System(_LIBRARY, lock_patterns=_PATTERNS, refine_locks=_refine)
