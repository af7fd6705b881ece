"""A server's transaction logs, as one sequence that can be searched by zxid and by path."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from zkui.sources.datadir.files import NumberedFile
from zkui.sources.datadir.logs.log_file import WINDOW_BYTES
from zkui.sources.datadir.logs.log_index import Damage, LogIndex
from zkui.sources.datadir.logs.log_tables import StepTable
from zkui.sources.datadir.logs.log_window import FRAME_HEAD
from zkui.sources.datadir.logs.step_columns import StepColumns, StepsInWindow
from zkui.sources.datadir.logs.transactions import (
    Op,
    Step,
    Transaction,
    read_step,
    read_transaction,
)
from zkui.sources.datadir.path_hashes import Integers, hash_path, hash_spans

__all__ = ["Damage", "EpochChange", "Gap", "Rows", "StepColumns", "TransactionLog"]

T = TypeVar("T")
Rows = NDArray[np.integer[Any]]

_ROWS_AT_ONCE = 1 << 16
_MAX_SKIP_BYTES = 1 << 17
_MAX_DIGEST_SEARCH = 100
_COUNTER = 0xFFFFFFFF


class Gap(NamedTuple):
    """Transactions are missing before the one at `index`: between zxids `after` and `before`."""

    index: int  # type: ignore[assignment]  # It hides a method of tuple.
    after: int
    before: int


class EpochChange(NamedTuple):
    """A new leader's first transaction is at `index`.

    Zxids do not show whether the end of the old epoch is missing, or a whole epoch. Nor do they
    show whether the old epoch's last proposals were dropped by the new leader.
    """

    index: int  # type: ignore[assignment]  # It hides a method of tuple.
    after: int
    before: int
    is_confirmed: bool
    """Whether the server's digests show the same tree on both sides."""


class TransactionLog:
    """The sound transactions of some log files, in order of zxid, each once.

    A transaction is named by its index in the columns, and a step by its row in `steps`.
    Paths are looked up by their 64-bit hashes.
    """

    def __init__(self, files: Sequence[NumberedFile]) -> None:
        self._index = LogIndex()
        self.gaps: list[Gap] = []
        self.epoch_changes: list[EpochChange] = []
        """Those that are not known to be gaps."""
        self.refresh(files)

    def __len__(self) -> int:
        return len(self._index.transactions)

    @property
    def steps(self) -> StepTable:
        return self._index.steps

    @property
    def damage(self) -> list[Damage]:
        return self._index.damage

    @property
    def partial_records(self) -> list[Damage]:
        """Where a file ends in part of a record. A server ignores that, so it is not damage."""
        return self._index.partial_records

    @property
    def zxids(self) -> NDArray[np.int64]:
        return self._index.transactions.zxids

    @property
    def times(self) -> NDArray[np.int64]:
        return self._index.transactions.times

    @property
    def sessions(self) -> NDArray[np.int64]:
        return self._index.transactions.sessions

    @property
    def ops(self) -> NDArray[np.int8]:
        return self._index.transactions.ops

    @property
    def sizes(self) -> NDArray[np.int32]:
        """Of each record's body, which is what `jute.maxbuffer` limits."""
        return self._index.transactions.sizes

    def refresh(self, files: Sequence[NumberedFile]) -> int:
        """Take in the files as they are now, and return the index of the first new transaction.

        What the server has cut or purged is forgotten, so that its memory and disk space are
        freed, and indexes then change. No other thread may use the log meanwhile.
        """
        old_zxids, old_times = self.zxids, self.times
        if not self._index.can_extend_to(files):
            self._index = LogIndex()
        vars(self).pop("_sibling_groups", None)
        known = len(self)
        self._index.extend(files)
        first = self._index_after_last_of(old_zxids, old_times)
        self._find_breaks(min(known, first))
        return first

    def count_until(self, zxid: int) -> int:
        """The number of transactions up to and with this zxid."""
        return int(self.zxids.searchsorted(zxid, side="right"))

    def location(self, index: int) -> tuple[NumberedFile, int]:
        """The file and offset of a transaction's record."""
        file = self._index.file_of(index)
        return NumberedFile(file.path, file.zxid), int(self._index.transactions.offsets[index])

    def transaction(self, index: int) -> Transaction:
        index = range(len(self))[index]
        offset = int(self._index.transactions.offsets[index])
        return read_transaction(self._index.file_of(index).record(offset, int(self.sizes[index])))

    def rows_before(self, index: int) -> int:
        """The number of steps before a transaction, and so the row of its first."""
        return self._index.rows_before(index)

    def steps_on(self, path: str) -> Integers:
        return np.flatnonzero(self.steps.path_hashes == hash_path(path))

    def steps_of_children(self, path: str) -> Integers:
        return np.flatnonzero(self.steps.parent_hashes == hash_path(path))

    def steps_below(self, path: str) -> Integers:
        """The rows of all descendants, without those of the node itself."""
        prefix = path.rstrip("/") + "/"
        size = len(prefix.encode(errors="surrogateescape"))
        if prefix == "/":
            return np.flatnonzero(self.steps.path_sizes > size)
        # Siblings are all below a node or none is, so only one of them is read.
        groups, firsts = self._sibling_groups
        is_below = np.zeros(len(firsts), bool)
        wanted = hash_path(prefix)
        for rows, batch in self._batches(firsts[self.steps.path_sizes[firsts] > size]):
            sizes = np.full(len(rows), size)
            hashes = hash_spans(batch.window.bytes, batch.starts + 4, sizes)
            is_below[groups[rows]] = hashes == wanted
        return np.flatnonzero(is_below[groups])

    def step(self, row: int) -> Step:
        steps, table = self.steps, self._index.transactions
        index, place = int(steps.transactions[row]), int(steps.places[row])
        op = Op(int(steps.ops[row]))
        size = FRAME_HEAD + int(table.sizes[index]) - place
        if row + 1 < len(steps) and steps.transactions[row + 1] == index:
            size = int(steps.places[row + 1]) - place
        reader = self._index.file_of(index).reader(int(table.offsets[index]) + place, size)
        return read_step(reader, op)

    def read_steps(self, rows: Rows) -> Iterator[Step]:
        """Many steps, far quicker than one by one if the rows are in order."""
        for _, batch in self._batches(rows):
            yield from batch.steps()

    def step_columns(self, rows: Rows) -> StepColumns:
        """As `read_steps`, without an object for each step."""
        count = len(rows)
        columns = StepColumns([], [], [], np.empty(count, np.int32), np.empty(count, np.int64))
        for _, batch in self._batches(rows):
            start, more = len(columns.paths), batch.columns()
            columns.paths.extend(more.paths)
            columns.values.extend(more.values)
            columns.acls.extend(more.acls)
            part = slice(start, len(columns.paths))
            columns.numbers[part], columns.ttls[part] = more.numbers, more.ttls
        return columns

    def paths(self, rows: Rows) -> list[str]:
        return self._in_any_order(rows, StepsInWindow.paths)

    def values(self, rows: Rows) -> list[bytes | None]:
        """What each step wrote: None for a null value, and for a step that writes none."""
        return self._in_any_order(rows, StepsInWindow.values)

    @cached_property
    def _sibling_groups(self) -> tuple[Rows, Rows]:
        """For each step, a number for its parent; and in order, the first row with each number."""
        parents = np.unique(self.steps.parent_hashes)
        groups = parents.searchsorted(self.steps.parent_hashes).astype(np.int32)
        firsts = np.full(len(parents), len(groups), np.int32)
        np.minimum.at(firsts, groups, np.arange(len(groups), dtype=np.int32))
        return groups, np.sort(firsts)

    def _in_any_order(self, rows: Rows, read: Callable[[StepsInWindow], list[T]]) -> list[T]:
        order = np.argsort(rows, kind="stable")
        items = [item for _, batch in self._batches(rows[order]) for item in read(batch)]
        return [items[place] for place in np.argsort(order, kind="stable").tolist()]

    def _batches(self, all_rows: Rows) -> Iterator[tuple[Rows, StepsInWindow]]:
        """Read the rows in groups that lie close together in a file."""
        steps = self.steps
        fields = steps.ops, steps.is_ephemeral, steps.path_sizes, steps.data_sizes
        table = self._index.transactions
        for skipped in range(0, len(all_rows), _ROWS_AT_ONCE):
            rows = all_rows[skipped : skipped + _ROWS_AT_ONCE]
            indexes = self.steps.transactions[rows]
            offsets = table.offsets[indexes]
            starts = offsets + self.steps.places[rows]
            ends = offsets + table.sizes[indexes] + FRAME_HEAD
            files = np.searchsorted(self._index.first_indexes, indexes, side="right") - 1
            is_apart = (np.diff(files) != 0) | (np.diff(starts // WINDOW_BYTES) != 0)
            is_apart |= np.abs(np.diff(starts)) > _MAX_SKIP_BYTES
            firsts = np.append(0, np.flatnonzero(is_apart) + 1)
            columns = (
                firsts,
                np.append(firsts[1:], len(rows)),
                files[firsts],
                np.minimum.reduceat(starts, firsts),
                np.maximum.reduceat(ends, firsts),
            )
            for first, stop, file, low, high in zip(*map(np.ndarray.tolist, columns), strict=True):
                window = self._index.files[file].window(low, high - low)
                some = rows[first:stop]
                described: list[Any] = [field[some] for field in fields]
                yield some, StepsInWindow(window, starts[first:stop] - low, *described)

    def _index_after_last_of(self, zxids: Integers, times: Integers) -> int:
        """The index after the last of these transactions that is still in the log, or else 0."""
        if not len(self):
            return 0
        for some in slice(-1, None), slice(None):
            indexes = np.minimum(self.zxids.searchsorted(zxids[some]), len(self) - 1)
            is_kept = (self.zxids[indexes] == zxids[some]) & (self.times[indexes] == times[some])
            if is_kept.any():
                return int(indexes[is_kept][-1]) + 1
        return 0

    def _find_breaks(self, first: int) -> None:
        """Find the gaps and changes of epoch from this index on."""
        self.gaps = [gap for gap in self.gaps if gap.index < first]
        self.epoch_changes = [change for change in self.epoch_changes if change.index < first]
        damaged = {damage.index for damage in self.damage}
        conflicts = {self.count_until(zxid - 1) for zxid in self._index.conflicts}
        conflicts = {index for index in conflicts if max(first, 1) <= index < len(self)}
        for index in sorted(conflicts.union(_jumps(self.zxids, first))):
            after, before = self.zxids[index - 1 : index + 1].tolist()
            starts_epoch = before >> 32 > after >> 32 and before & _COUNTER == 1
            if not starts_epoch or index in damaged:
                self.gaps.append(Gap(index, after, before))
                continue
            old, new = self._digest_before(index), self._digest_at_start(index)
            if old is None or new is None or old == new:
                is_confirmed = old is not None and old == new
                self.epoch_changes.append(EpochChange(index, after, before, is_confirmed))
            else:
                self.gaps.append(Gap(index, after, before))

    def _digest_before(self, index: int) -> int | None:
        """The tree's digest after the transactions before `index`."""
        for earlier in range(index - 1, max(index - _MAX_DIGEST_SEARCH, 0) - 1, -1):
            transaction = self.transaction(earlier)
            if transaction.zxid != self.zxids[index - 1] - (index - 1 - earlier):
                break
            if transaction.digest is not None or _may_write(transaction):
                return transaction.digest
        return None

    def _digest_at_start(self, index: int) -> int | None:
        """The tree's digest before the transaction at `index`, if one is logged before a write."""
        for later in range(index, min(index + _MAX_DIGEST_SEARCH, len(self))):
            transaction = self.transaction(later)
            if _may_write(transaction) or transaction.zxid != self.zxids[index] + later - index:
                break
            if transaction.digest is not None:
                return transaction.digest
        return None


def _jumps(zxids: Integers, first: int) -> Iterator[int]:
    """The indexes, from `first` on, whose zxid is not the one before plus one."""
    for start in range(max(first, 1), len(zxids), _ROWS_AT_ONCE):
        rises = np.diff(zxids[start - 1 : start + _ROWS_AT_ONCE])
        yield from (np.flatnonzero(rises != 1) + start).tolist()


def _may_write(transaction: Transaction) -> bool:
    is_unlisted = transaction.op is Op.CLOSE_SESSION and not transaction.lists_ephemerals
    return bool(transaction.steps) or is_unlisted
