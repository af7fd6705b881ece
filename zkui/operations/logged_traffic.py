"""The traffic before one moment of a data directory, from its transaction log."""

from collections.abc import Callable

import numpy as np

from zkui.ensemble.traffic import (
    MOST_SUBTREES,
    TREND_LENGTH,
    SessionTraffic,
    SubtreeTraffic,
    Traffic,
    TrafficTotals,
    Trend,
    child_towards,
)
from zkui.errors import InputError
from zkui.operations.log import missing_parts
from zkui.sources.datadir.changes.audit_log import SessionClient
from zkui.sources.datadir.changes.change_table import KINDS, Numbers
from zkui.sources.datadir.changes.history import ChangeHistory
from zkui.sources.datadir.changes.node_change import ChangeFilter
from zkui.sources.datadir.changes.summary import measure_changes
from zkui.sources.datadir.directory import PastTree
from zkui.znodes import paths, units

SECONDS = 60

_NO_READS = "A log has no reads and no latency. `zkui top` on the server shows them."
_NO_ADDRESSES = "A log has no addresses. --audit-log FILE or --live TARGET may give them."


class LoggedTraffic:
    """The writes of the seconds that end at a tree's moment."""

    def __init__(
        self,
        tree: PastTree,
        seconds: int | None = None,
        client_of: Callable[[int], SessionClient | None] = lambda _: None,
    ) -> None:
        if tree.moment.time is None:
            raise InputError(
                f"{tree.directory.name} has no transaction log for {tree.moment}, and a snapshot "
                "holds no traffic. If the server has a dataLogDir, give that with --log-dir."
            )
        seconds = seconds or SECONDS
        self._history, self._client_of = ChangeHistory(tree.directory), client_of
        log, self._end = self._history.log, tree.moment.time
        times = log.times[: log.count_until(tree.moment.zxid)]
        # A leader's clock can step back, so the period starts after the last time outside it.
        earlier = np.flatnonzero(times <= self._end - seconds * 1000)
        first = int(earlier[-1]) + 1 if len(earlier) else 0
        self._times = times[first:]
        since = int(log.zxids[first - 1]) + 1 if first else None
        self._wanted = ChangeFilter(since, tree.moment.zxid)
        self._notes = [_NO_READS]
        self._seconds: float = seconds
        if not first:
            self._seconds = min(max((self._end - int(times.min())) / 1000, 1), seconds)
            self._notes.insert(0, f"The logs begin at {units.moment(int(times.min()))}.")
        if missing_parts(self._history, self._wanted):
            self._notes.insert(0, "Some transactions are missing. `zkui log` says which.")

    def read(self, top: str) -> Traffic:
        """The writes at and below a node."""
        log = self._history.log
        table, amounts, unknown = measure_changes(self._history, top, self._wanted)
        steps = self._steps(log.times[table.transactions])
        [trend] = self._trends(np.zeros(table.size, int), steps, 1)
        total = _subtree(top, [int(column.sum()) for column in amounts], trend)

        _, firsts, of_node = np.unique(table.path_hashes, return_index=True, return_inverse=True)
        children: dict[str, int] = {}
        numbers = [
            children.setdefault(child_towards(top, path), len(children))
            for path in self._history.paths(table.rows[firsts])
        ]
        subtrees = self._subtrees(list(children), np.array(numbers, int)[of_node], amounts, steps)

        ids, of_session = np.unique(log.sessions[table.transactions], return_inverse=True)
        # Within one transaction, the later step.
        in_order = np.lexsort((table.rows, table.transactions))
        last_kinds = dict(zip(of_session[in_order].tolist(), table.kinds[in_order], strict=True))
        counts, trends = np.bincount(of_session), self._trends(of_session, steps, len(ids))
        sessions = [
            SessionTraffic(id_, self._address(id_), int(counts[n]), KINDS[last_kinds[n]], trends[n])
            for n, id_ in enumerate(ids.tolist())
        ]
        sessions.sort(key=lambda each: (-each.requests, each.session % 2**64))

        [overall] = self._trends(np.zeros(len(self._times), int), self._steps(self._times), 1)
        is_whole = top == paths.ROOT
        left_out = f"The growth leaves out {units.count(unknown, 'value')} of unknown old size."
        return Traffic(
            self._end,
            self._seconds,
            TrafficTotals(None, len(self._times), total.nodes if is_whole else None, overall),
            sessions,
            total,
            subtrees,
            len(children),
            self._seconds,
            self._notes,
            [] if any(each.address for each in sessions) else [_NO_ADDRESSES],
            [left_out] if unknown else [],
            is_from_log=True,
        )

    def _subtrees(
        self, children: list[str], of_child: Numbers, amounts: list[Numbers], steps: Numbers
    ) -> list[SubtreeTraffic]:
        sums = np.array([np.bincount(of_child, column) for column in amounts], np.int64).T
        busiest = np.argsort(-sums[:, 0], kind="stable")[:MOST_SUBTREES]
        ranks = np.full(len(children), -1)
        ranks[busiest] = np.arange(len(busiest))
        is_shown = ranks[of_child] >= 0
        trends = self._trends(ranks[of_child][is_shown], steps[is_shown], len(busiest))
        rows = [
            _subtree(children[n], sums[n].tolist(), trend)
            for n, trend in zip(busiest.tolist(), trends, strict=True)
        ]
        return sorted(rows, key=lambda row: (-row.operations, row.path))

    def _steps(self, times: Numbers) -> Numbers:
        """The part of the period in which each time falls."""
        ages = (self._end - times) / (self._seconds * 1000)
        steps: Numbers = TREND_LENGTH - 1 - (ages * TREND_LENGTH).astype(int)
        return steps.clip(0, TREND_LENGTH - 1)

    def _trends(self, groups: Numbers, steps: Numbers, count: int) -> list[Trend]:
        writes = np.bincount(groups * TREND_LENGTH + steps, minlength=count * TREND_LENGTH)
        rates = writes.reshape(count, TREND_LENGTH) * (TREND_LENGTH / self._seconds)
        return list(rates.tolist())

    def _address(self, session: int) -> str | None:
        client = self._client_of(session)
        return client.addresses[0] if client and client.addresses else None


def _subtree(path: str, amounts: list[int], trend: Trend) -> SubtreeTraffic:
    writes, written, growth, nodes = amounts
    return SubtreeTraffic(path, None, None, writes, written, nodes, growth, trend)
