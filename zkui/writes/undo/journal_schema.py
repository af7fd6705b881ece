"""The journal's tables, and the migration from version 1.

A `place` is the hosts and chroot that a change was made through. A `run` holds entries, and an
`entry` holds a `batch` for each request. Triggers keep each run's totals, so that listing it reads
none of its entries.
"""

import sqlite3

from zkui.writes.plan import Action

FORMAT = 2
TOTALS = {
    "created": Action.CREATE,
    "data_set": Action.SET_DATA,
    "acls_set": Action.SET_ACL,
    "deleted": Action.DELETE,
}
"""The columns of `run` that count changes."""
STANDS = "state != 'undone' AND reverts IS NULL"
"""Selects the entries that can be undone. A query must spell it so to use their index."""


def _count(row: str, action: Action) -> str:
    counted = f"""json_extract({row}.counts, '$."{action}"')"""
    # A damaged row must not keep the journal from being migrated or pruned.
    return f"ifnull(CASE WHEN json_valid({row}.counts) THEN {counted} END, 0)"


def _add_batch(sign: str, row: str) -> str:
    sums = ", ".join(f"{c} = {c} {sign} {_count(row, action)}" for c, action in TOTALS.items())
    return f"UPDATE run SET {sums} WHERE id = (SELECT run FROM entry WHERE id = {row}.entry);"


def _add_entry(sign: str, row: str) -> str:
    return f"""UPDATE run SET entries = entries {sign} 1,
        undone = undone {sign} ({row}.state = 'undone'),
        incomplete = incomplete {sign} ({row}.state = 'incomplete') WHERE id = {row}.run;"""


_COUNTERS = ", ".join(
    f"{column} INTEGER NOT NULL DEFAULT 0"
    for column in ("entries", "undone", "incomplete", *TOTALS)
)
_TABLES = f"""
CREATE TABLE place (
    id INTEGER PRIMARY KEY, chroot TEXT NOT NULL, hosts TEXT NOT NULL, UNIQUE (chroot, hosts)
);
CREATE TABLE run (
    id INTEGER PRIMARY KEY, key TEXT, place INTEGER NOT NULL, time REAL NOT NULL,
    listed INTEGER NOT NULL, {_COUNTERS}, UNIQUE (key, place)
);
CREATE TABLE entry (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, place INTEGER NOT NULL,
    run INTEGER NOT NULL, description TEXT NOT NULL, state TEXT NOT NULL, reverts INTEGER,
    reverts_from INTEGER, fingerprint TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS batch (
    id INTEGER PRIMARY KEY, entry INTEGER NOT NULL REFERENCES entry ON DELETE CASCADE,
    zxid INTEGER, counts TEXT NOT NULL, changes BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS batch_of_entry ON batch (entry);
CREATE INDEX batch_by_zxid ON batch (zxid, entry);
CREATE INDEX run_by_time ON run (place, time) WHERE listed;
CREATE INDEX entry_of_run ON entry (run);
CREATE INDEX entry_by_time ON entry (time);
CREATE INDEX standing_entry ON entry (place) WHERE {STANDS};
CREATE INDEX unfinished_undo ON entry (reverts) WHERE state = 'incomplete' AND reverts NOT NULL;
"""
# Version 1 did not record which script a line belonged to, so each entry becomes a run.
_SET_ASIDE_1 = "CREATE TEMP TABLE old AS SELECT * FROM entry; DROP TABLE entry;"
_COPY_1 = f"""
DELETE FROM old WHERE id NOT IN (SELECT entry FROM batch);
INSERT INTO place (chroot, hosts) SELECT DISTINCT chroot, hosts FROM old;
INSERT INTO entry SELECT
    old.id, time, place.id, old.id, description, state, reverts, reverts, '[0,' || witnesses || ']'
    FROM old JOIN place USING (chroot, hosts);
INSERT INTO run SELECT
    entry.id, NULL, place, time, description != '', 1, state = 'undone', state = 'incomplete',
    {", ".join(f"sum({_count('batch', action)})" for action in TOTALS.values())}
    FROM entry JOIN batch ON batch.entry = entry.id GROUP BY entry.id;
DROP TABLE old;
"""
_TRIGGERS = f"""
CREATE TRIGGER batch_added AFTER INSERT ON batch BEGIN {_add_batch("+", "new")} END;
CREATE TRIGGER batch_removed AFTER DELETE ON batch BEGIN {_add_batch("-", "old")} END;
CREATE TRIGGER entry_added AFTER INSERT ON entry BEGIN {_add_entry("+", "new")} END;
CREATE TRIGGER entry_marked AFTER UPDATE OF state ON entry BEGIN
    UPDATE run SET undone = undone + (new.state = 'undone') - (old.state = 'undone'),
        incomplete = incomplete + (new.state = 'incomplete') - (old.state = 'incomplete')
        WHERE id = new.run;
END;
CREATE TRIGGER entry_removed BEFORE DELETE ON entry BEGIN
    DELETE FROM batch WHERE entry = old.id;
    {_add_entry("-", "old")}
    DELETE FROM run WHERE id = old.run AND entries = 0;
END;
"""


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def upgrade(db: sqlite3.Connection) -> None:
    """Creates the tables, or migrates them, in one transaction. The caller locks the folder."""
    version = version_of(db)
    if version >= FORMAT:
        return
    if not version:
        db.executescript("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;")
    tables = f"{_SET_ASIDE_1}{_TABLES}{_COPY_1}" if version else _TABLES
    # With foreign keys on, dropping the old entries would delete their batches.
    db.executescript(
        f"PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE; {tables}{_TRIGGERS}"
        f"PRAGMA user_version = {FORMAT}; COMMIT;"
    )
