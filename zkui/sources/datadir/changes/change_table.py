"""Changes as columns, from which lists and summaries pick without reading any record."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from zkui.sources.datadir.changes.node_change import ChangeKind
from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.logs.transactions import Op

Numbers = NDArray[Any]

KINDS = list(ChangeKind)
"""A kind's number in a table is its position here."""
CREATE, SET, SET_ACL, RECONFIG, DELETE, EXPIRE, SESSION_END = range(len(KINDS))
NO_ROW = -1

_KIND_OF_OP = np.full(max(Op) + 1, CREATE, np.int8)
_KIND_OF_OP[[Op.SET_DATA, Op.SET_ACL, Op.RECONFIG]] = SET, SET_ACL, RECONFIG
_KIND_OF_OP[[Op.DELETE, Op.DELETE_CONTAINER]] = DELETE, EXPIRE


class ChangeTable(NamedTuple):
    """Some changes, in the order of their effect."""

    rows: Numbers
    """In the log's steps. A deletion that the log only implies has `~` its number among those."""
    transactions: Numbers
    kinds: Numbers
    path_hashes: Numbers

    @classmethod
    def of_steps(cls, log: TransactionLog, rows: Numbers) -> Self:
        transactions = log.steps.transactions[rows]
        kinds = _KIND_OF_OP[log.steps.ops[rows]]
        kinds[log.ops[transactions] == Op.CLOSE_SESSION] = SESSION_END
        return cls(rows, transactions, kinds, log.steps.path_hashes[rows])

    @property
    def size(self) -> int:
        return len(self.rows)

    def take(self, which: Numbers | slice) -> "ChangeTable":
        return ChangeTable(*(column[which] for column in self))

    def merged(self, other: "ChangeTable") -> "ChangeTable":
        if not other.size:
            return self
        both = ChangeTable(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))
        return both.take(np.argsort(both.transactions, kind="stable"))


class EarlierWrites:
    """For each change of a table, the write before it on the same path with no break between."""

    def __init__(self, table: ChangeTable, breaks: Numbers) -> None:
        """`breaks` are the indexes of the transactions that follow a missing part."""
        self._table = table
        self.order = np.argsort(table.path_hashes, kind="stable")
        """The table's positions by path, and within a path by time."""
        hashes = table.path_hashes[self.order]
        self.is_new_path = np.concatenate(([True], hashes[1:] != hashes[:-1]))[: table.size]
        """For each of `order`, whether it is the first change of its path."""
        self._is_first = self.is_new_path.copy()
        if len(breaks):
            stretches = breaks.searchsorted(table.transactions[self.order], "right")
            self._is_first[1:] |= stretches[1:] != stretches[:-1]

    def of_data(self) -> Numbers:
        """The row that wrote the data which each change found, or NO_ROW."""
        kinds = self._table.kinds
        return self._latest((kinds == CREATE) | (kinds == SET) | (kinds == RECONFIG))

    def of_acl(self) -> Numbers:
        kinds = self._table.kinds
        return self._latest((kinds == CREATE) | (kinds == SET_ACL))

    def _latest(self, is_wanted: Numbers) -> Numbers:
        wanted, places = is_wanted[self.order], np.arange(len(is_wanted), dtype=np.int32)
        # A path's first change stops the search, whether or not it is a wanted one.
        stops = np.maximum.accumulate(np.where(wanted | self._is_first, places, 0))
        latest = np.where(wanted, self._table.rows[self.order], NO_ROW)[stops]
        earlier = np.empty_like(latest)
        earlier[self.order] = np.where(self._is_first, NO_ROW, np.roll(latest, 1))
        return earlier
