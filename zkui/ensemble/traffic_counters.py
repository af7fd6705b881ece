"""Reads the members' counters in `srvr`, `cons` and `mntr`, and gives what they have gained."""

import re
from collections import Counter
from collections.abc import Callable, Set
from dataclasses import dataclass
from typing import TypeVar

from zkui.connections.client import Client
from zkui.connections.profile import Endpoint
from zkui.ensemble import client_listings
from zkui.ensemble.admin_queries import DEADLINE, NotAllowed, Reply
from zkui.ensemble.client_listings import Connection
from zkui.ensemble.member_addresses import members_of
from zkui.ensemble.metrics import read_mntr
from zkui.ensemble.server_stats import ServerStats, lag, read_srvr
from zkui.ensemble.sessions import Problems, ask_members
from zkui.errors import ZkuiError

T = TypeVar("T")

PathCounts = dict[tuple[str, str], int]
"""By a top-level node's whole path, and the name of a figure in `SubtreeTraffic`."""

_PER_NAMESPACE = re.compile("(cnt|sum)_(.+)_(read|write)_per_namespace")
_READ_FIGURES = ("reads", "read_bytes")
_WRITE_FIGURES = ("writes", "written_bytes")
_SINCE_NAMESPACES = "cnt_readlatency"
"""A metric that came with those for namespaces, which appear only once they have been used."""


@dataclass
class CounterGains:
    """What was counted between two readings. None where no member told."""

    requests: int | None = None
    transactions: int | None = None
    nodes: int | None = None
    sessions: Counter[int] | None = None
    paths: Counter[tuple[str, str]] | None = None


def path_counts(mntr: Reply) -> PathCounts | None:
    """None if the server keeps no such counts, as before ZooKeeper 3.6."""
    metrics, counts = read_mntr(mntr), {}
    for found in filter(None, map(_PER_NAMESPACE.fullmatch, metrics)):
        count, size = _READ_FIGURES if found[3] == "read" else _WRITE_FIGURES
        counts[f"/{found[2]}", size if found[1] == "sum" else count] = int(metrics[found[0]])
    return counts if counts or _SINCE_NAMESPACES in metrics else None


class MemberCounters:
    """The last reading of each member. A word that a member refuses is not sent to it again."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.members = members_of(client.profile, client)
        self.problems: dict[str, Problems] = {"srvr": {}, "cons": {}, "mntr": {}}
        self.connections: dict[Endpoint, dict[int, Connection]] = {}
        self._stats: dict[Endpoint, ServerStats] = {}
        self._paths: dict[Endpoint, PathCounts] = {}
        self._words_sent = Counter[Endpoint]()

    @property
    def lines(self) -> int:
        """The size of the last reading, in connections and counters."""
        return sum(map(len, self.connections.values())) + sum(map(len, self._paths.values()))

    @property
    def missing(self) -> Problems:
        """The members that failed the last reading, other than by refusing a word."""
        return {
            member: why
            for problems in self.problems.values()
            for member, why in problems.items()
            if not isinstance(why, NotAllowed)
        }

    def read(self, own_sessions: Set[int], own_requests: int) -> CounterGains:
        """`own_requests` is what zkui's sessions have sent since, for where `cons` cannot tell."""
        gains = CounterGains()
        stats = {m: s for m, s in self._ask("srvr", read_srvr, self.members).items() if s}
        self._add_totals(gains, stats)
        # A hung member has cost one deadline already.
        silent = {m for m, why in self.problems["srvr"].items() if not isinstance(why, NotAllowed)}
        alive = [member for member in self.members if member not in silent]
        self._add_sessions(gains, self._ask("cons", client_listings.connections, alive))
        self._add_paths(gains, self._ask("mntr", path_counts, alive))
        if gains.sessions is not None:
            own_requests = sum(gains.sessions.pop(session, 0) for session in own_sessions)
        if gains.requests is not None:
            gains.requests = max(gains.requests - own_requests, 0)
        return gains

    def _ask(
        self, word: str, parse: Callable[[Reply], T], members: list[Endpoint]
    ) -> dict[Endpoint, T]:
        refused: dict[Endpoint, ZkuiError] = {
            member: why
            for member, why in self.problems[word].items()
            if isinstance(why, NotAllowed)
        }
        asked = [member for member in members if member not in refused]
        self._words_sent.update(asked)
        found, problems = ask_members(self._client, word, parse, asked, DEADLINE)
        self.problems[word] = refused | problems
        return found

    def _add_totals(self, gains: CounterGains, stats: dict[Endpoint, ServerStats]) -> None:
        pairs = {m: (self._stats[m], now) for m, now in stats.items() if m in self._stats}
        # A server counts each four-letter word as a request.
        received = [
            max(_gain(then.received, now.received) - self._words_sent[member], 0)
            for member, (then, now) in pairs.items()
            if then.received is not None and now.received is not None
        ]
        gains.requests = sum(received) if received else None
        if pairs:
            then, now = next(iter(pairs.values()))
            if then.zxid is not None and now.zxid is not None:
                gains.transactions = lag(then.zxid, now.zxid, is_keeper=now.is_keeper)
            if then.znodes is not None and now.znodes is not None:
                gains.nodes = now.znodes - then.znodes
        self._stats = stats
        self._words_sent.clear()

    def _add_sessions(self, gains: CounterGains, listed: dict[Endpoint, list[Connection]]) -> None:
        known = listed.keys() & self.connections.keys()
        sessions = Counter[int]()
        for member in known:
            for now in listed[member]:
                then = self.connections[member].get(now.session_id)
                before = then.received if then and then.address == now.address else 0
                if gain := _gain(before, now.received):
                    sessions[now.session_id] += gain
        gains.sessions = sessions if known else None
        self.connections = {m: {c.session_id: c for c in many} for m, many in listed.items()}

    def _add_paths(self, gains: CounterGains, found: dict[Endpoint, PathCounts | None]) -> None:
        counts = {member: each for member, each in found.items() if each is not None}
        known = [member for member in counts if member in self._paths]
        gained = Counter[tuple[str, str]]()
        for member in known:
            for key, now in counts[member].items():
                # A read is served by one member, but every member applies each write.
                is_wanted = member == known[0] or key[1] in _READ_FIGURES
                if is_wanted and (gain := _gain(self._paths[member].get(key, 0), now)):
                    gained[key] += gain
        gains.paths, self._paths = gained if known else None, counts

    @property
    def counts_paths(self) -> bool:
        return bool(self._paths)


def _gain(before: int, now: int) -> int:
    """A counter starts again at a restart, an election, `srst` or `crst`."""
    return now - before if now >= before else now
