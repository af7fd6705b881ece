"""Plans that make one subtree like another: import and copy."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NoNode, Refused
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.sources.source import Source, server_of
from zkui.trees.same_ensemble import share_node
from zkui.trees.subtree import Subtree
from zkui.writes import counters, node_kinds
from zkui.writes.create_plan import missing_parents
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.system_nodes import require_ordinary
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, NodeKind, Presence
from zkui.znodes.printable import printable
from zkui.znodes.scope import EVERYTHING, Scope, matches_everything_below

_UNKNOWN = (Presence.UNREADABLE, Presence.EXCLUDED)
_WRITTEN = (Presence.PERSISTENT, Presence.IMPLIED)


class Unreadable(ZkuiError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"Permission denied on {printable(path)}. Log in as a user who may read it, or leave "
            "it out with --skip-unreadable."
        )


class TransferOptions(NamedTuple):
    scope: Scope = EVERYTHING
    prune: bool = False
    keep_acls: bool = True
    fallback_acl: Acl | None = None
    """For the nodes whose ACL is masked or absent, instead of their nearest ancestor's."""
    sequence: bool = True
    skip_unreadable: bool = False


def require_readable(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.presence is Presence.UNREADABLE:
            raise Unreadable(node.path)
        yield node


def transfer_scope(source: Subtree[Source], top: str, scope: Scope) -> Scope:
    """What a transfer to `top` covers, for a walk of either side.

    A glob describes the source. Only one that spells out a path in the target, and so cannot mean
    the source, is read there as well.
    """
    covered = scope.describing(source.local_root).joined(source.left_out)
    if paths.is_within(top, source.local_root):
        return covered
    globs = _globs_below(top, scope).exclude
    selective = tuple(glob for glob in globs if not matches_everything_below(glob, top))
    return covered.joined(Scope(selective, tops=(top,)))


def _globs_below(top: str, scope: Scope) -> Scope:
    """The globs that begin with the path of `top`."""
    prefix = top.rstrip("/") + "/"
    return Scope(tuple(glob for glob in scope.exclude if glob.startswith(prefix)))


def plan_transfer(
    source: Subtree[Source], client: Client, top: str, job: Job, options: TransferOptions
) -> Plan:
    """Plan the changes that make the subtree at `top` like the source."""
    target, root = Subtree(client, top), source.local_root
    require_ordinary(client, top)
    plan = Plan(f"{source.name} → {top}", notes=list(source.provenance.notes))
    plan.masking = plan.masking.with_alias(top, source.named_root)
    plan.notes += (
        f"The glob {printable(glob)} matches everything below {printable(root)}."
        for glob in options.scope.exclude + source.left_out.exclude
        if matches_everything_below(glob, root)
    )
    is_kept = _globs_below(top, options.scope).excluder(top)
    comparison = Comparison(plan, options, (source.source, client), is_kept)
    scope = transfer_scope(source, top, options.scope)
    comparison.add_wanted(moved(comparison.readable(source, scope, job), source.root, top))
    if (presence := comparison.wanted[top].presence) not in _WRITTEN:
        raise Refused(f"There is nothing to write: {printable(source.name)} is {presence}.")
    try:
        there = scope if options.prune else scope._replace(only=comparison.wanted.__contains__)
        comparison.compare(target.nodes(there, job))
    except NoNode as missing:
        if missing.path != top:
            raise
        parents, inherited = missing_parents(client, top)
        comparison.create_parents(parents, inherited, top)
    comparison.finish()
    node_kinds.replace_unsupported(client, plan)
    _require_source_untouched(source, target, plan)
    return plan


def _require_source_untouched(source: Subtree[Source], target: Subtree[Client], plan: Plan) -> None:
    """Refuse a copy that changes its own source, as one onto an ancestor of the source can.

    What was left out of the copy would be lost, and a second run would prune the copies.
    """
    origin, inner, outer = server_of(source.source), source.server_root, target.server_root
    if origin is None or inner == outer or not paths.is_within(inner, outer):
        return
    inside = paths.relative(inner, target.source.chroot)
    touched = any(paths.is_within(change.path, inside) for change in plan.changes)
    if touched and share_node(origin, target.source, inner):
        raise Refused(
            f"The copy would change its own source, at {printable(inside)}. Leave that out with "
            "--exclude, or export it and import the file."
        )


def moved(nodes: Iterator[Node], root: str, top: str) -> Iterator[Node]:
    for node in nodes:
        if root != top:
            node.path = paths.under(top, paths.relative(node.path, root))
        yield node


class Comparison:
    """Compares the wanted nodes with a stream of the present ones, and fills in the plan."""

    def __init__(
        self,
        plan: Plan,
        options: TransferOptions,
        sources: Iterable[Source],
        is_kept: Callable[[str], bool] | None = None,
        *,
        writing: bool = True,
    ) -> None:
        """`is_kept` says which present nodes must not be pruned."""
        self.plan, self.options, self.writing, self._is_kept = plan, options, writing, is_kept
        self._null_is_empty = not all(each.supports(Capability.NULL_DATA) for each in sources)
        self.wanted: dict[str, Node] = {}
        self._updates: list[Change] = []
        self._deletes: list[Change] = []
        self._kept: set[str] = set()
        self._acl_of: dict[str, Acl | None] = {}
        self._counters: dict[str, int] = {}
        """The wanted sequence counters."""
        self._reached: Counter[str] = Counter()
        """Where those counters stand once the plan's creates are made."""
        self._empty_containers: dict[str, None] = {}
        """Of the wanted nodes with counters, in order."""
        self._skipped = {"ephemeral": 0, "unreadable": 0}

    def readable(self, source: Subtree[Source], scope: Scope, job: Job) -> Iterator[Node]:
        """The source's nodes. An unreadable one is an error, unless an export left it out."""
        nodes = source.nodes(scope, job)
        strict = source.is_live and not self.options.skip_unreadable
        return require_readable(nodes) if strict else nodes

    def add_wanted(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node.presence is Presence.EPHEMERAL:
                self._skipped["ephemeral"] += 1
            elif node.presence is Presence.UNREADABLE:
                self._skipped["unreadable"] += 1
            elif self._empty_containers and node.presence in _WRITTEN:
                self._empty_containers.pop(paths.parent(node.path), None)
            if node.sequence and self.options.sequence and self.writing:
                self._counters[node.path] = node.sequence
                if node.kind is NodeKind.CONTAINER:
                    self._empty_containers[node.path] = None
            node.stat, node.children = None, ()
            if not self.options.keep_acls:
                node.acl = None
            self.wanted[node.path] = node

    def compare(self, present: Iterator[Node]) -> None:
        skipped = ""
        for old in present:
            if skipped and paths.is_within(old.path, skipped):
                continue
            new = self.wanted.pop(old.path, None)
            if old.presence in _UNKNOWN or (new and new.presence in _UNKNOWN):
                self._skip(old, new)
                skipped = old.path
            elif old.presence is Presence.EPHEMERAL:
                self._compare_ephemeral(old, new)
            elif new is None and self._is_kept and self._is_kept(old.path):
                self._keep(old.path)
                skipped = old.path
            elif new is None or (new.presence is Presence.EPHEMERAL and not self.writing):
                self._deletes.append(Change.of(Action.DELETE, old))
            else:
                self._update(old, new)

    def _skip(self, old: Node, new: Node | None) -> None:
        if old.presence is Presence.EXCLUDED and new and new.presence in _WRITTEN:
            # Every other exclusion holds on both sides.
            self.plan.notes.append(f"Left out: {old.path}, which belongs to the server itself.")
        elif old.presence is Presence.UNREADABLE and not (new and new.presence in _UNKNOWN):
            if self.writing and not self.options.skip_unreadable:
                raise Unreadable(old.path)
            self._skipped["unreadable"] += 1
        self._keep(old.path)

    def _compare_ephemeral(self, old: Node, new: Node | None) -> None:
        if new is None or new.presence is Presence.EPHEMERAL:
            self._skipped["ephemeral"] += new is None
            self._keep(old.path)
        elif self.writing:
            raise ZkuiError(
                f"{printable(old.path)} is an ephemeral node there, and a persistent one in the "
                "source. Wait until its session ends, or leave it out with --exclude."
            )
        else:
            self._acl_of[new.path] = new.acl
            self._updates.append(Change(Action.CREATE, new.path, new.data, new.acl))

    def _keep(self, path: str) -> None:
        while path not in self._kept:
            self._kept.add(path)
            path = paths.parent(path)

    def _update(self, old: Node, new: Node) -> None:
        count = len(self._updates)
        acl = old.acl
        if self._null_is_empty and not new.data and not old.data:
            new.data = old.data
        if new.presence is Presence.PERSISTENT:
            if new.data != old.data and old.presence is Presence.PERSISTENT:
                self._updates.append(Change.of(Action.SET_DATA, old, new.data))
            if old.presence is Presence.PERSISTENT:
                self._compare_state(old, new)
            if new.acl and old.acl and not acls.same(new.acl, old.acl):
                acl = acls.or_fallback(new.acl, self.options.fallback_acl)
                if not acl or not acls.same(acl, old.acl):
                    self._updates.append(Change.of(Action.SET_ACL, old, acl=acl))
        self._acl_of[old.path] = acl
        if old.path in self._counters:
            self._reached[old.path] = old.sequence
        self.plan.unchanged += len(self._updates) == count

    def _compare_state(self, old: Node, new: Node) -> None:
        """For a persistent node that both sides have: raises its data version, if that is state."""
        if not (new.version and old.stat):
            return
        reached = old.stat.version + (new.data != old.data)
        self._updates += counters.raise_version(
            old.path, new.data, new.version, reached, old.stat.czxid
        )
        if reached > new.version:
            self.plan.notes.append(
                f"{printable(old.path)} will be at data version {reached:,}, past the source's "
                f"{new.version:,}, and its application reads that version. To make them equal, "
                "delete the node there first."
            )

    def create_parents(self, parents: list[str], inherited: Acl | None, top: str) -> None:
        self._acl_of[paths.parent([*parents, top][0])] = inherited
        implied = {path: Node(path, b"", presence=Presence.IMPLIED) for path in parents}
        self.wanted = implied | self.wanted if implied else self.wanted

    def finish(self) -> None:
        changes = self.plan.changes = self._updates
        remaining = list(reversed(self.wanted.values()))
        self.wanted.clear()
        while remaining:
            new = remaining.pop()
            parent = paths.parent(new.path)
            # A parent that is not known lies in a part that was skipped.
            if parent in self._acl_of and new.presence in _WRITTEN:
                acl = acls.or_fallback(new.acl, self.options.fallback_acl)
                if acl is None and self.writing:
                    acl = self._acl_of[parent]
                create = Change(Action.CREATE, new.path, new.data, acl, number=new.ttl)
                create.mode = node_kinds.MODES[new.kind]
                changes.append(create)
                if new.version and self.writing:
                    changes += counters.raise_version(new.path, new.data, new.version)
                if new.path in self._counters or (
                    remaining and remaining[-1].path.startswith(new.path)
                ):
                    self._acl_of[new.path] = acl
                if parent in self._counters:
                    self._reached[parent] += 1
        for path, wanted in self._counters.items():
            if path in self._acl_of and path not in self._empty_containers:
                changes += counters.advance(path, wanted, self._reached[path])
        behind = [p for p in self._empty_containers if self._reached[p] < self._counters[p]]
        node_kinds.note_empty_containers(self.plan, behind)
        changes += (change for change in reversed(self._deletes) if change.path not in self._kept)
        for kind, count in self._skipped.items():
            if count:
                self.plan.notes.append(f"Left out: {units.count(count, f'{kind} node')}.")
