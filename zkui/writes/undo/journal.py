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
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import platformdirs

from zkui.connections.profile import Profile
from zkui.connections.tunnels.bastions import format_bastion
from zkui.errors import ZkuiError
from zkui.files import lock_folder
from zkui.writes.plan import Action, Change
from zkui.writes.undo import journal_codec, journal_schema
from zkui.writes.undo.entries import EntryState, Fingerprint
from zkui.writes.undo.runs import current_run, new_run
from zkui.znodes import paths

KEPT_DAYS = 30
KEPT_BYTES = 2_000_000_000
UNLISTED = ""
"""The description of an entry that is no part of the history."""

_DECODING_ERRORS = (
    AttributeError,
    LookupError,
    OverflowError,
    TypeError,
    ValueError,
    zlib.error,
    paths.PathError,
)


class JournalError(ZkuiError):
    pass


class Journal:
    """The file, and every write to it. `history.py` has the queries."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._open_transaction = False
        self._finished: list[tuple[list[int], list[int], list[int]]] = []
        with self._explained(), contextlib.ExitStack() as unless_usable:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its side files the mode of this one.
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
            unless_usable.callback(self._db.close)
            if journal_schema.version_of(self._db) < journal_schema.FORMAT:
                # SQLite does not wait for its turn to change the journal mode.
                with lock_folder(path.parent):
                    journal_schema.upgrade(self._db)
            if journal_schema.version_of(self._db) > journal_schema.FORMAT:
                raise JournalError(f"{path} was written by a newer zkui. Upgrade to use it.")
            # A commit then survives a kill of zkui without costing each write an fsync.
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
            unless_usable.pop_all()
        self._pruned_at = 0.0
        atexit.register(self._close)

    def _close(self) -> None:
        """Closes the file, which merges the write-ahead log into it."""
        with self._lock:
            self._db.close()

    def begin(
        self,
        profile: Profile,
        descriptions: Sequence[str],
        fingerprint: Fingerprint,
        reverted: Sequence[int] = (),
    ) -> list[int]:
        """Adds an entry for each description. An undo names the entries that it reverts."""
        now, key = time.time(), new_run() if reverted else current_run()
        where = (profile.chroot, json.dumps(addresses(profile)))
        reverts = (max(reverted, default=None), min(reverted, default=None))
        rest = (EntryState.INCOMPLETE.value, *reverts, json.dumps(fingerprint))
        with self.transaction() as db:
            db.execute("INSERT OR IGNORE INTO place VALUES (NULL, ?, ?)", where)
            query = "SELECT id FROM place WHERE chroot = ? AND hosts = ?"
            (place,) = db.execute(query, where).fetchone()
            db.execute(
                """INSERT INTO run (key, place, time, listed) VALUES (?, ?, ?, ?)
                ON CONFLICT (key, place) DO UPDATE SET time = excluded.time""",
                (key, place, now, descriptions[0] != UNLISTED),
            )
            query = "SELECT id FROM run WHERE key = ? AND place = ?"
            (run,) = db.execute(query, (key, place)).fetchone()
            return self._insert(
                "INSERT INTO entry VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                ((now, place, run, description, *rest) for description in descriptions),
            )

    def add(
        self,
        batches: Iterable[tuple[int, list[Change]]],
        zxid: int | None = None,
        sent_after: int = 0,
    ) -> list[int]:
        """Adds each batch to its entry. One with no zxid may or may not have been applied."""
        return self._insert(
            "INSERT INTO batch VALUES (NULL, ?, ?, ?, ?)",
            (
                (entry, zxid, _counts(changes), journal_codec.encode(changes, sent_after))
                for entry, changes in batches
            ),
        )

    def confirm(self, batches: list[int], zxids: list[int]) -> None:
        with self.transaction() as db:
            rows = zip(zxids, batches, strict=True)
            db.executemany("UPDATE batch SET zxid = ? WHERE id = ?", rows)

    def finish_later(self, entries: list[int], batches: list[int], zxids: list[int]) -> None:
        """Confirms the batches and marks the entries done in the next transaction.

        That saves a script two commits in three. Until then the writes are on record as in doubt.
        """
        with self._lock:
            self._finished.append((entries, batches, zxids))

    def discard(self, batches: list[int]) -> None:
        self._for_each(batches, "DELETE FROM batch WHERE id = ?")

    def discard_unconfirmed(self, entry: int) -> None:
        self._for_each([entry], "DELETE FROM batch WHERE entry = ? AND zxid IS NULL")

    def discard_empty(self, entries: list[int]) -> bool:
        """Removes those of the entries that have no batch. Gives whether that was all of them."""
        query = (
            "DELETE FROM entry WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM batch WHERE entry = ?1)"
        )
        return self._for_each(entries, query) == len(entries)

    def set_fingerprint(self, entries: list[int], fingerprint: Fingerprint) -> None:
        query = "UPDATE entry SET fingerprint = ? WHERE id = ?"
        self._for_each(entries, query, json.dumps(fingerprint))

    def mark(self, entries: Sequence[int], state: EntryState) -> None:
        self._for_each(entries, "UPDATE entry SET state = ? WHERE id = ?", state.value)

    def _insert(self, query: str, rows: Iterable[tuple[object, ...]]) -> list[int]:
        with self.transaction() as db:
            return [db.execute(query, row).lastrowid or 0 for row in rows]

    def _for_each(self, ids: Sequence[int], query: str, *values: object) -> int:
        with self.transaction() as db:
            return db.executemany(query, [(*values, id) for id in ids]).rowcount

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

    def batches(self, entry: int) -> Iterator[tuple[int | None, list[Change]]]:
        with self.transaction() as db:
            query = "SELECT zxid, changes FROM batch WHERE entry = ? ORDER BY id"
            rows = db.execute(query, (entry,)).fetchall()
        with self._explained(), _decoding():
            for zxid, stored in rows:
                yield zxid if zxid is None else int(zxid), journal_codec.decode(stored)

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A transaction for queries, in which a value that cannot be decoded is damage."""
        with self.transaction() as db, _decoding():
            yield db

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """An SQLite transaction. A nested one joins the outer one."""
        with self._lock:
            if self._open_transaction:
                yield self._db
                return
            self._open_transaction = True
            try:
                with self._explained(), self._db:
                    while self._finished:
                        entries, batches, zxids = self._finished.pop()
                        self.confirm(batches, zxids)
                        self.mark(entries, EntryState.DONE)
                    yield self._db
            finally:
                self._open_transaction = False

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            # SQLite's other failures, such as a full disk, are subclasses.
            is_damaged = type(error) is sqlite3.DatabaseError
            remedy = "Move it away to start a new one. " if is_damaged else ""
            raise JournalError(
                f"Cannot use the undo journal {self.path}: {getattr(error, 'strerror', error)}. "
                f"{remedy}--no-undo writes without it."
            ) from None


@contextlib.contextmanager
def _decoding() -> Iterator[None]:
    """Reports a value that cannot be decoded as damage, since SQLite has no checksums."""
    try:
        yield
    except _DECODING_ERRORS:
        raise sqlite3.DatabaseError("an entry is damaged") from None


def addresses(profile: Profile) -> list[str]:
    """The profile's hosts. Behind another bastion the same address is another server."""
    via = f" via {format_bastion(profile.ssh._replace(user=None))}" if profile.ssh else ""
    return [f"{host}{via}".lower() for host in profile.hosts]


def _counts(changes: list[Change]) -> str:
    if len(changes) == 1:
        return _ONE_CHANGE[changes[0].action]
    return json.dumps(Counter([change.action for change in changes]))


_ONE_CHANGE = {action: json.dumps({action: 1}) for action in Action}
_open = functools.cache(Journal)


def open_journal() -> Journal:
    return _open(platformdirs.user_state_path("zkui") / "undo" / "journal.sqlite")
