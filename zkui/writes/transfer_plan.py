"""Plans that make one subtree like another: import, copy and diff."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.errors import NoNode, Refused
from zkui.errors import ZkuiError
from zkui.trees.job import Job
from zkui.trees.nodes import Node, Presence, Subtree, tree_order
from zkui.trees.scope import EVERYTHING, Scope
from zkui.trees.snapshot import Snapshot
from zkui.trees.walk import LiveSubtree
from zkui.writes.create_plan import missing_parents
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable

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


def plan_transfer(
    source: Subtree, client: Client, top: str, job: Job, options: TransferOptions
) -> Plan:
    """What makes `top` like the source."""
    plan = Plan(f"{source.name} → {top}", notes=list(getattr(source, "notes", ())))
    comparison = _Comparison(plan, options)
    scope = options.scope.joined(Scope(tops=(source.root, top))).joined(source.scope)
    comparison.want(_moved(comparison.readable(source, scope, job), source.root, top))
    if (presence := comparison.wanted[top].presence) not in _WRITTEN:
        raise Refused(f"There is nothing to write: {printable(source.name)} is {presence}.")
    try:
        there = scope if options.prune else scope._replace(only=comparison.wanted.__contains__)
        comparison.meet(LiveSubtree(client, top).nodes(there, job))
    except NoNode as missing:
        if missing.path != top:
            raise
        parents, inherited = missing_parents(client, top)
        comparison.create_parents(parents, inherited, top)
    comparison.finish()
    if isinstance(source, LiveSubtree) and (inside := LiveSubtree(client, top).place_of(source)):
        _require_untouched(inside, plan)
    return plan


def _require_untouched(source: str, plan: Plan) -> None:
    """What was left out of the copy would be lost, and a second run would prune the copies."""
    if any(paths.is_within(change.path, source) for change in plan.changes):
        raise Refused(
            f"The copy would change its own source, at {printable(source)}. Leave that out with "
            "--exclude, or export it and import the file."
        )


def differences(
    a: Subtree,
    b: Subtree,
    scope: Scope,
    job: Job,
    *,
    acls: bool = True,
    skip_unreadable: bool = False,
) -> Plan:
    """What turns `a` into `b`, with paths relative to their tops. It is only for showing."""
    plan = Plan(f"{a.name} → {b.name}")
    options = TransferOptions(scope, True, acls, sequence=False, skip_unreadable=skip_unreadable)
    comparison = _Comparison(plan, options, writing=False)
    scope = scope.joined(Scope(tops=(a.root, b.root))).joined(a.scope).joined(b.scope)
    wanted = _moved(comparison.readable(b, scope, job), b.root, paths.ROOT)
    if not isinstance(a, Snapshot):
        # Two walks at once would double the load on a server.
        comparison.want(wanted)
    present = _moved(comparison.readable(a, scope, job), a.root, paths.ROOT)
    comparison.meet(_in_step(present, wanted, comparison))
    comparison.finish()
    return plan


def _in_step(
    present: Iterator[Node], wanted: Iterator[Node], comparison: "_Comparison"
) -> Iterator[Node]:
    """Takes in the wanted nodes only as far as each present one, so that few are held at once."""
    ahead = next(wanted, None)
    for node in present:
        while ahead and (ahead.path == node.path or tree_order(ahead.path) < tree_order(node.path)):
            comparison.want([ahead])
            ahead = next(wanted, None)
        yield node
    comparison.want(itertools.chain([ahead] if ahead else [], wanted))


def _moved(nodes: Iterator[Node], root: str, top: str) -> Iterator[Node]:
    for node in nodes:
        if root != top:
            node.path = paths.under(top, paths.relative(node.path, root))
        yield node


class _Comparison:
    """Holds the wanted nodes, and strikes them off as the present ones stream past."""

    def __init__(self, plan: Plan, options: TransferOptions, *, writing: bool = True) -> None:
        self.plan, self.options, self.writing = plan, options, writing
        self.wanted: dict[str, Node] = {}
        self._updates: list[Change] = []
        self._deletes: list[Change] = []
        self._spared: set[str] = set()
        self._acl_of: dict[str, Acl | None] = {}
        self._counters: dict[str, int] = {}
        """For each parent, how far its counter is short."""
        self._passed_over = {"ephemeral": 0, "unreadable": 0}

    def readable(self, source: Subtree, scope: Scope, job: Job) -> Iterator[Node]:
        """A file's unreadable nodes were left out on purpose when it was made."""
        nodes = source.nodes(scope, job)
        strict = isinstance(source, LiveSubtree) and not self.options.skip_unreadable
        return require_readable(nodes) if strict else nodes

    def want(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node.presence is Presence.EPHEMERAL:
                self._passed_over["ephemeral"] += 1
            elif node.presence is Presence.UNREADABLE:
                self._passed_over["unreadable"] += 1
            if node.sequence and self.options.sequence:
                self._counters[node.path] = node.sequence
            node.stat, node.children = None, ()
            if not self.options.keep_acls:
                node.acl = None
            self.wanted[node.path] = node

    def meet(self, present: Iterator[Node]) -> None:
        skipped = ""
        for old in present:
            if skipped and paths.is_within(old.path, skipped):
                continue
            new = self.wanted.pop(old.path, None)
            if old.presence in _UNKNOWN or (new and new.presence in _UNKNOWN):
                self._pass_over(old, new)
                skipped = old.path
            elif old.presence is Presence.EPHEMERAL:
                self._meet_ephemeral(old, new)
            elif new is None or (new.presence is Presence.EPHEMERAL and not self.writing):
                self._deletes.append(Change.of(Action.DELETE, old))
            else:
                self._update(old, new)

    def _pass_over(self, old: Node, new: Node | None) -> None:
        if old.presence is Presence.EXCLUDED and new and new.presence in _WRITTEN:
            # Every other exclusion holds on both sides.
            self.plan.notes.append(f"Left out: {paths.SYSTEM}, which belongs to ZooKeeper itself.")
        elif old.presence is Presence.UNREADABLE and not (new and new.presence in _UNKNOWN):
            if self.writing and not self.options.skip_unreadable:
                raise Unreadable(old.path)
            self._passed_over["unreadable"] += 1
        self._spare(old.path)

    def _meet_ephemeral(self, old: Node, new: Node | None) -> None:
        if new is None or new.presence is Presence.EPHEMERAL:
            self._passed_over["ephemeral"] += new is None
            self._spare(old.path)
        elif self.writing:
            raise ZkuiError(
                f"{printable(old.path)} is an ephemeral node there, and a persistent one in the "
                "source. Wait until its session ends, or leave it out with --exclude."
            )
        else:
            self._acl_of[new.path] = new.acl
            self._updates.append(Change(Action.CREATE, new.path, new.data, new.acl))

    def _spare(self, path: str) -> None:
        while path not in self._spared:
            self._spared.add(path)
            path = paths.parent(path)

    def _update(self, old: Node, new: Node) -> None:
        count = len(self._updates)
        acl = old.acl
        if new.presence is Presence.PERSISTENT:
            if new.data != old.data and old.presence is Presence.PERSISTENT:
                self._updates.append(Change.of(Action.SET_DATA, old, new.data))
            if new.acl and old.acl and not acls.same(new.acl, old.acl):
                acl = acls.or_fallback(new.acl, self.options.fallback_acl)
                if not acl or not acls.same(acl, old.acl):
                    self._updates.append(Change.of(Action.SET_ACL, old, acl=acl))
        self._acl_of[old.path] = acl
        if old.path in self._counters and old.stat:
            self._counters[old.path] -= old.stat.next_sequence
        self.plan.unchanged += len(self._updates) == count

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
            # A parent that is not known lies in a part that was passed over.
            if parent in self._acl_of and new.presence in _WRITTEN:
                acl = acls.or_fallback(new.acl, self.options.fallback_acl)
                if acl is None and self.writing:
                    acl = self._acl_of[parent]
                changes.append(Change(Action.CREATE, new.path, new.data, acl))
                if new.path in self._counters or (
                    remaining and remaining[-1].path.startswith(new.path)
                ):
                    self._acl_of[new.path] = acl
                if parent in self._counters:
                    self._counters[parent] -= 1
        changes += (
            Change(Action.ADVANCE, path, number=short)
            for path, short in self._counters.items()
            if short > 0 and path in self._acl_of
        )
        changes += (change for change in reversed(self._deletes) if change.path not in self._spared)
        for kind, count in self._passed_over.items():
            if count:
                self.plan.notes.append(f"Left out: {units.count(count, f'{kind} node')}.")
