"""A server's data directory: which moments it holds, and the tree at each."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from zkui import background
from zkui.errors import InputError
from zkui.sources.datadir.digest import nodes_digest
from zkui.sources.datadir.files import NumberedFile, find_files
from zkui.sources.datadir.logs.dropped_proposals import last_committed
from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.logs.transactions import DIGEST_VERSION
from zkui.sources.datadir.moments import (
    Moment,
    NoSuchMoment,
    Span,
    count_until_time,
    likely_zxid,
    moment_at,
    parse_time,
    parse_zxid,
    spell_spans,
)
from zkui.sources.datadir.replay.base import Base
from zkui.sources.datadir.replay.log_runs import LogRuns
from zkui.sources.datadir.replay.replayed_tree import ReplayedTree
from zkui.sources.datadir.replay.snapshot_fuzz import marked_end
from zkui.sources.datadir.snapshots.empty_snapshot import empty_snapshot
from zkui.sources.datadir.snapshots.snapshot import Snapshot
from zkui.sources.stored import Provenance
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.stat import NO_ZXID, hex_id, split_zxid

_MOST_DAMAGE_NAMED = 3
_LARGEST_EMPTY_SNAPSHOT = 1024
_MOST_NODES_KEPT = 3_000_000
"""In the indexes of the snapshots that stay open, beyond the two that were opened last."""
_NEW_SERVER = NumberedFile(Path(), 0)
"""Stands among the snapshots for the empty tree."""


class DataDirectory:
    """A data directory as it was when it was opened. Any thread may read it.

    The log is indexed at once, and a snapshot when a moment needs it.
    """

    def __init__(
        self, path: Path, log_dir: Path | None = None, wanted: Sequence[str | None] = ()
    ) -> None:
        """The snapshot for the earliest `wanted` moment is indexed on another core meanwhile."""
        self.path, self.log_dir = path, log_dir
        self.files = find_files(path, log_dir)
        self.name = printable(self.files.name)
        self._states = _states(self.files.snapshots)
        self.damaged_snapshots: dict[NumberedFile, InputError] = {}
        """Those that have been tried so far and could not be read."""
        self._snapshots: dict[NumberedFile, Snapshot] = {}
        self._spans: list[Span] | None = None
        self._lock = threading.RLock()
        zxid = min((likely_zxid(self.files.logs, when) for when in wanted), default=None)
        preloaded = background.submit("snapshot reader", lambda: self._preload(zxid))
        self.log = TransactionLog(self.files.logs)
        preloaded.result()
        self._forget_moments()

    def refresh(self) -> int:
        """Take in what the server has written since. Returns the first new transaction's index."""
        with self._lock:
            old, old_length = (self.files, self._states), len(self.log)
            self.files = find_files(self.path, self.log_dir)
            self._states = _states(self.files.snapshots)
            first_new = self.log.refresh(self.files.logs)
            if (self.files, self._states) == old and first_new == old_length == len(self.log):
                return first_new
            self.damaged_snapshots = {}
            self._snapshots = {
                file: snapshot
                for file, snapshot in self._snapshots.items()
                if file in self._states and self._states[file] == old[1].get(file)
            }
            self._forget_moments()
            return first_new

    def moments(self) -> list[Span]:
        """The moments that can be had, oldest first."""
        with self._lock:
            if self._spans is None:
                self._spans = self._find_spans()
            return self._spans

    @property
    def latest_zxid(self) -> int:
        """The highest zxid in the log or in a file's name, whether or not its tree can be had."""
        named = (file.zxid for file in (*self.files.snapshots, *self.files.logs))
        return max([int(self.log.zxids.max(initial=0)), *named])

    def has_moment(self, zxid: int) -> bool:
        return self.base_for(zxid) is not None

    def resolve(self, when: str | None) -> Moment:
        """The moment at a zxid or a time as people type them, or with None the last one."""
        return self.tree(self.zxid_at(when)).moment

    def zxid_at(self, when: str | None) -> int:
        """That moment's zxid, for which no snapshot is read if the log will do."""
        if when is None:
            self._require_logs()
            zxid = self._last_zxid()
        elif (given := parse_zxid(when)) is None:
            zxid = self._zxid_at_time(when)
        else:
            zxid = given
            is_known = moment_at(self.log, zxid).time is not None
            if not is_known and not any(
                zxid in (s.first.zxid, s.last.zxid) for s in self.moments()
            ):
                raise self._refusal(f"has no transaction {hex_id(zxid)}")
        return zxid

    def tree(self, zxid: int) -> "PastTree":
        """The tree after all transactions up to the zxid. Raises NoSuchMoment if it is unknown."""
        if (base := self.base_for(zxid)) is None:
            moment = moment_at(self.log, zxid)
            raise self._refusal(f"cannot give the tree at {moment}: {self._why_not(zxid)}")
        return PastTree(self, base, moment_at(self.log, zxid))

    def base_for(self, zxid: int) -> Base | None:
        """A base that gives the moment: one that is open if possible, or else the newest."""
        with self._lock:
            files = [file for file in reversed(self._starts()) if file.zxid <= zxid]
            for file in sorted(files, key=lambda file: file not in self._bases):
                # The log may also go on from where a snapshot's digest was taken.
                may_reach = self._runs.reach(file.zxid) >= zxid or file is files[0]
                if not may_reach:
                    continue
                if file not in self._bases and self._is_written_after(file, zxid):
                    del self._snapshots[file]  # It may have been indexed on a wrong guess.
                elif (base := self.base_of(file)) and base.gives(zxid):
                    return base
            return None

    def base_of(self, file: NumberedFile) -> Base | None:
        """One snapshot as a base, or None if it is damaged or gives no exact moment."""
        with self._lock:
            if file not in self._bases:
                snapshot = self._snapshot(file)
                self._bases[file] = None if snapshot is None else self._as_base(snapshot)
                self._close_oldest()
            return self._bases[file]

    def _preload(self, zxid: int | None) -> None:
        for file in reversed(self.files.snapshots):
            if zxid is None or file.zxid > zxid or self._is_written_after(file, zxid):
                continue
            if self._snapshot(file) is not None:
                return

    def _close_oldest(self) -> None:
        """Bound the memory of a visit to many snapshots. A tree keeps its own open."""
        sizes = {file: len(base.snapshot) for file, base in self._bases.items() if base}
        total = sum(sizes.values())
        for file in list(sizes)[:-2]:
            if total > _MOST_NODES_KEPT:
                total -= sizes[file]
                del self._bases[file]
                self._snapshots.pop(file, None)

    def _is_written_after(self, file: NumberedFile, zxid: int) -> bool:
        """Whether the snapshot's last bytes rule it out for the moment, which saves indexing it."""
        snapshot = self._snapshot(file, is_checked=False)
        if snapshot is None or not file.zxid or (end := marked_end(snapshot)) is None:
            return False
        return zxid < (min(end, snapshot.digest.zxid) if snapshot.digest else end)

    def _forget_moments(self) -> None:
        self._runs = LogRuns(self.log, [file.zxid for file in self.files.snapshots])
        self._bases: dict[NumberedFile, Base | None] = {}
        self._spans = None

    def _starts(self) -> list[NumberedFile]:
        """What a replay may start from, oldest first."""
        snapshots = self.files.snapshots
        # A directory may also have begun with a full snapshot.0, such as a restored one.
        is_empty_start = self._runs.is_from_new_server() and all(
            self._states[file][0] <= _LARGEST_EMPTY_SNAPSHOT and self._snapshot(file) is None
            for file in snapshots
            if file.zxid == 0
        )
        return [_NEW_SERVER, *snapshots] if is_empty_start else snapshots

    def _snapshot(self, file: NumberedFile, *, is_checked: bool = True) -> Snapshot | None:
        if file is _NEW_SERVER and file not in self._snapshots:
            has_digests = self.log.transaction(0).digest is not None
            self._snapshots[file] = empty_snapshot(with_config=has_digests)
        elif file not in self.damaged_snapshots:
            try:
                if file not in self._snapshots:
                    self._snapshots[file] = self._open(file)
                if is_checked:
                    self._snapshots[file].check()
            except InputError as error:
                self._snapshots.pop(file, None)
                self.damaged_snapshots[file] = error
        return self._snapshots.get(file)

    def _open(self, file: NumberedFile) -> Snapshot:
        snapshot = Snapshot(file)
        # It may hold deletes from past the end of the log as that was read, and nothing shows it.
        if marked_end(snapshot) is None and _state(file) != self._states[file]:
            raise InputError(printable(f"{file.path} was still being written."))
        return snapshot

    def _as_base(self, snapshot: Snapshot) -> Base | None:
        zxid, digest = snapshot.zxid, snapshot.digest
        if zxid != NO_ZXID:
            later = (file.zxid for file in self.files.snapshots if file.zxid > zxid)
            last = self._committed(self._runs.reach(zxid, digest))
            is_empty = zxid == 0 and snapshot.index.highest_zxid == 0
            base = Base(snapshot, self.log, zxid, last, next(later, None), is_exact=is_empty)
            if base.first <= last:
                return base
        # Without the log for its fuzz it is still exact, if it adds up to the server's own digest.
        if (
            digest is None
            or digest.version != DIGEST_VERSION
            or snapshot.index.highest_zxid > digest.zxid
        ):
            return None
        if nodes_digest(snapshot.nodes(range(len(snapshot)))) != digest.value:
            return None
        last = self._committed(self._runs.reach(digest.zxid, digest))
        base = Base(snapshot, self.log, digest.zxid, last, is_exact=True)
        return base if digest.zxid <= last else None

    def _committed(self, last: int) -> int:
        """The end of a stretch of the log, without the proposals that a leader may have dropped."""
        log, index = self.log, self.log.count_until(last)
        sent = next((file for file in self.files.snapshots if file.zxid > last), None)
        if sent is None or split_zxid(sent.zxid)[0] == split_zxid(last)[0]:
            return last
        is_logged = index > 0 and log.zxids.item(index - 1) == last
        if not is_logged or log.count_until(sent.zxid) > index:
            return last
        return last_committed(log, index, self._snapshot(sent))

    def _find_spans(self) -> list[Span]:
        found: list[tuple[int, int]] = []
        for file in self._starts():
            if found and self._runs.reach(file.zxid) <= found[-1][1]:
                continue
            if (base := self.base_of(file)) is None or (found and base.last <= found[-1][1]):
                continue
            if found and self._follows(found[-1][1], base):
                found[-1] = found[-1][0], base.last
            else:
                found.append((base.first, base.last))
        return [Span(*(moment_at(self.log, zxid) for zxid in ends)) for ends in found]

    def _follows(self, zxid: int, base: Base) -> bool:
        """Whether the base's first moment is at most the next one after the zxid."""
        is_new_epoch = base.first == base.zxid and not split_zxid(base.zxid)[1]
        is_next = self.log.count_until(base.first) == self.log.count_until(zxid)
        return base.first <= zxid + 1 or (
            is_new_epoch and is_next and base.snapshot.index.highest_zxid <= zxid
        )

    def _require_logs(self) -> None:
        """Refuse the last moment of a dataDir whose logs are in a dataLogDir that was not given.

        Its newest snapshot may be days old, or the empty one. A snapshot that is alone in its
        folder, as from `export --snapshot`, stands for itself.
        """
        zxids = {file.zxid for file in self.files.snapshots}
        if not self.files.logs and self.path.is_dir() and (len(zxids) > 1 or zxids == {0}):
            raise self._refusal(
                "has no transaction log, so its last moment is unknown. "
                "Give the server's dataLogDir with --log-dir, or its zoo.cfg instead"
            )

    def _last_zxid(self) -> int:
        """The last zxid that the directory knows of. An earlier tree must not pass for that one."""
        if self._runs.is_damaged_at_end():
            raise self._refusal("cannot give its last moment: the end of its log is damaged")
        logged = self.log.zxids.item(-1) if len(self.log) else NO_ZXID
        if self.files.snapshots and (newest := self.files.snapshots[-1]).zxid >= logged:
            if base := self.base_of(newest):
                return base.last
            if newest.zxid == NO_ZXID:
                raise self._refusal(f"cannot be used: {self._why_not(NO_ZXID)}")
            if split_zxid(newest.zxid)[1] or logged == NO_ZXID:
                return newest.zxid
        if logged == NO_ZXID:
            raise self._refusal("has no snapshot, and no transaction in its logs")
        return logged

    def _zxid_at_time(self, when: str) -> int:
        log, seconds = self.log, parse_time(when)
        count = count_until_time(log, when, seconds)
        asked = units.moment(round(max(seconds, 0) * 1000))
        if not len(log):
            raise self._refusal(
                "has no transaction log, and only a log has the times. Try --log-dir"
            )
        if not count:
            raise self._refusal(f"starts after {asked}")
        zxid = log.zxids.item(count - 1)
        # Lost transactions may have been made before that time.
        if count < len(log):
            following = log.zxids.item(count)
            is_certain = not self._runs.breaks_before(count) or any(
                span.first.zxid <= zxid and following <= span.last.zxid for span in self.moments()
            )
        else:
            last = self._last_zxid()
            base = None if last == zxid else self.base_for(last)
            is_certain = last == zxid or (base is not None and self._follows(zxid, base))
        if not is_certain:
            raise self._refusal(f"lacks the transactions around {asked}")
        return zxid

    def _why_not(self, zxid: int) -> str:
        earlier = [file for file in self._starts() if file.zxid <= zxid]
        if not earlier:
            return "it has no snapshot from before that"
        file = earlier[-1]
        if file in self.damaged_snapshots:
            return "the snapshot before it cannot be read"
        if file.zxid == NO_ZXID:
            return "no digest shows that the snapshot is exact. Name it snapshot.ZXID, as it was"
        if (last := self._runs.reach(file.zxid)) < zxid:
            return "the log lacks transactions between the snapshot before it and that"
        if self._committed(last) < zxid:
            return "a new leader may have dropped that proposal. Try another member's directory"
        reason = f"{file.path.name} was written during later transactions, and holds part of them"
        return reason if len(self.log) else f"{reason}. Give the logs too, with --log-dir"

    def _refusal(self, problem: str) -> NoSuchMoment:
        spans = self.moments()
        lines = [f"{self.name} {problem}.", *self._damage()]
        if spans:
            lines.append(f"It holds {spell_spans(spans)}.")
            lines.append(f"The latest is {self.name}@{hex_id(spans[-1].last.zxid)}.")
        else:
            lines.append("It holds no exact moment.")
        return NoSuchMoment("\n".join(map(printable, lines)))

    def _damage(self) -> Iterator[str]:
        yield from map(str, list(self.damaged_snapshots.values())[:_MOST_DAMAGE_NAMED])
        yield from map(str, self.log.damage[:_MOST_DAMAGE_NAMED])


class PastTree(ReplayedTree):
    """The tree at one moment, which knows its directory, and so the other moments."""

    def __init__(self, directory: DataDirectory, base: Base, moment: Moment) -> None:
        super().__init__(directory.name, base, moment)
        self.directory = directory

    def provenance(self, root: str) -> Provenance:
        known = super().provenance(root)
        known.latest_zxid = max(known.latest_zxid, self.directory.latest_zxid)
        return known


def _states(files: list[NumberedFile]) -> dict[NumberedFile, tuple[int, int]]:
    return {file: _state(file) for file in files}


def _state(file: NumberedFile) -> tuple[int, int]:
    """A file's size and time, or zeros if it was purged."""
    try:
        status = file.path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns
