"""Finds the locks, elections, semaphores and queues under a path."""

from collections.abc import Iterable, Mapping

from zkui.applications.contenders import Contender, Lock, LockKind, LockName, LockRole, roles
from zkui.applications.known_systems import SYSTEMS
from zkui.applications.lock_names import leader_keys_among, lock_names_among
from zkui.applications.scan import Listed, Scan
from zkui.job import Job
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence
from zkui.znodes.stat import Stat

QUEUE_ITEMS_READ = 100
_MOST_CANDIDATES = 10_000
_PROBES = 2
_LEADER_LABELS = {system.name: system.leader_label for system in SYSTEMS}

NamesByParent = dict[str, list[LockName]]


def find_locks(scan: Scan, job: Job, listings: Iterable[Listed] | None = None) -> list[Lock]:
    found: NamesByParent = {}
    leader_keys: dict[str, LockName] = {}
    for parent, names in scan.listings(job) if listings is None else listings:
        found |= _lock_names_in([(parent, names)])
        leader_keys |= {paths.join(parent, n.name): n for n in leader_keys_among(parent, names)}
    _add_companions(scan, found, job)
    _drop_uncounted(scan, found)
    _drop_logs(scan, found, job)
    wanted = (paths.join(parent, n.name) for parent in found for n in _to_read(found[parent]))
    nodes = scan.read(wanted, job)
    locks = {p: lock for p, lock_names in found.items() if (lock := _lock(p, lock_names, nodes))}
    scan.follow(locks)
    scan.follow(map(paths.parent, leader_keys))
    for system in SYSTEMS:
        if system.refine_locks:
            system.refine_locks(locks)
    for path, node in scan.read(leader_keys, job).items():
        if node.presence is not Presence.PERSISTENT:
            leader = Contender(key := leader_keys[path], node, LockRole.LEADER)
            if label_of := _LEADER_LABELS[key.pattern.library]:
                leader.label = label_of(node)
            locks[path] = Lock(path, LockKind.ELECTION, key.pattern.library, [leader])
    for lock in locks.values():
        lock.contenders.sort(key=lambda one: (not one.holds, one.role is not LockRole.MAY_HOLD))
    return sorted(locks.values(), key=lambda lock: lock.path)


def _lock_names_in(listings: Iterable[Listed]) -> NamesByParent:
    return {parent: parsed for parent, names in listings if (parsed := lock_names_among(names))}


def _add_companions(scan: Scan, found: NamesByParent, job: Job) -> None:
    """Add the second parent of each recipe that has two. It may lie outside the searched path."""
    companions = {
        parent: companion
        for parent, lock_names in found.items()
        if (locate := lock_names[0].pattern.companion) and (companion := locate(parent))
    }
    listed = dict(scan.list_children(set(companions.values()) - found.keys(), job))
    existing = listed.keys() | found.keys()
    for parent, companion in companions.items():
        if found[parent][0].pattern.needs_companion and companion not in existing:
            others = (n.name for n in found.pop(parent) if not n.pattern.needs_companion)
            found.update(_lock_names_in([(parent, list(others))]))
    for parent, lock_names in _lock_names_in(listed.items()).items():
        locate = lock_names[0].pattern.companion
        if locate and companions.get(locate(parent) or "") == parent:
            found[parent] = lock_names


def _common_names(found: NamesByParent) -> NamesByParent:
    return {parent: names for parent, names in found.items() if names[0].pattern.only_if_ephemeral}


def _drop_uncounted(scan: Scan, found: NamesByParent) -> None:
    """Drop names whose number is past their parent's counter, such as timestamps and UUIDs."""
    parents = list(_common_names(found))
    for parent, stat in zip(parents, scan.source.stats(parents), strict=True):
        lock_names = found[parent]
        if isinstance(stat, Stat) and stat.cversion >= 0 and lock_names[0].sequence >= 0:
            counted = stat.next_sequence
            found[parent] = [lock_name for lock_name in lock_names if lock_name.sequence < counted]
            if not found[parent]:
                del found[parent]


def _drop_logs(scan: Scan, found: NamesByParent, job: Job) -> None:
    """Drop persistent sequential nodes, such as a huge log, after reading just a few of them."""
    candidates = _common_names(found)
    if sum(map(len, candidates.values())) <= _MOST_CANDIDATES:
        return
    probes = {
        paths.join(parent, lock_name.name)
        for parent, lock_names in candidates.items()
        for lock_name in lock_names[:_PROBES] + lock_names[-_PROBES:]
    }
    nodes = scan.read(probes, job)
    # A node that has gone meanwhile was probably ephemeral too.
    in_use = (p for p in probes if p not in nodes or nodes[p].presence is Presence.EPHEMERAL)
    for parent in candidates.keys() - set(map(paths.parent, in_use)):
        del found[parent]


def _to_read(lock_names: list[LockName]) -> list[LockName]:
    is_queue = lock_names[0].pattern.kind is LockKind.QUEUE
    return lock_names[:QUEUE_ITEMS_READ] if is_queue else lock_names


def _lock(parent: str, lock_names: list[LockName], nodes: Mapping[str, Node]) -> Lock | None:
    read = _to_read(lock_names)
    present = [(n, node) for n in read if (node := nodes.get(paths.join(parent, n.name)))]
    if lock_names[0].pattern.only_if_ephemeral:
        if not any(node.presence is Presence.EPHEMERAL for _, node in present):
            return None
        present = [(n, node) for n, node in present if node.presence is not Presence.PERSISTENT]
    if not present:
        return None
    their_roles = roles([lock_name for lock_name, _ in present])
    contenders = [Contender(*pair, role) for pair, role in zip(present, their_roles, strict=True)]
    patterns = [lock_name.pattern for lock_name, _ in present]
    kind = LockKind.READ_WRITE if any(pattern.access for pattern in patterns) else patterns[0].kind
    library = "+".join(sorted({pattern.library for pattern in patterns}))
    return Lock(parent, kind, library, contenders, len(lock_names) - len(read))
