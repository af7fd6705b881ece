"""ClickHouse: the replicas of each replicated table, and the queue of distributed DDL.

A table's parts, blocks and log are most of the tree, and are never listed to find its state.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from zkui.applications.contenders import Lock, LockKind, LockRole
from zkui.applications.overview import Condition, Overview, Part, problems
from zkui.applications.scan import Listed, Scan
from zkui.applications.system import System, TreeLayout
from zkui.job import Job
from zkui.znodes import paths, units
from zkui.znodes.node import Node

_NAME = "ClickHouse"
_TABLE_NODES = frozenset({"metadata", "columns", "log", "replicas", "block_numbers"})
_TASK_NAME = re.compile("query-[0-9]{10}")
_TASK = re.compile(r"version: [0-9]+\nquery: (.*)\n(?:hosts: \[(.*)\]\n)?")
_ENTRY = re.compile(
    r"format version: [0-9]+\n(?:create_time: (.*)\n)?source replica: (.*)\n"
    r"(?:block_id: .*\n)?(?:log_entry_id: .*\n)?(\w+)\n(?:(?:.+\n)*?(?:into|to|from)\n)?"
    r"(.+_[0-9]+$)?",
    re.MULTILINE,
)
# Each of these nodes reserves a number for one insert. None waits for another.
_RESERVATIONS = re.compile(r".*/block_numbers/[^/]+/block-[0-9]+|.*/temp/abandonable_lock-[0-9]+")

_LONGEST_LISTED_QUEUE = 100_000
_LATE_SECONDS = 30
_LATE_SECONDS_OF_A_MERGE = 300
_MERGES = ("merge", "mutate")
_HOSTS_NAMED = 3


class _PendingEntry(NamedTuple):
    """An entry of a replica's queue, or of the log if the replica has yet to copy it."""

    path: str
    seconds: int | None
    created: str | None = None
    """In the time zone of the server that wrote it."""
    source: str | None = None
    action: str | None = None
    part: str | None = None

    @property
    def is_late(self) -> bool:
        limit = _LATE_SECONDS_OF_A_MERGE if self.action in _MERGES else _LATE_SECONDS
        return (self.seconds or 0) >= limit

    def __str__(self) -> str:
        age = "" if self.seconds is None else f" {units.span(self.seconds)}"
        return f"oldest{age}: {self.action or 'unknown'} {self.part or ''}".rstrip()


class _TableReplica(NamedTuple):
    """A replica's figures. Each is None where it cannot be read."""

    path: str
    host: str | None
    is_active: bool | None
    is_lost: bool
    log_pointer: int | None
    lag: int | None
    queue: int | None


def _claim(path: str, names: Sequence[str]) -> Sequence[str]:
    is_table = "block_numbers" in names and _TABLE_NODES.issubset(names)
    return names if is_table or all(map(_TASK_NAME.fullmatch, names)) else ()


def _read(scan: Scan, roots: list[Listed], job: Job) -> Overview | None:
    candidates = [path for path, names in roots if "metadata" in names]
    metadata = scan.read((paths.join(path, "metadata") for path in candidates), job)
    tables = [
        paths.parent(path)
        for path, node in metadata.items()
        if _text(node).startswith("metadata format version: ")
    ]
    queued = (
        paths.join(p, name) for p, names in roots if "metadata" not in names for name in names
    )
    tasks = [node for node in scan.read(queued, job).values() if _TASK.match(_text(node))]
    if not tables and not tasks:
        return None
    parts, unfinished = _table_parts(scan, tables, job), list(_unfinished(scan, tasks, job))
    replicas = sum(part.facts["kind"] == "replica" for part in parts)
    amiss = [problems(parts)]
    if unfinished:
        amiss.append(units.count(len(unfinished), "unfinished DDL task"))
    totals = [units.count(len(tables), "table"), units.count(replicas, "replica")] * bool(tables)
    totals += [units.count(len(tasks), "DDL task")] * (not tables)
    verdict = ", ".join(filter(None, amiss)) or ("all active" if tables else "all finished")
    return Overview(f"{', '.join(totals)}: {verdict}", parts + unfinished)


def _text(node: Node | None) -> str:
    return (node.data or b"").decode(errors="replace") if node else ""


