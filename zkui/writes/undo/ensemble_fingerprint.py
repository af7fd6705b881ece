"""Records what identifies an ensemble, and recognises it again before an undo.

An address is no proof: a tunnel, a container or a wiped data directory puts another ensemble
behind it. Nor is a zxid, since two ensembles that are set up alike count the same ones. Only a time
is proof: a node's `ctime`, or the server's start time, which ZooKeeper puts in each session id.
"""

import contextlib
import itertools
import time
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectionLost, ServerError
from zkui.errors import ZkuiError
from zkui.writes.plan import Action, Change, Plan, ReadAge
from zkui.writes.undo.changes_by_undo import ChangesByUndo
from zkui.writes.undo.entries import Entry, Fingerprint, KnownNode
from zkui.znodes import paths
from zkui.znodes.stat import Stat

_MOST_NODES = 8
_WIDEST_ROOT = 10_000
_FRESH_SECONDS = 60
"""For how long a node that was seen is taken to be there still."""
_SESSION_COUNTER_BITS = 16
_LEAST_TIMED_SESSION = 2**32


@dataclass
class _NodeCache:
    """The nodes that one session has looked up for its fingerprints."""

    session: int
    at: float = field(default_factory=time.monotonic)
    nodes: dict[str, KnownNode] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)


_learnt: weakref.WeakKeyDictionary[Client, _NodeCache] = weakref.WeakKeyDictionary()


class Fingerprinter:
    """Takes the fingerprint for one write. What it reads serves the session's later writes too."""

    def __init__(self, client: Client) -> None:
        self._client, learnt, session = client, _learnt.get(client), client.session_id
        if not learnt or learnt.session != session or time.monotonic() > learnt.at + _FRESH_SECONDS:
            learnt = _learnt[client] = _NodeCache(session)
        self._learnt = learnt

    def before(self, plan: Plan) -> Fingerprint:
        """A fingerprint of nodes that the plan does not delete, if any can be found."""
        learnt, changes = self._learnt, plan.changes
        deleted = {change.path for change in changes if change.action is Action.DELETE}
        for path in deleted.intersection(learnt.asked):
            learnt.asked.discard(path)
            learnt.nodes.pop(path, None)
        # The reply to a lone set has a stat, which saves a round trip.
        is_set = len(changes) == 1 and changes[0].action in (Action.SET_DATA, Action.SET_ACL)
        if not (is_set and plan.age is ReadAge.JUST_READ):
            tops = [_top(change.path) for change in (changes[0], changes[-1])]
            chroot = [paths.ROOT] if self._client.chroot != paths.ROOT else []
            if len(learnt.nodes) < _MOST_NODES and not learnt.asked.issuperset(tops):
                # From 3.9 a stat needs READ, which the top may refuse.
                parent = paths.parent(changes[-1].path)
                self._learn({*chroot, *tops, parent} - deleted)
            if not learnt.nodes and any(change.action is not Action.CREATE for change in changes):
                self._learn(self._others_in_root(deleted))
        return self._fingerprint()

    def after(self, made: list[Change], stats: Iterator[tuple[str, Stat]]) -> Fingerprint:
        """A fingerprint for a write that had none beforehand. `stats` are from its reply."""
        for path, stat in itertools.islice(stats, 1):
            self._keep(path, stat)
        created = [change.path for change in made if change.action is Action.CREATE]
        if not self._learnt.nodes:
            self._learnt.asked.difference_update(created[:1])
            with contextlib.suppress(ConnectionLost):
                self._learn(created[:1])
        return self._fingerprint()

    def _fingerprint(self) -> Fingerprint:
        return Fingerprint(self._client.session_id, tuple(self._learnt.nodes.values()))

    def _learn(self, wanted: Iterable[str]) -> None:
        new = sorted(set(wanted) - self._learnt.asked)
        for path, stat in zip(new, self._client.stats(new), strict=True):
            self._keep(path, stat)

    def _keep(self, path: str, stat: Stat | ServerError) -> None:
        self._learnt.asked.add(path)
        # The root and ZooKeeper's own nodes have no creation time.
        if isinstance(stat, Stat) and stat.ctime:
            self._learnt.nodes[path] = KnownNode(path, stat.czxid, stat.ctime)

    def _others_in_root(self, deleted: set[str]) -> list[str]:
        (root,) = self._client.send([requests.stat(paths.ROOT)])()
        if isinstance(root, ServerError) or root.num_children > _WIDEST_ROOT:
            return []
        (names,) = self._client.child_names([paths.ROOT])
        found = set() if isinstance(names, ServerError) else {f"/{name}" for name in names}
        others, half = sorted(found - deleted - {paths.SYSTEM}), _MOST_NODES // 2
        # From both ends, since a script that deletes them in order would take one end first.
        return others[:half] + others[-half:]


def _top(path: str) -> str:
    name = paths.first_name(path)
    return paths.ROOT if name == ".." else f"/{name}"


class EnsembleMatch(IntEnum):
    """Whether an ensemble is the one that was written to, from the worst answer to the best."""

    OTHER = auto()
    UNKNOWN = auto()
    SAME = auto()


