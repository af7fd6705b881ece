"""kazoo's recipes. An Election is a lock, and looks like one."""

from zkui.applications.contenders import Lock, LockKind, LockRole, Sign
from zkui.znodes import paths

_LIBRARY = "kazoo"
_ID = "[0-9a-f]{32}"
_GATE = "-__lock__"


def _gate_of(pool: str) -> str:
    return pool + _GATE


def _pool_of(gate: str) -> str | None:
    has_pool = gate.endswith(_GATE) and paths.name(gate) != _GATE
    return gate.removesuffix(_GATE) if has_pool else None


def _other_half(path: str) -> str | None:
    name = {"entries": "taken", "taken": "entries"}.get(paths.name(path))
    return name and paths.join(paths.parent(path), name)


SIGNS = (
    Sign(_ID + "__lock__", _LIBRARY, LockKind.LOCK, companion=_pool_of),
    Sign(_ID + "__rlock__", _LIBRARY, LockKind.READ_WRITE, "read"),
    Sign(
        _ID,
        _LIBRARY,
        LockKind.SEMAPHORE,
        sequential=False,
        companion=_gate_of,
        needs_companion=True,
    ),
    Sign("entry-[0-9]{3}-", _LIBRARY, LockKind.QUEUE, by_name=True, companion=_other_half),
)


def refine(locks: dict[str, Lock]) -> None:
    for lock in [lock for lock in locks.values() if lock.library == _LIBRARY]:
        if lock.kind is LockKind.SEMAPHORE:
            lock.contenders.sort(key=lambda lease: lease.node.stat.czxid if lease.node.stat else 0)
            if gate := locks.pop(_gate_of(lock.path), None):
                gate.contenders[0].role = LockRole.WAITING
                lock.contenders += gate.contenders
        elif lock.kind is LockKind.QUEUE and paths.name(lock.path) == "entries":
            _join_claims(lock, locks.pop(_other_half(lock.path) or "", None))


def _join_claims(queue: Lock, taken: Lock | None) -> None:
    """A consumer of a LockingQueue claims an entry with an ephemeral node of the same name."""
    claims = {claim.ticket.name: claim for claim in taken.contenders} if taken else {}
    for claim in claims.values():
        claim.role = LockRole.TAKEN
    free = [entry for entry in queue.contenders if entry.ticket.name not in claims]
    total = len(queue.contenders) + queue.unread
    queue.contenders = [*claims.values(), *free]
    queue.unread = max(total - len(queue.contenders), 0)
    queue.path = paths.parent(queue.path)