def _table_parts(scan: Scan, tables: list[str], job: Job) -> list[Part]:
    # The logs come first, so that an insert during the reading is not taken for lag.
    log_ends = _log_ends(scan, tables, job)
    listed = dict(scan.list_children((paths.join(table, "replicas") for table in tables), job))
    places = sorted(paths.join(parent, name) for parent, names in listed.items() for name in names)
    replicas = list(_replicas(scan, places, log_ends, job))
    oldest = _oldest_entries(scan, replicas, job)
    parts = [_replica_part(replica, oldest.get(replica.path)) for replica in replicas]
    for path in (path for path, names in listed.items() if not names):
        table, why = paths.parent(path), "The table was not dropped completely."
        facts = {"kind": "table"}
        parts.append(Part(table, "-", "without replicas", Condition.WARNING, why, path, facts))
    return parts


def _table_of(replica: str) -> str:
    return paths.parent(paths.parent(replica))


def _log_entry(table: str, number: int) -> str:
    return paths.join(table, f"log/log-{number:010d}")


def _log_ends(scan: Scan, tables: list[str], job: Job) -> dict[str, int]:
    """One past each table's last entry. A log is listed only if its counter does not tell."""
    logs = scan.stats((paths.join(table, "log") for table in tables), job)
    ends = {paths.parent(p): s.next_sequence if s.num_children else 0 for p, s in logs.items()}
    last_entries = {_log_entry(table, end - 1): table for table, end in ends.items() if end}
    in_doubt = [last_entries[path] for path in last_entries.keys() - scan.stats(last_entries, job)]
    for table in in_doubt:
        del ends[table]
    for log, names in scan.list_children((paths.join(table, "log") for table in in_doubt), job):
        ends[paths.parent(log)] = (paths.sequence(max(names)) or 0) + 1 if names else 0
    return ends


def _replicas(
    scan: Scan, places: list[str], log_ends: Mapping[str, int], job: Job
) -> Iterator[_TableReplica]:
    values = scan.read(
        (f"{p}/{n}" for p in places for n in ("host", "is_lost", "log_pointer")), job
    )
    stats = scan.stats((f"{p}/{name}" for p in places for name in ("is_active", "queue")), job)
    for path in places:
        pointer_node, queue = values.get(f"{path}/log_pointer"), stats.get(f"{path}/queue")
        # It is empty until the replica has copied its first entry.
        digits = re.fullmatch("[0-9]{0,20}", _text(pointer_node))
        pointer = int(digits[0] or 0) if digits and pointer_node and pointer_node.stat else None
        end = log_ends.get(_table_of(path))
        host = re.match("host: (.+)", _text(values.get(f"{path}/host")))
        is_hidden = f"{path}/is_active" in scan.unreadable
        yield _TableReplica(
            path,
            host[1] if host else None,
            is_active=None if is_hidden else f"{path}/is_active" in stats,
            is_lost=_text(values.get(f"{path}/is_lost")) == "1",
            log_pointer=pointer,
            lag=None if pointer is None or end is None else max(end - pointer, 0),
            queue=queue.num_children if queue else None,
        )


def _oldest_entries(
    scan: Scan, replicas: list[_TableReplica], job: Job
) -> dict[str, _PendingEntry]:
    """Each replica's first entry that is not done, by the replica's path."""
    places = {
        one.path: _log_entry(_table_of(one.path), one.log_pointer or 0)
        for one in replicas
        if one.lag and not one.queue
    }
    queues = (f"{r.path}/queue" for r in replicas if 0 < (r.queue or 0) <= _LONGEST_LISTED_QUEUE)
    for queue, names in scan.list_children(queues, job):
        if names:
            places[paths.parent(queue)] = paths.join(queue, min(names))
    nodes, found = scan.read(set(places.values()), job), {}
    for replica, path in places.items():
        if (node := nodes.get(path)) and node.stat:
            entry = _ENTRY.match(_text(node))
            seconds = scan.seconds_since(node.stat.ctime)
            found[replica] = _PendingEntry(path, seconds, *(entry.groups() if entry else ()))
    return found


def _state_of(replica: _TableReplica, oldest: _PendingEntry | None) -> tuple[str, Condition]:
    if replica.is_lost:
        return "lost", Condition.TROUBLE
    if replica.is_active is False:
        return "inactive", Condition.TROUBLE
    if None in (replica.is_active, replica.lag, replica.queue):
        return "unknown", Condition.WARNING
    if (oldest and oldest.is_late) or (replica.queue or 0) > _LONGEST_LISTED_QUEUE:
        return "behind", Condition.WARNING
    return "active", Condition.OK


