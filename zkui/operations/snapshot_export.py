"""Export as a data directory that a server starts from: a recovery, or an exact move."""

import functools
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from zkui.connections.errors import NoNode, Refused, ServerError
from zkui.connections.profile import DEFAULT_MAX_BUFFER
from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.datadir.directory import PastTree
from zkui.sources.datadir.writer import (
    SnapshotSummary,
    require_unused,
    server_nodes,
    write_directory,
)
from zkui.sources.location import DiskLocation
from zkui.sources.opening import Side, open_side
from zkui.sources.source import Source, server_of
from zkui.trees.subtree import Subtree
from zkui.writes.operator import Operator
from zkui.writes.transfer_plan import moved
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl, AclError
from zkui.znodes.node import Node, NodeKind, Presence
from zkui.znodes.printable import printable
from zkui.znodes.quota import Figures
from zkui.znodes.scope import EVERYTHING
from zkui.znodes.stat import NO_ZXID, Stat, hex_id, split_zxid

EPOCH_MARGIN = 1_000
"""How many more elections the old ensemble may have held than the source knows of."""
LAST_EPOCH = 2**31 - 1 - 1_000_000
"""A zxid is signed, and the new ensemble needs epochs of its own."""


class NotWhole(Refused):
    def __init__(self, source: Subtree[Source], lack: str) -> None:
        super().__init__(f"A snapshot needs a whole source, and {printable(source.name)} {lack}")


def export_snapshot(
    side: Side,
    directory: Path,
    operator: Operator,
    *,
    epoch: int | None = None,
    types: bool = True,
    rate: float | None = None,
) -> SnapshotSummary:
    """Write the side into a new data directory, whole or not at all."""
    require_unused(directory)
    with operator.job(rate) as job:
        opened, top = open_side(side, job, read_once=True)
        source = Subtree(opened, top or paths.ROOT)
        _require_whole(source)
        if isinstance(side, DiskLocation) and side.moment is None:
            _require_last_writes(source)
        latest = _latest_zxid(source)
        zxid = _first_zxid(latest, epoch)
        system = _system_nodes(source, _quotas(source, job))
        tree = _Tree(source, zxid, latest, types=types)
        summary = write_directory(directory, zxid, tree.nodes(system, job))

    amount = f"{units.count(summary.nodes, 'node')} ({units.size(summary.bytes)})"
    operator.notice(f"Exported {amount} from {source.name} to {summary.file}.")
    for sentence in (*source.provenance.notes, *tree.remarks()):
        operator.notice(sentence)
    if not latest and epoch is None:
        operator.notice(
            f"A file has no zxids, so the new ones start at {hex_id(zxid)}. If the old ensemble "
            "was past that, use --epoch."
        )
    return summary


def _require_whole(source: Subtree[Source]) -> None:
    known = source.provenance
    if paths.is_within(source.server_root, source.source.system_node or paths.SYSTEM):
        raise Refused(f"{printable(source.name)} belongs to the server itself.")
    if not known.has_counters:
        raise NotWhole(source, "has no sequence counters. Import it into a server instead.")
    if known.chroot is None or not known.knows_root:
        raise NotWhole(
            source,
            "lacks counters and quotas, as a version 1 export does. Export the tree again, or "
            "import the file into a server instead.",
        )
    if known.scope.exclude or known.scope.depth is not None:
        flag = "--exclude" if known.scope.exclude else "--depth"
        raise NotWhole(source, f"was exported with {flag}. Export the tree again without it.")


def _require_last_writes(source: Subtree[Source]) -> None:
    """Refuses a dataDir whose logs are elsewhere: its last snapshot may be days old."""
    tree = source.source
    if not isinstance(tree, PastTree) or tree.moment.time is not None:
        return
    if not any(file.path == tree.directory.path for file in tree.directory.files.snapshots):
        raise NotWhole(
            source,
            "has no log of its last writes. If the server has a dataLogDir, give it with "
            f"--log-dir. For the snapshot's tree, write {tree.directory.name}@{tree.moment}.",
        )


def _latest_zxid(source: Subtree[Source]) -> int:
    """The last zxid that a client of the source may have seen, or 0 if that is unknown."""
    if client := server_of(source.source):
        client.sync(source.root)
        client.exists(paths.ROOT)  # A server without a quorum answers only reads.
        return client.seen_zxid
    return source.provenance.latest_zxid


def _first_zxid(latest: int, epoch: int | None) -> int:
    """A zxid beyond the old ensemble's, since a server drops a client that has seen a later one.

    It also keeps a member with old data from being elected, and fencing tokens from repeating.
    """
    old, _ = split_zxid(latest)
    epoch = old + EPOCH_MARGIN if epoch is None else epoch
    if not old < epoch <= LAST_EPOCH:
        raise InputError(
            f"The source is at epoch {old}, so --epoch must be from {old + 1} to {LAST_EPOCH}."
        )
    return epoch << 32


def _quotas(source: Subtree[Source], job: Job) -> dict[str, Figures]:
    """The limits by whole paths."""
    quotas = source.quotas(job)
    if quotas is None and source.keeps_quotas:
        raise NotWhole(source, f"has quotas that may not be read. Log in to read {paths.QUOTAS}.")
    if quotas is None and not source.is_live:
        raise NotWhole(
            source, "does not know its quotas. If it had none, delete its line `quotas: null`."
        )
    return {paths.under(source.server_root, path): each for path, each in (quotas or {}).items()}


