"""How two subtrees differ: a plan that is only for showing, and the state that no plan shows."""

import copy
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from zkui.job import Job
from zkui.sources.source import Source
from zkui.sources.stored import StoredSource
from zkui.trees.subtree import Subtree
from zkui.writes.plan import Action, Plan
from zkui.writes.transfer_plan import Comparison, TransferOptions, moved
from zkui.znodes import paths
from zkui.znodes.node import Node, tree_order
from zkui.znodes.scope import Scope, matches_everything_below
from zkui.znodes.stat import NO_ZXID

SEQUENCE, VERSION = "sequence counter", "data version"


class CounterDifference(NamedTuple):
    path: str
    kind: str
    """SEQUENCE, or VERSION where an application uses that as state."""
    old: int
    new: int


@dataclass(slots=True)
class Differences(Plan):
    """The changes that turn one subtree into the other, with paths relative to their tops."""

    counters: list[CounterDifference] = field(default_factory=list)
    """Those that the changes do not explain."""
    quotas: list[str] = field(default_factory=list)
    """A sentence for each quota that differs."""

    @property
    def same(self) -> bool:
        return not (self.changes or self.counters or self.quotas)


def differences(
    a: Subtree[Source],
    b: Subtree[Source],
    scope: Scope,
    job: Job,
    *,
    acls: bool = True,
    skip_unreadable: bool = False,
) -> Differences:
    """What turns `a` into `b`."""
    plan = Differences(f"{a.name} → {b.name}")
    plan.notes += dict.fromkeys(a.provenance.notes + b.provenance.notes)
    options = TransferOptions(prune=True, keep_acls=acls, skip_unreadable=skip_unreadable)
    comparison = _Diff(plan, options, (a.source, b.source))
    scope = diff_scope(a, b, scope)
    a, b = comparison.without_common(a, b, scope)
    wanted = moved(comparison.readable(b, scope, job), b.root, paths.ROOT)
    if a.is_live:
        # Two walks at once would double the load on a server.
        comparison.add_wanted(wanted)
    present = moved(comparison.readable(a, scope, job), a.root, paths.ROOT)
    comparison.compare(_interleaved(present, wanted, comparison))
    comparison.finish()
    if a.provenance.has_counters and b.provenance.has_counters:
        plan.counters = _unexplained(comparison.counters, plan)
    return plan


def diff_scope(a: Subtree[Source], b: Subtree[Source], scope: Scope) -> Scope:
    """What a diff covers, for a walk of either side.

    Either side may be the copy. So a glob describes the first side that it does not match whole,
    and any side whose path it spells out.
    """
    covered = Scope(depth=scope.depth, only=scope.only)
    for glob in scope.exclude:
        tops = [
            top for top in (a.local_root, b.local_root) if not matches_everything_below(glob, top)
        ]
        tops[1:] = (top for top in tops[1:] if glob.startswith(f"{top}/"))
        covered = covered.joined(Scope((glob,), tops=tuple(tops) or (paths.ROOT,)))
    return covered.joined(a.left_out).joined(b.left_out)


class _Diff(Comparison):
    """Notes the counters that differ, in either direction, in place of restoring them."""

    def __init__(self, plan: Plan, options: TransferOptions, sources: Iterable[Source]) -> None:
        super().__init__(plan, options, sources, writing=False)
        self.counters: list[CounterDifference] = []
        self._versions: dict[str, int] = {}

    def without_common(
        self, a: Subtree[Source], b: Subtree[Source], scope: Scope
    ) -> tuple[Subtree[Source], Subtree[Source]]:
        """The two without the nodes that their source knows to be the same, which are counted."""
        ours, theirs = a.source, b.source
        if not (isinstance(ours, StoredSource) and isinstance(theirs, StoredSource)):
            return a, b
        # Which of those nodes a scope leaves out is known only from their paths.
        if a.root != b.root or scope.excluder(a.root) or scope.only:
            return a, b
        if (remainder := ours.without_common(theirs, a.root)) is None:
            return a, b
        self.plan.unchanged += remainder.persistent
        self._skipped["ephemeral"] += remainder.ephemeral
        a, b = copy.copy(a), copy.copy(b)
        a.source, b.source = remainder.ours, remainder.theirs
        return a, b

    def add_wanted(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if version := _data_version(node):
                self._versions[node.path] = version
            super().add_wanted([node])

    def _compare_state(self, old: Node, new: Node) -> None:
        if old.sequence != new.sequence:
            self.counters.append(CounterDifference(old.path, SEQUENCE, old.sequence, new.sequence))
        # Under another name, a copy may have the version without being known to need it.
        was = _data_version(old)
        now = self._versions.pop(new.path, new.version)
        if (old.version or new.version) and was != now:
            self.counters.append(CounterDifference(old.path, VERSION, was, now))


def _data_version(node: Node) -> int:
    """The node's data version. A file has only those that an application reads."""
    return node.stat.version if node.stat and node.stat.czxid != NO_ZXID else node.version


def _unexplained(found: list[CounterDifference], plan: Plan) -> list[CounterDifference]:
    """The differences that remain once added and removed children are allowed for."""
    gained: Counter[str] = Counter()
    for change in plan.changes if found else ():
        step = (change.action is Action.CREATE) - (change.action is Action.DELETE)
        gained[paths.parent(change.path)] += step
    return [
        each for each in found if each.kind == VERSION or each.new - each.old != gained[each.path]
    ]


def _interleaved(
    present: Iterator[Node], wanted: Iterator[Node], comparison: Comparison
) -> Iterator[Node]:
    """Yields the present nodes, adding wanted ones only up to each, so that few are in memory."""
    ahead = next(wanted, None)
    for node in present:
        while ahead and (ahead.path == node.path or tree_order(ahead.path) < tree_order(node.path)):
            comparison.add_wanted([ahead])
            ahead = next(wanted, None)
        yield node
    comparison.add_wanted(itertools.chain([ahead] if ahead else [], wanted))
