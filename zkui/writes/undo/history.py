"""Reads the journal's runs and entries for one ensemble. No query reads the whole journal."""

import functools
import json
from collections import Counter

from zkui.connections.profile import Profile
from zkui.writes.plan import Action, Change
from zkui.writes.undo import journal_codec
from zkui.writes.undo.entries import Entry, EntryState, Fingerprint, KnownNode, Run
from zkui.writes.undo.journal import UNLISTED, addresses, open_journal
from zkui.writes.undo.journal_schema import STANDS, TOTALS
from zkui.znodes import paths

MOST_RUNS = 1_000
"""How many runs are listed, unless a time says how far back to go."""

_ENTRY = """id, time, description, state, reverts, fingerprint, run,
    (SELECT group_concat(counts) FROM batch WHERE batch.entry = entry.id)"""


class History:
    """What was recorded through any of the profile's hosts, under its chroot."""

    def __init__(self, profile: Profile) -> None:
        self._journal, hosts = open_journal(), set(addresses(profile))
        with self._journal.reading() as db:
            rows = db.execute("SELECT id, hosts FROM place WHERE chroot = ?", (profile.chroot,))
            self._places = [int(id) for id, used in rows if hosts.intersection(json.loads(used))]
        # The plus keeps SQLite from searching by place where another index is narrower.
        self._here = f"+place IN ({', '.join(map(str, self._places))})"

    def runs(self, since: float | None = None) -> list[Run]:
        """The runs, newest first: those that wrote from `since` on, or the latest `MOST_RUNS`."""
        query = f"""SELECT time, id, entries, undone, incomplete, {", ".join(TOTALS)} FROM run
            WHERE place = ? AND listed AND time >= ? ORDER BY time DESC, id DESC LIMIT ?"""
        bounds = (0, MOST_RUNS) if since is None else (since, -1)
        with self._journal.reading() as db:
            rows = [row for place in self._places for row in db.execute(query, (place, *bounds))]
            rows.sort(reverse=True)
            return [self._run(*row[1:]) for row in (rows[:MOST_RUNS] if since is None else rows)]

    def entry(self, id: int) -> Entry | None:
        return next(iter(self._select("id = ? AND description != ?", id, UNLISTED)), None)

    def latest_standing(self) -> Entry | None:
        """The newest entry that is neither undone nor itself an undo."""
        query = f"SELECT id FROM entry WHERE place = ? AND {STANDS} ORDER BY id DESC LIMIT 1"
        with self._journal.reading() as db:
            ids = [id for place in self._places for (id,) in db.execute(query, (place,))]
        return self.entry(max(ids)) if ids else None

    def entries_of(self, run: int) -> list[Entry]:
        """The run's entries, newest first like every list of entries."""
        return self._select("run = ?", run)

    def entries(self, since: float = 0) -> list[Entry]:
        return self._select("time >= ? AND description != ?", since, UNLISTED)

    def sent_with(self, entry: Entry) -> list[Entry]:
        """The lines of a script, up to this one, that went in one request."""
        return self._select("time = ? AND id <= ?", entry.time, entry.id)

    def first_write_from(self, zxid: int) -> tuple[int, list[Change]] | None:
        """The first recorded zxid that is at least this one, and its changes, oldest first."""
        joined = f"FROM batch CROSS JOIN entry ON entry.id = batch.entry WHERE {self._here}"
        with self._journal.reading() as db:
            query = f"SELECT zxid {joined} AND zxid >= ? ORDER BY zxid LIMIT 1"
            if not (found := db.execute(query, (zxid,)).fetchone()):
                return None
            rows = db.execute(f"SELECT changes {joined} AND zxid = ? ORDER BY batch.id", found)
            return int(found[0]), [each for (row,) in rows for each in journal_codec.decode(row)]

    def has_more_in_run(self, entry: Entry) -> bool:
        """Whether another entry of its run has yet to be undone."""
        with self._journal.reading() as db:
            query = "SELECT 1 FROM run WHERE id = ? AND entries - undone > 1"
            return bool(db.execute(query, (entry.run,)).fetchone())

    def unfinished_undos(self, first: int, last: int) -> list[int]:
        """The ids of the undos that began on any entry in this range, and were stopped."""
        query = f"""SELECT id FROM entry WHERE state = 'incomplete' AND reverts NOT NULL
            AND reverts >= ? AND reverts_from <= ? AND {self._here}"""
        with self._journal.reading() as db:
            return [id for (id,) in db.execute(query, (first, last))]

    def is_reverting(self, zxid: int, *, after: int) -> bool:
        """Whether the transaction belongs to a later undo, or to a later entry that is undone."""
        query = f"""SELECT 1 FROM batch CROSS JOIN entry ON entry = entry.id
            WHERE zxid = ? AND entry > ? AND NOT ({STANDS}) AND {self._here} LIMIT 1"""
        with self._journal.reading() as db:
            return bool(db.execute(query, (zxid, after)).fetchone())

    def unanswered_reverting(self, *, after: int) -> list[Change]:
        """The unanswered changes of later undos, and of later entries that are undone."""
        query = f"""SELECT changes FROM batch CROSS JOIN entry ON entry = entry.id
            WHERE zxid IS NULL AND entry > ? AND NOT ({STANDS}) AND {self._here}"""
        with self._journal.reading() as db:
            return [c for (row,) in db.execute(query, (after,)) for c in journal_codec.decode(row)]

    def first_replacements(self, *, after: int) -> dict[str, Change]:
        """For each path, the first change by a later, undone entry that replaced its value."""
        return self._first_changes("entry.id > ? AND state = 'undone'", after, Action.SET_DATA)

    def first_acl_changes(self, *, after: int) -> dict[str, Change]:
        """For each path, the first change by any later entry that replaced its ACL."""
        return self._first_changes("entry.id > ?", after, Action.SET_ACL)

    def _first_changes(self, condition: str, after: int, action: Action) -> dict[str, Change]:
        """For each path, the first change with this action, or a delete if that came first."""
        query = f"""SELECT changes FROM entry CROSS JOIN batch ON entry = entry.id
            WHERE {condition} AND {self._here} ORDER BY batch.id DESC"""
        with self._journal.reading() as db:
            return {
                change.path: change
                for (stored,) in db.execute(query, (after,))
                for change in reversed(journal_codec.decode(stored))
                if change.action in (action, Action.DELETE)
            }

    def restored_in(self, zxid: int | None) -> dict[str, tuple[int | None, Fingerprint]]:
        """The nodes that an undo brought back in this transaction, or with None in unanswered ones.

        Each has the czxid of the deleted node, if that was recorded, and the undo's fingerprint.
        """
        query = f"""SELECT changes, fingerprint FROM batch CROSS JOIN entry ON entry = entry.id
            WHERE zxid IS ? AND +reverts NOT NULL AND {self._here} ORDER BY entry"""
        with self._journal.reading() as db:
            return {
                change.path: (change.czxid, _fingerprint(fingerprint))
                for stored, fingerprint in db.execute(query, (zxid,))
                for change in journal_codec.decode(stored)
                if change.action is Action.CREATE
            }

    def _select(self, condition: str, *values: object) -> list[Entry]:
        query = f"SELECT {_ENTRY} FROM entry WHERE {condition} AND {self._here}"
        with self._journal.reading() as db:
            return [_entry(*row) for row in sorted(db.execute(query, values), reverse=True)]

    def _run(self, id: int, size: int, undone: int, incomplete: int, *totals: int) -> Run:
        (last,) = self._select("id = (SELECT max(id) FROM entry WHERE run = ?)", id)
        if size == 1:
            return Run.of(last)
        (first,) = self._select("id = (SELECT min(id) FROM entry WHERE run = ?)", id)
        state = EntryState.INCOMPLETE if incomplete else EntryState.DONE
        if undone:
            state = EntryState.UNDONE if undone == size else EntryState.PARTLY_UNDONE
        counts = +Counter(dict(zip(TOTALS.values(), map(int, totals), strict=True)))
        return Run(last, first.time, describe(first, size), size, counts, state)


def describe(first: Entry, size: int) -> str:
    """A name for `size` entries that begin with this one."""
    return first.description if size == 1 else f"{first.description} and {size - 1:,} more"


def _entry(
    id: int,
    at: float,
    text: str,
    state: str,
    reverts: int | None,
    fingerprint: str,
    run: int,
    counts: str | None,
) -> Entry:
    if not isinstance(text, str) or not 0 <= at < 2**36:
        raise ValueError
    total, reverts = Counter(_total(counts or "")), reverts and int(reverts)
    return Entry(id, at, text, total, EntryState(state), reverts, _fingerprint(fingerprint), run)


# The lines of a script mostly have the same fingerprint and the same counts.
@functools.lru_cache(maxsize=64)
def _fingerprint(stored: str) -> Fingerprint:
    session, nodes = json.loads(stored)
    known = (
        KnownNode(paths.check_internal(p), int(czxid), int(ctime)) for p, czxid, ctime in nodes
    )
    return Fingerprint(int(session), tuple(known))


@functools.lru_cache(maxsize=64)
def _total(counts: str) -> Counter[Action]:
    total: Counter[Action] = Counter()
    for batch in json.loads(f"[{counts}]"):
        total.update({Action(action): int(count) for action, count in batch.items()})
    return total