def _system_nodes(source: Subtree[Source], quotas: Mapping[str, Figures]) -> list[Node]:
    """A new /zookeeper. It keeps the ACLs that a whole tree had there: they guard reconfig."""
    nodes, origin = server_nodes(quotas), source.source
    if source.server_root == paths.ROOT and origin.system_node == paths.SYSTEM:
        for node, answer in zip(nodes, origin.acls([node.path for node in nodes]), strict=True):
            if not isinstance(answer, ServerError):
                node.acl = _checked_acl(source, node.path, answer[0] or node.acl, typed=False)
            elif not isinstance(answer, NoNode):
                raise _unreadable(source, node.path)
    return nodes


def _unreadable(source: Subtree[Source], path: str) -> NotWhole:
    return NotWhole(
        source, f"lacks {printable(path)}, which could not be read. Read it as a user who may."
    )


def _checked_acl(source: Subtree[Source], path: str, acl: Acl | None, *, typed: bool) -> Acl:
    """`typed` is for a file, which may have been edited. What a server stores is kept as it is."""
    if not acl:
        raise NotWhole(source, f"has no ACL for {printable(path)}. Export it without --no-acl.")
    if acl == acls.OPEN:
        return acl
    if (typed or source.is_live) and acls.is_masked(acl):
        raise NotWhole(
            source,
            f"has a masked digest in the ACL of {printable(path)}. Read it as a user with ADMIN "
            "permission there, such as the super user.",
        )
    if typed and (problem := _why_unusable(acl)):
        raise AclError(f"Cannot write {printable(path)}. {problem}")
    return acl


@functools.lru_cache(maxsize=1024)
def _why_unusable(acl: Acl) -> str | None:
    if any(entry.scheme == "auth" for entry in acl):
        return "An `auth` entry stands for a session's logins, and a snapshot has no session."
    try:
        acls.check_writable(acl)
    except AclError as error:
        return str(error)
    return None


class _Tree:
    """The source's nodes as the new server will hold them, and what the user should know."""

    def __init__(self, source: Subtree[Source], zxid: int, latest: int, *, types: bool) -> None:
        self._source, self._latest, self._types = source, latest, types
        now = int(time.time() * 1000)
        self._new_stat = Stat(zxid, zxid, now, now, 0, 0, 0, 0, 0, 0, zxid)
        self._kinds: Counter[NodeKind] = Counter()
        self._ephemerals = self._written_meanwhile = self._largest = 0
        self._unread = 1
        """Listed but not read yet. Those that remain at the end were deleted in between."""

    def nodes(self, system: list[Node], job: Job) -> Iterator[Node]:
        """Every node with an ACL and a stat, each subtree in one piece, from the root."""
        nodes = self._with_parents(self._lasting(job))
        yield next(nodes)
        yield from system
        yield from nodes

    def _with_parents(self, nodes: Iterator[Node]) -> Iterator[Node]:
        if (top := next(nodes, None)) is None:
            name = printable(self._source.name)
            raise InputError(f"There is nothing to export: {name} is ephemeral.")
        for path in reversed(list(paths.ancestors(top.path))):
            yield Node(path, b"", acls.OPEN, sequence=1, stat=self._new_stat)
        yield top
        yield from nodes

    def _lasting(self, job: Job) -> Iterator[Node]:
        source = self._source
        above: list[Node] = []
        for node in moved(source.nodes(EVERYTHING, job), source.root, source.server_root):
            self._unread += len(node.children) - 1
            if node.presence is Presence.EPHEMERAL:
                self._ephemerals += 1
            elif paths.is_within(node.path, paths.SYSTEM):
                continue
            elif node.presence is Presence.UNREADABLE:
                raise _unreadable(source, node.path)
            elif node.presence is not Presence.EXCLUDED:
                if not source.is_live:
                    _inherit_acl(node, above)
                yield self._completed(node)

    def _completed(self, node: Node) -> Node:
        stat = node.stat if node.stat and node.stat.czxid != NO_ZXID else None
        node.acl = _checked_acl(self._source, node.path, node.acl, typed=stat is None)
        if stat is None:
            node.stat = self._new_stat._replace(version=node.version)
        elif max(stat.mzxid, stat.pzxid) > self._latest:
            self._written_meanwhile += 1
        if node.kind is not NodeKind.PLAIN:
            if self._types:
                self._kinds[node.kind] += 1
            else:
                node.kind = NodeKind.PLAIN
        self._largest = max(self._largest, len(node.data or b""))
        return node

    def remarks(self) -> Iterator[str]:
        if (root := self._source.server_root) != paths.ROOT:
            yield f"It holds only {printable(root)}. The nodes above that are empty and open."
        if self._ephemerals:
            yield f"Left out {units.count(self._ephemerals, 'ephemeral node')}."
        if self._source.is_live and (changed := self._written_meanwhile + self._unread):
            yield (
                f"Warning: {units.count(changed, 'node')} changed while the tree was read, so this "
                "is not one moment. For a move, stop the writers and export again."
            )
        if self._kinds:
            has_ttl = NodeKind.TTL in self._kinds
            yield (
                f"It holds {'TTL nodes' if has_ttl else 'containers'}, so the servers need "
                f"{'extendedTypesEnabled=true and ' if has_ttl else ''}ZooKeeper 3.5 or later. "
                "Others would delete those nodes as ephemerals: for them, export with --no-types."
            )
        if self._largest > DEFAULT_MAX_BUFFER:
            yield f"The servers need a jute.maxbuffer above {self._largest:,}, its largest value."


def _inherit_acl(node: Node, above: list[Node]) -> None:
    """Gives a parent that a file only implies its own parent's ACL, as an import does.

    `above` holds the previous node and its ancestors, and is brought up to date.
    """
    while above and not paths.is_within(node.path, above[-1].path):
        above.pop()
    if node.presence is Presence.IMPLIED:
        node.acl = above[-1].acl if above else acls.OPEN
    above.append(node)