def merged_fingerprints(entries: Iterable[Entry]) -> list[Fingerprint]:
    """One fingerprint for each session, with the nodes that any of its entries knew.

    A session lives on one ensemble. But an id with no start time may recur on another, so it stands
    for one session only within one run.
    """
    nodes: defaultdict[tuple[int, int], set[KnownNode]] = defaultdict(set)
    for entry in entries:
        session, known = entry.fingerprint
        nodes[session, 0 if _has_start_time(session) else entry.run].update(known)
    return list({Fingerprint(key[0], tuple(sorted(known))) for key, known in nodes.items()})


def recognise(
    client: Client,
    fingerprints: list[Fingerprint],
    undos: ChangesByUndo,
    *,
    last_zxid: int,
    root_pzxid: int,
) -> EnsembleMatch:
    """Whether the ensemble that answers now is the one that all of the fingerprints are of.

    `last_zxid` is that of the last recorded write, and `root_pzxid` a lower bound for the root's.
    """
    synced = client.send([requests.with_zxid(requests.sync(paths.ROOT))])
    (root,), (reply,) = client.send([requests.stat(paths.ROOT)])(), synced()
    now = client.seen_zxid if isinstance(reply, ServerError) else reply[0]
    if now < last_zxid or (isinstance(root, Stat) and root.pzxid < root_pzxid):
        return EnsembleMatch.OTHER
    recogniser = _Recogniser(client, undos, root)
    recogniser.read({node.path for each in fingerprints for node in each.nodes})
    return min(map(recogniser.verdict, fingerprints))


class _Recogniser:
    """Compares fingerprints with the ensemble that answers now."""

    def __init__(self, client: Client, undos: ChangesByUndo, root: Stat | ServerError) -> None:
        self._client, self._undos, self._root = client, undos, root
        self._stats: dict[str, Stat | ServerError] = {}
        self._verdicts: dict[Fingerprint, EnsembleMatch] = {}
        self._other_sessions: list[int] | None = None

    def read(self, wanted: set[str]) -> None:
        new = list(wanted - self._stats.keys())
        self._stats.update(zip(new, self._client.stats(new), strict=True))

    def verdict(self, fingerprint: Fingerprint) -> EnsembleMatch:
        if fingerprint not in self._verdicts:
            # This ends the search if an undo's fingerprint leads back to itself.
            self._verdicts[fingerprint] = EnsembleMatch.UNKNOWN
            self._verdicts[fingerprint] = self._judge(fingerprint)
        return self._verdicts[fingerprint]

    def _judge(self, fingerprint: Fingerprint) -> EnsembleMatch:
        self.read({node.path for node in fingerprint.nodes})
        found = [
            (node, stat)
            for node in fingerprint.nodes
            if node.ctime and isinstance(stat := self._stats[node.path], Stat)
        ]
        if alike := {stat.ctime == node.ctime for node, stat in found if stat.czxid == node.czxid}:
            return EnsembleMatch.SAME if all(alike) else EnsembleMatch.OTHER
        session = fingerprint.session
        if (
            _same_server(session, self._client.session_id)
            or any(self._was_restored_here(node, stat) for node, stat in found)
            or (
                _has_start_time(session)
                and any(_same_server(session, s) for s in self._sessions_elsewhere())
            )
        ):
            return EnsembleMatch.SAME
        return EnsembleMatch.UNKNOWN

    def _was_restored_here(self, node: KnownNode, stat: Stat) -> bool:
        """Whether zkui deleted the node, and an undo on this very ensemble brought it back."""
        undos = self._undos
        if not (restored := undos.restored_in(stat.czxid).get(node.path)):
            return False
        original = undos.original(node.path, stat.czxid)
        is_that_node = original is None or original == undos.original(node.path, node.czxid)
        return is_that_node and self.verdict(restored[1]) is EnsembleMatch.SAME

    def _sessions_elsewhere(self) -> list[int]:
        """A session id from each other member, since any of them may have served the write."""
        if self._other_sessions is None:
            self._other_sessions, profile = [], self._client.profile
            for host in profile.hosts if len(profile.hosts) > 1 else ():
                alone = profile._replace(hosts=(host,))
                with (
                    contextlib.suppress(ZkuiError),
                    Client(alone, self._client.credentials) as member,
                ):
                    member.call(requests.sync(paths.ROOT))
                    root = member.exists(paths.ROOT)
                    self._client.call(requests.sync(paths.ROOT))
                    # The same root, before or after, shows that both belong to one ensemble.
                    if root in (self._root, self._client.exists(paths.ROOT)):
                        self._other_sessions.append(member.session_id)
        return self._other_sessions


def _has_start_time(session: int) -> bool:
    """False for ClickHouse Keeper's ids, which count from 1, and for a version 1 entry's 0."""
    return abs(session) >= _LEAST_TIMED_SESSION


def _same_server(session: int, other: int) -> bool:
    """Whether one server process made both ids: all but their counters are then equal."""
    return _has_start_time(session) and not (session ^ other) >> _SESSION_COUNTER_BITS
