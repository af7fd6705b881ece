"""Checks every file of a data directory, and the rebuilt tree against the server's digests."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from zkui.connections.profile import DEFAULT_MAX_BUFFER
from zkui.sources.datadir.digest import tree_digest
from zkui.sources.datadir.directory import DataDirectory, PastTree
from zkui.sources.datadir.files import NumberedFile
from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.moments import Span, moment_at
from zkui.sources.datadir.records import DamagedFile
from zkui.sources.datadir.server_start import Start, looks_finished, predict_start
from zkui.sources.datadir.snapshots.snapshot import Snapshot
from zkui.znodes import units
from zkui.znodes.stat import hex_id

_OLD_MARGIN = 1024
"""By how much a record may pass `jute.maxbuffer` up to 3.5.6. Later it may be twice as long."""
_MOST_LISTED = 20
_DIGEST_SEARCH = 100
"""How far back to look for a transaction with a digest. Failed ones have none."""


class Severity(StrEnum):
    PROBLEM = "problem"
    NOTE = "note"
    """Something that a crash, a purge or a change of leader leaves behind."""


class DirectoryFinding(NamedTuple):
    severity: Severity
    text: str


class CheckedFile(NamedTuple):
    file: NumberedFile
    kind: str
    state: str
    """sound, damaged or unfinished."""
    count: int | None  # type: ignore[assignment]  # It hides a method of tuple.
    """Of a snapshot's nodes, or a log's sound transactions."""


class Verification(NamedTuple):
    start: Start
    moments: Sequence[Span]
    files: Sequence[CheckedFile]
    digests_matched: Sequence[int]
    """The zxids at which the rebuilt tree has the digest that the server wrote."""
    findings: Sequence[DirectoryFinding]

    @property
    def problems(self) -> list[DirectoryFinding]:
        return [finding for finding in self.findings if finding.severity is Severity.PROBLEM]


def verify(directory: DataDirectory, max_buffer: int = DEFAULT_MAX_BUFFER) -> Verification:
    """`max_buffer` is the `jute.maxbuffer` of the server that is to start."""
    return _Verifier(directory, max_buffer).run()


class _Verifier:
    def __init__(self, directory: DataDirectory, max_buffer: int) -> None:
        self._directory, self._log, self._max_buffer = directory, directory.log, max_buffer
        self._findings: list[DirectoryFinding] = []
        self._largest_values: dict[NumberedFile, int] = {}
        """Of each sound snapshot."""
        self._has_digests = False
        self._matched: set[int] = set()

    def run(self) -> Verification:
        files, moments = self._directory.files, self._directory.moments()
        checked = [*map(self._check_snapshot, files.snapshots), *self._check_logs()]
        is_recent = self._has_digests or _last_digest(self._log, len(self._log)) is not None
        limit = self._max_buffer + max(self._max_buffer if is_recent else 0, _OLD_MARGIN)
        loaded = [file for file, size in self._largest_values.items() if size <= limit]
        self._check_sizes(limit)
        damaged = [c.file for c in checked if (c.kind, c.state) == ("snapshot", "damaged")]
        newest = loaded[-1] if loaded else None
        start = predict_start(self._directory, newest, damaged, limit, is_recent)
        for file in self._largest_values:
            is_for_start = file == start.snapshot
            if not self._compare_digest(file, is_for_start) and is_for_start and not start.losses:
                start = start._replace(losses=["Its tree will not have the digest in the files."])
        if start.will_start and not files.snapshots:
            self._note(
                "There is no snapshot, so only 3.4 starts from this. "
                "From 3.5.3 a server needs snapshot.trust.empty=true."
            )
        if not files.logs:
            self._note("There are no logs. If the server has a dataLogDir, add --log-dir.")
        if not files.snapshots and not start.will_start:
            self._note("If this is a dataLogDir, give the dataDir, and this as --log-dir.")
        reasons = [start.failure] if start.failure else [*start.losses, *start.risks]
        findings = [DirectoryFinding(Severity.PROBLEM, text) for text in reasons] + self._findings
        findings.sort(key=lambda finding: finding.severity is Severity.NOTE)
        return Verification(start, moments, checked, sorted(self._matched), findings)

    def _problem(self, text: str) -> None:
        self._findings.append(DirectoryFinding(Severity.PROBLEM, text))

    def _note(self, text: str) -> None:
        self._findings.append(DirectoryFinding(Severity.NOTE, text))

    def _check_snapshot(self, file: NumberedFile) -> CheckedFile:
        is_last = file == self._directory.files.snapshots[-1]
        # Asked first, since a server may finish the file at any time.
        was_finished = looks_finished(file.path) and file.path.suffix not in (".gz", ".snappy")
        try:
            snapshot = Snapshot(file)
            snapshot.check()
        except DamagedFile as error:
            is_unfinished = is_last and not was_finished and "cut short" in error.cause
            report = self._note if is_unfinished else self._problem
            report(f"{file.path.name}: {error.cause}.")
            return CheckedFile(file, "snapshot", "unfinished" if is_unfinished else "damaged", None)
        self._largest_values[file] = int(snapshot.index.data_lengths.max())
        self._has_digests |= snapshot.digest is not None
        return CheckedFile(file, "snapshot", "sound", len(snapshot))

    def _check_logs(self) -> Iterator[CheckedFile]:
        log, files = self._log, self._directory.files.logs
        for fault in log.damage[:_MOST_LISTED]:
            self._problem(f"{fault.file.name}, at byte {fault.offset:,}: {fault.cause}.")
        self._count_unlisted(len(log.damage), "damaged place")
        for fault in log.partial_records:
            if fault.offset:
                self._note(f"{fault.file.name} ends in half a record, as after a crash.")
        for gap in log.gaps[:_MOST_LISTED]:
            after, before = hex_id(gap.after), hex_id(gap.before)
            self._note(f"Transactions are missing between {after} and {before}.")
        self._count_unlisted(len(log.gaps), "gap")
        states = {fault.file: "unfinished" for fault in log.partial_records}
        states |= {fault.file: "damaged" for fault in log.damage}
        counts = np.diff([*(log.count_until(file.zxid - 1) for file in files), len(log)])
        for file, count in zip(files, counts.tolist(), strict=True):
            yield CheckedFile(file, "log", states.get(file.path, "sound"), count)

    def _count_unlisted(self, count: int, noun: str) -> None:
        if count > _MOST_LISTED:
            self._note(f"Not listed: {units.count(count - _MOST_LISTED, f'more {noun}')}.")

    def _check_sizes(self, limit: int) -> None:
        log, setting = self._log, f"jute.maxbuffer={self._max_buffer}"
        too_large = f"more than a server with {setting} reads. If it has another, add --max-buffer."
        for file, size in self._largest_values.items():
            if size > limit:
                self._problem(f"{file.path.name} has a value of {size:,} bytes, {too_large}")
        large = np.flatnonzero(log.sizes > self._max_buffer + _OLD_MARGIN)
        for index in large[np.argsort(-log.sizes[large], kind="stable")][:_MOST_LISTED].tolist():
            transaction, size = log.transaction(index), log.sizes.item(index)
            where = "".join(f" on {step.path}" for step in transaction.steps[:1])
            subject = f"Transaction {hex_id(transaction.zxid)}{where} has {size:,} bytes"
            if size > limit:
                self._problem(f"{subject}, {too_large}")
            else:
                self._note(f"{subject}. With {setting}, a server before 3.5.7 cannot read it.")
        self._count_unlisted(len(large), "large transaction")

    def _compare_digest(self, file: NumberedFile, is_for_start: bool) -> bool:
        """Whether a replay from a snapshot has the right digest at the next, or at the end."""
        if (base := self._directory.base_of(file)) is None:
            return True
        later = [each.zxid for each in self._largest_values if each.zxid > base.first]
        last = base.last if is_for_start else min([base.last, *later])
        written = _last_digest(self._log, self._log.count_until(last))
        if written is None or not base.gives(written[0]):
            written = base.snapshot.digest[:2] if base.snapshot.digest else None
        if written is None or not base.gives(written[0]):
            return True
        zxid, expected = written
        rebuilt = tree_digest(PastTree(self._directory, base, moment_at(self._log, zxid)))
        if rebuilt == expected:
            self._matched.add(zxid)
        else:
            self._problem(
                f"From {file.path.name}, the tree at {hex_id(zxid)} has the digest {rebuilt}, "
                f"but the server wrote {expected}."
            )
        return rebuilt == expected


def _last_digest(log: TransactionLog, count: int) -> tuple[int, int] | None:
    """The zxid and digest of the last that has one, among the first `count` transactions."""
    for index in reversed(range(max(count - _DIGEST_SEARCH, 0), count)):
        if (transaction := log.transaction(index)).digest is not None:
            return transaction.zxid, transaction.digest
    return None
