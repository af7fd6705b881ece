"""The undo journal: one SQLite file, private to the user, bounded in age and size."""

import atexit
import contextlib
import functools
import json
import os
import sqlite3
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import platformdirs

from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.connections.tunnels.bastions import spell_bastion
from zkui.errors import ZkuiError
from zkui.files import turn_in
from zkui.writes.plan import Action, Change, Witness
from zkui.writes.undo import journal_codec
from zkui.znodes import paths

FORMAT = 1
KEPT_DAYS = 30
KEPT_BYTES = 2_000_000_000
UNLISTED = ""
"""The description of an entry that is no part of the history."""

_NONSENSE = (
    AttributeError,
    LookupError,
    OverflowError,
    TypeError,
    ValueError,
    zlib.error,
    paths.PathError,
)
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS entry (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, hosts TEXT NOT NULL,
    chroot TEXT NOT NULL, description TEXT NOT NULL, state TEXT NOT NULL, reverts INTEGER,
    witnesses TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS batch (
    id INTEGER PRIMARY KEY, entry INTEGER NOT NULL REFERENCES entry ON DELETE CASCADE,
    zxid INTEGER, counts TEXT NOT NULL, changes BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS batch_of_entry ON batch (entry);
PRAGMA user_version = {FORMAT};
"""


class JournalError(ZkuiError):
    pass


class EntryState(StrEnum):
    INCOMPLETE = "incomplete"
    DONE = "done"
    UNDONE = "undone"


class Entry(NamedTuple):
    id: int
    time: float
    description: str
    counts: Counter[Action]
    state: EntryState
    reverts: int | None
    witnesses: list[Witness]


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._open_transaction = False
        with self._explained(), contextlib.ExitStack() as unless_usable:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its side files the mode of this one.
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
            unless_usable.callback(self._db.close)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise JournalError(f"{path} was written by a newer zkui. Upgrade to use it.")
            if not version:
                self._create()
            # A commit then survives a kill of zkui without costing each write an fsync.
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
            unless_usable.pop_all()
        self._pruned_at = 0.0
        atexit.register(self._close)

    def _close(self) -> None:
        """This folds the write-ahead log into the file, and removes it."""
        with self._lock:
            self._db.close()

    def _create(self) -> None:
        # SQLite does not wait for its turn to change the journal mode.
        with turn_in(self.path.parent):
            self._db.executescript(
                f"PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;{_SCHEMA}"
            )

    def begin(
        self, profile: Profile, reverts: int | None, entries: Iterable[tuple[str, list[Witness]]]
    ) -> list[int]:
        """An entry for each description and its witnesses."""
        place = (time.time(), json.dumps(_addresses(profile)), profile.chroot)
        return self._insert(
            "INSERT INTO entry VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (
                (*place, description, EntryState.INCOMPLETE.value, reverts, json.dumps(witnesses))
                for description, witnesses in entries
            ),
        )

    def add(
        self,
        batches: Iterable[tuple[int, list[Change]]],
        zxid: int | None = None,
        sent_after: int = 0,
    ) -> list[int]:
        """Each goes to its entry. One with no zxid may or may not have been applied."""
        return self._insert(
            "INSERT INTO batch VALUES (NULL, ?, ?, ?, ?)",
            (
                (entry, zxid, _counts(changes), journal_codec.encode(changes, sent_after))
                for entry, changes in batches
            ),
        )

    def confirm(self, batches: list[int], zxid: int) -> None:
        self._for_each(batches, "UPDATE batch SET zxid = ? WHERE id = ?", zxid)

    def discard(self, batches: list[int]) -> None:
        self._for_each(batches, "DELETE FROM batch WHERE id = ?")

    def discard_unconfirmed(self, entry: int) -> None:
        self._for_each([entry], "DELETE FROM batch WHERE entry = ? AND zxid IS NULL")

    def set_witnesses(self, entries: list[int], witnesses: list[Witness]) -> None:
        self._for_each(
            entries, "UPDATE entry SET witnesses = ? WHERE id = ?", json.dumps(witnesses)
        )

    def mark(self, entries: list[int], state: EntryState) -> None:
        self._for_each(entries, "UPDATE entry SET state = ? WHERE id = ?", state.value)

    def _insert(self, query: str, rows: Iterable[tuple[object, ...]]) -> list[int]:
        with self.transaction() as db:
            return [db.execute(query, row).lastrowid or 0 for row in rows]

    def _for_each(self, ids: list[int], query: str, *values: object) -> None:
        with self.transaction() as db:
            db.executemany(query, [(*values, id) for id in ids])

    def prune(self, *, at_most_every: float = 0) -> None:
        """Drop what is too old, then the oldest of the rest until the size fits."""
        if time.time() - self._pruned_at < at_most_every:
            return
        self._pruned_at = time.time()
        with self.transaction() as db:
            db.execute("DELETE FROM entry WHERE time < ?", (time.time() - KEPT_DAYS * 86400,))
            if self.path.stat().st_size > KEPT_BYTES:
                db.execute(
                    """DELETE FROM entry WHERE id < (SELECT max(id) FROM entry) AND id <= (
                        SELECT max(entry) FROM (
                            SELECT entry, sum(length(changes) + 200) OVER (ORDER BY id DESC) AS size
                            FROM batch
                        ) WHERE size > ?
                    )""",
                    (KEPT_BYTES * 0.9,),
                )

    def entries(self, profile: Profile) -> list[Entry]:
        """Those made through any of the profile's hosts and under its chroot, newest first."""
        hosts = set(_addresses(profile))
        with self.transaction() as db, _decoding():
            rows = db.execute(
                """SELECT entry.*, group_concat(counts) FROM entry JOIN batch ON entry = entry.id
                WHERE chroot = ? AND description != ? GROUP BY entry.id ORDER BY entry.id DESC""",
                (profile.chroot, UNLISTED),
            )
            return [
                _entry(id, at, text, counts, state, reverts, seen)
                for id, at, used, _, text, state, reverts, seen, counts in rows
                if hosts.intersection(json.loads(used))
            ]

    def batches(self, entry: int) -> Iterator[tuple[int | None, list[Change]]]:
        with self.transaction() as db:
            query = "SELECT zxid, changes FROM batch WHERE entry = ? ORDER BY id"
            rows = db.execute(query, (entry,)).fetchall()
        with self._explained(), _decoding():
            for zxid, stored in rows:
                yield zxid if zxid is None else int(zxid), journal_codec.decode(stored)

    def reverting_writes(self, *, after: int) -> tuple[set[int], list[Change]]:
        """Of the later undos and undone entries: the zxids, and the changes that have none."""
        with self.transaction() as db, _decoding():
            rows = db.execute(
                """SELECT zxid, CASE WHEN zxid IS NULL THEN changes END
                FROM entry JOIN batch ON entry = entry.id
                WHERE entry.id > ? AND (reverts NOT NULL OR state = ?)""",
                (after, EntryState.UNDONE.value),
            ).fetchall()
            unanswered = [c for _, stored in rows if stored for c in journal_codec.decode(stored)]
        return {zxid for zxid, stored in rows if not stored}, unanswered

    def attempts_to_undo(self, entry: int) -> list[int]:
        with self.transaction() as db:
            query = "SELECT id FROM entry WHERE id > ? AND reverts = ?"
            return [id for (id,) in db.execute(query, (entry, entry))]

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """One inside another joins it."""
        with self._lock:
            if self._open_transaction:
                yield self._db
                return
            self._open_transaction = True
            try:
                with self._explained(), self._db:
                    yield self._db
            finally:
                self._open_transaction = False

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            # SQLite's other failures, such as a full disk, are subclasses.
            remedy = "Move it away to start a new one. " * (type(error) is sqlite3.DatabaseError)
            raise JournalError(
                f"Cannot use the undo journal {self.path}: {getattr(error, 'strerror', error)}. "
                f"{remedy}--no-undo writes without it."
            ) from None


@contextlib.contextmanager
def _decoding() -> Iterator[None]:
    """SQLite has no checksums, so damage may show only as a value that makes no sense."""
    try:
        yield
    except _NONSENSE:
        raise sqlite3.DatabaseError("an entry is damaged") from None


def _entry(
    id: int, at: float, text: str, counts: str, state: str, reverts: int | None, seen: str
) -> Entry:
    if not isinstance(text, str) or not 0 <= at < 2**36:
        raise ValueError
    witnesses = [
        (paths.check(path), int(czxid), int(ctime)) for path, czxid, ctime in json.loads(seen)
    ]
    return Entry(
        id, at, text, _total(counts), EntryState(state), reverts and int(reverts), witnesses
    )


def _addresses(profile: Profile) -> list[str]:
    """Behind another bastion the same address is another server, whoever logs in to it."""
    via = f" via {spell_bastion(profile.ssh._replace(user=None))}" if profile.ssh else ""
    return [f"{host}{via}".lower() for host in profile.hosts]


def _counts(changes: list[Change]) -> str:
    return json.dumps(Counter([change.action for change in changes]))


def _total(counts: str) -> Counter[Action]:
    total: Counter[Action] = Counter()
    for batch in json.loads(f"[{counts}]"):
        total.update({Action(action): int(count) for action, count in batch.items()})
    return total


_open = functools.cache(Journal)


def open_journal() -> Journal:
    return _open(platformdirs.user_state_path("zkui") / "undo" / "journal.sqlite")


def history(client: Client) -> list[Entry]:
    return open_journal().entries(client.profile)
