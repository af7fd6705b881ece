"""Builds one index, in order of zxid, from log files that may overlap and grow."""

import bisect
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zkui import background
from zkui.sources.datadir.files import NumberedFile
from zkui.sources.datadir.logs.log_file import Fault, LogFile, PurgedLog, Records
from zkui.sources.datadir.logs.log_steps import find_steps
from zkui.sources.datadir.logs.log_tables import StepTable, TransactionTable
from zkui.sources.datadir.path_hashes import hash_spans_and_parents
from zkui.sources.datadir.records import DamagedFile

MAX_FAULTS = 100
"""After so many damaged places, the rest of a file is not searched for sound records."""

_MAX_OPEN_FILES = 100
_SMALL_RECORD_BYTES = 80
_MAX_RESERVED_ROWS = 2**24


class Damage(NamedTuple):
    """A place in a log file that gave no transaction."""

    index: int  # type: ignore[assignment]  # It hides a method of tuple.
    """The number of sound transactions before it."""
    file: Path
    offset: int
    cause: str

    def __str__(self) -> str:
        return str(DamagedFile(self.file, self.offset, self.cause))


class _TooDamaged(Exception):
    """The file that is being read has more faults than are worth the time."""


class LogIndex:
    def __init__(self) -> None:
        self.transactions = TransactionTable()
        self.steps = StepTable()
        self.files: list[LogFile] = []
        self.first_indexes: list[int] = []
        """For each file, the number of transactions before it."""
        self.damage: list[Damage] = []
        self.partial_records: list[Damage] = []
        self.conflicts: set[int] = set()
        """The zxids at which a record replaced another, so that two histories meet there."""
        self._faults_in_scan = 0

    def file_of(self, index: int) -> LogFile:
        return self.files[bisect.bisect_right(self.first_indexes, index) - 1]

    def rows_before(self, index: int) -> int:
        # With a wider integer, NumPy would convert the whole column.
        return int(self.steps.transactions.searchsorted(np.int32(index)))

    def can_extend_to(self, listing: Sequence[NumberedFile]) -> bool:
        """Whether these are the indexed files, none of them cut, and then only newer ones."""
        # When all have been purged, what the last one gained can be read only here.
        if not self.files or all(named.zxid > self.files[-1].zxid for named in listing):
            return True
        paths = [named.path for named in listing[: len(self.files)]]
        is_same = paths == [file.path for file in self.files]
        return is_same and all(file.has_only_grown() for file in self.files)

    def extend(self, listing: Sequence[NumberedFile]) -> None:
        """Add what is new in these files, oldest first."""
        if self.files:
            listing = [file for file in listing if file.zxid > self.files[-1].zxid]
        # All are opened first, since the server may purge while they are read.
        opened = []
        for number, named in enumerate(listing):
            keep_open = len(listing) - number <= _MAX_OPEN_FILES
            try:
                opened.append(LogFile(named, keep_open))
            except PurgedLog:
                continue
        if self.files:
            self._scan(self.files[-1])
        else:
            rows = sum(file.disk_bytes for file in opened) // _SMALL_RECORD_BYTES
            self.transactions.reserve(min(rows, _MAX_RESERVED_ROWS))
            self.steps.reserve(min(rows, _MAX_RESERVED_ROWS))
        for file in opened:
            self.files.append(file)
            self.first_indexes.append(len(self.transactions))
            self._scan(file)
        for file in self.files[:-_MAX_OPEN_FILES]:
            file.close()

    def _scan(self, file: LogFile) -> None:
        for faults in (self.damage, self.partial_records):
            faults[:] = [old for old in faults if old.file != file.path or old.offset < file.end]
        self._faults_in_scan = 0
        # The next window is read and checksummed on another core while this one is indexed.
        read_next = functools.partial(next, file.scan(), None)
        ahead = background.submit("log reader", read_next)
        try:
            while found := ahead.result():
                ahead = background.submit("log reader", read_next)
                if isinstance(found, Fault):
                    self._note(file, found)
                else:
                    self._add(file, found)
        except PurgedLog:
            return
        except _TooDamaged:
            ahead.exception()  # Waits, so that two scans of a file never run at once.

    def _note(self, file: LogFile, fault: Fault) -> None:
        self._faults_in_scan += 1
        if self._faults_in_scan > MAX_FAULTS:
            cause = f"after {MAX_FAULTS} damaged places, the rest was not read"
            self.damage.append(Damage(len(self.transactions), file.path, fault.offset, cause))
            raise _TooDamaged
        faults = self.partial_records if fault.is_partial else self.damage
        faults.append(Damage(len(self.transactions), file.path, fault.offset, fault.cause))

    def _add(self, file: LogFile, records: Records) -> None:
        window, starts, sizes = records
        heads = window.heads(starts)
        zxids = heads["zxid"]
        falls = (np.flatnonzero(zxids[1:] <= zxids[:-1]) + 1).tolist()
        for first, stop in zip([0, *falls], [*falls, len(starts)], strict=True):
            first += self._count_known(heads[first:stop])
            if first == stop:
                continue
            known = self.transactions.zxids
            if len(known) and zxids[first] <= known[-1]:
                cause = f"zxid {zxids[first]:#x} follows {known[-1]:#x}, and replaces the overlap"
                self._cut(int(known.searchsorted(zxids[first])))
                self.conflicts.add(int(zxids[first]))
                self._note(file, Fault(window.offset + int(starts[first]), cause))
            rising = slice(first, stop)
            self._append(file, Records(window, starts[rising], sizes[rising]), heads[rising])

    def _count_known(self, heads: NDArray[np.void]) -> int:
        """How many of the first records are in the index. A member can log some twice."""
        table = self.transactions
        if not len(table) or heads["zxid"][0] > table.zxids[-1]:
            return 0
        indexes = np.minimum(table.zxids.searchsorted(heads["zxid"]), len(table) - 1)
        is_known = table.zxids[indexes] == heads["zxid"]
        is_known &= table.times[indexes] == heads["time"]
        is_known &= table.sessions[indexes] == heads["session"]
        is_known &= table.ops[indexes] == heads["op"]
        return len(heads) if is_known.all() else int(is_known.argmin())

    def _append(self, file: LogFile, records: Records, heads: NDArray[np.void]) -> None:
        window, starts, sizes = records
        steps, is_malformed = find_steps(window, starts, sizes, heads["op"].astype(np.int64))
        indexes = len(self.transactions) + steps.records
        places = steps.starts - starts[steps.records]
        if is_malformed.any():
            for before, record in enumerate(np.flatnonzero(is_malformed).tolist()):
                cause = f"a transaction of type {heads['op'][record]} is malformed or unknown"
                index = len(self.transactions) + record - before
                offset = window.offset + int(starts[record])
                self.damage.append(Damage(index, file.path, offset, cause))
            indexes -= np.cumsum(is_malformed)[steps.records]
            starts, sizes, heads = starts[~is_malformed], sizes[~is_malformed], heads[~is_malformed]
        hashes, parents = hash_spans_and_parents(window.bytes, steps.starts + 4, steps.path_sizes)
        self.transactions.append(
            zxids=heads["zxid"],
            times=heads["time"],
            sessions=heads["session"],
            ops=heads["op"],
            sizes=sizes,
            offsets=starts + window.offset,
        )
        self.steps.append(
            transactions=indexes,
            ops=steps.ops,
            is_ephemeral=steps.is_ephemeral,
            places=places,
            path_sizes=steps.path_sizes,
            data_sizes=steps.data_sizes,
            path_hashes=hashes,
            parent_hashes=parents,
        )

    def _cut(self, length: int) -> None:
        self.steps.cut(self.rows_before(length))
        self.transactions.cut(length)
        self.first_indexes = [min(first, length) for first in self.first_indexes]
        for faults in (self.damage, self.partial_records):
            faults[:] = [fault._replace(index=min(fault.index, length)) for fault in faults]