def _replica_part(replica: _TableReplica, oldest: _PendingEntry | None) -> Part:
    counts = {"lag": replica.lag, "queue": replica.queue}
    figures = [f"{name} {'?' if n is None else f'{n:,}'}" for name, n in counts.items()]
    details = [f"On {replica.host}."] if replica.host else []
    if replica.is_lost:
        details.append("The log has moved on without it. It will copy another replica's parts.")
    if oldest:
        figures.append(str(oldest))
        origin = f", from {oldest.source}" if oldest.source else ""
        details.append(f"The oldest entry is {paths.name(oldest.path)}{origin}.")
    facts = {
        "kind": "replica",
        "host": replica.host,
        "active": replica.is_active,
        "lost": replica.is_lost,
        "logPointer": replica.log_pointer,
        **counts,
        "oldest": oldest
        and {
            "path": oldest.path,
            "ageSeconds": oldest.seconds,
            "createTime": oldest.created,
            "sourceReplica": oldest.source,
            "action": oldest.action,
            "part": oldest.part,
        },
    }
    path, (state, condition) = replica.path, _state_of(replica, oldest)
    summary = ", ".join(figures)
    return Part(_table_of(path), paths.name(path), state, condition, summary, path, facts, details)


def _unfinished(scan: Scan, tasks: list[Node], job: Job) -> Iterator[Part]:
    finished = dict(scan.list_children((f"{task.path}/finished" for task in tasks), job))
    pending = []
    for task in sorted(tasks, key=lambda task: task.path):
        found = _TASK.match(_text(task))
        assert found
        hosts = list(map(unquote, re.findall("'([^']*)'", found[2] or "")))
        done = set(map(unquote, finished.get(f"{task.path}/finished", ())))
        left = [host for host in hosts if host not in done]
        if left and f"{task.path}/finished" not in scan.unreadable:
            pending.append((task, found[1], hosts, left))
    active = dict(scan.list_children((f"{task.path}/active" for task, *_ in pending), job))
    # ClickHouse removes old tasks from the bottom up, which makes one look unfinished.
    present = scan.stats((task.path for task, *_ in pending), job)
    for task, query, hosts, left in pending:
        if stat := present.get(task.path):
            running = sorted(map(unquote, active.get(f"{task.path}/active", ())))
            yield _task_part(task.path, query, hosts, left, running, scan.seconds_since(stat.ctime))


def _task_part(
    path: str, query: str, hosts: list[str], left: list[str], running: list[str], age: int | None
) -> Part:
    # A literal may be a password or a key.
    start, *rest = re.split(r"\\?'|\$", query, maxsplit=1)
    shown = " ".join(re.sub(r"\\[nt]", " ", start).split()) + " …" * bool(rest)
    state = "running" if set(left) <= set(running) else "waiting"
    since = "" if age is None else f"{units.span(age)} "
    summary = f"{since}for {units.first_few(left, _HOSTS_NAMED)}: {shown}"
    facts = {
        "kind": "ddl",
        "query": shown,
        "hosts": hosts,
        "unfinished": left,
        "running": running,
        "ageSeconds": age,
    }
    details = [f"Finished on {len(hosts) - len(left):,} of {units.count(len(hosts), 'host')}."]
    queue, name = paths.parent(path), paths.name(path)
    return Part(queue, name, state, Condition.WARNING, summary, path, facts, details)


def _refine(locks: dict[str, Lock]) -> None:
    for place, lock in list(locks.items()):
        first = lock.contenders[0].node
        if _RESERVATIONS.fullmatch(first.path):
            del locks[place]
        elif lock.kind is LockKind.QUEUE and _ENTRY.match(_text(first)):
            lock.library = _NAME
        elif "/leader_election/leader_election-" in first.path:
            lock.kind, lock.library = LockKind.ELECTION, _NAME
            for one in lock.contenders:
                if one.holds or _text(one.node).endswith("(multiple leaders Ok)"):
                    one.role = LockRole.LEADER


SYSTEM = System(
    _NAME,
    layout=TreeLayout(_claim, _read),
    refine_locks=_refine,
)
