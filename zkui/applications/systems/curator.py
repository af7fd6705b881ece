"""Apache Curator: its recipes, and its service discovery, on which Spring Cloud and Dubbo 3 build.

A LeaderSelector is a lock, and looks like one. An instance is BASE/NAME/ID.
"""

import re
from collections.abc import Sequence
from typing import Any

from zkui.applications.contenders import Lock, LockKind, LockRole, NamePattern
from zkui.applications.instances import DISABLED, UP, Instance, fields_of, host_and_port
from zkui.applications.system import Registry, System
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence

_LIBRARY = "Curator"
_PROTECTED = r"_c_[0-9a-f-]{36}-"
_QUEUE_ITEM_VERSION = b"\0\1\0\1"
_USUAL_BASE = re.compile(r"(?i).*(services?|discovery|registry)/[^/]+")
_USUAL_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\w.-]+:[0-9]{2,5}")
_PAYLOADS = {"org.springframework.": "Spring Cloud", "org.apache.dubbo.": "Dubbo"}


def _companion(path: str) -> str | None:
    name = {"locks": "leases", "leases": "locks"}.get(paths.name(path))
    return name and paths.join(paths.parent(path), name)


_PATTERNS = (
    NamePattern(_PROTECTED + "lock-", _LIBRARY, LockKind.LOCK, companion=_companion),
    NamePattern(_PROTECTED + "latch-", _LIBRARY, LockKind.ELECTION),
    NamePattern(_PROTECTED + "lease-", _LIBRARY, LockKind.SEMAPHORE, companion=_companion),
    NamePattern(f"({_PROTECTED})?__READ__", _LIBRARY, LockKind.READ_WRITE, "read"),
    NamePattern(f"({_PROTECTED})?__WRIT__", _LIBRARY, LockKind.READ_WRITE, "write"),
    # A priority, or the time until which the item is delayed.
    NamePattern(
        r"queue-([01][0-9A-F]{8}|\|[0-9A-F]{11}\|)", _LIBRARY, LockKind.QUEUE, has_priority=True
    ),
    NamePattern(r"queue-(\|.*\|)?", _LIBRARY, LockKind.QUEUE),
)


def _refine(locks: dict[str, Lock]) -> None:
    for lock in [lock for lock in locks.values() if lock.library == _LIBRARY]:
        if lock.kind is LockKind.READ_WRITE:
            _mark_writers_reads(lock)
        elif lock.kind is LockKind.SEMAPHORE and paths.name(lock.path) == "leases":
            _merge_mutex(lock, locks.pop(_companion(lock.path) or "", None))
            lock.path = paths.parent(lock.path)
        elif lock.kind is LockKind.QUEUE and not _has_queue_items(lock):
            lock.library = "plain"


def _has_queue_items(queue: Lock) -> bool:
    """Whether Curator wrote the items. Others name theirs `queue-` too."""
    return any((one.node.data or b"").startswith(_QUEUE_ITEM_VERSION) for one in queue.contenders)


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


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    return names if _USUAL_BASE.fullmatch(parent) else list(filter(_USUAL_ID.fullmatch, names))


def _describe(node: Node) -> Instance | None:
    fields, parent = fields_of(node), paths.parent(node.path)
    if not fields.keys() >= {"name", "address"} or not fields.keys() & {"port", "sslPort"}:
        is_malformed = node.presence is not Presence.PERSISTENT and _USUAL_BASE.fullmatch(parent)
        if is_malformed and paths.sequence(name := paths.name(node.path)) is None:
            is_guess = not _USUAL_ID.fullmatch(name)
            return Instance(_LIBRARY, paths.name(parent), None, node, is_guess=is_guess)
        return None
    payload = fields.get("payload")
    java_class = str(payload.get("@class")) if isinstance(payload, dict) else ""
    system = next(
        (name for key, name in _PAYLOADS.items() if java_class.startswith(key)), "Curator"
    )
    address = host_and_port(fields["address"], fields.get("sslPort") or fields.get("port"))
    return Instance(system, paths.name(parent), address, node, state=_state(fields))


def _state(fields: dict[str, Any]) -> str:
    """Curator's providers skip a disabled instance, and Spring's balancer any status but UP."""
    if fields.get("enabled") is False:
        return DISABLED
    match fields:
        case {"payload": {"metadata": {"instance_status": str(status)}}} if status.strip():
            return status.lower().replace("_", " ")
    return UP


SYSTEM = System(
    _LIBRARY,
    registry=Registry(_candidates, _describe),
    lock_patterns=_PATTERNS,
    refine_locks=_refine,
)
