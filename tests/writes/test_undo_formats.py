"""The migration of a version 1 journal, and the contents of a version 2 one."""

import contextlib
import json
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest
from platformdirs import user_state_path

from tests.support.transfers import fail, succeed
from zkui.connections.profile import Endpoint, Profile
from zkui.writes.undo import journal_schema
from zkui.writes.undo.changes_by_undo import ChangesByUndo
from zkui.writes.undo.effects import recorded_changes
from zkui.writes.undo.history import History
from zkui.writes.undo.journal import Journal, JournalError

FORMATS = Path(__file__).parents[1] / "fixtures" / "formats"
PROD = Profile("prod", (Endpoint("zk1.example.com"),))


def query(file, sql):
    with contextlib.closing(sqlite3.connect(file)) as db:
        return db.execute(sql).fetchall()


def journal_from(name, changes=""):
    file = user_state_path("zkui") / "undo" / "journal.sqlite"
    file.parent.mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(file)) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; {(FORMATS / name).read_text('utf-8')}")
        # Entries expire.
        db.executescript(f"UPDATE entry SET time = {time.time()} - 100 + id; {changes}")
    return file


def test_several_processes_migrate_it_once_and_lose_nothing():
    file = journal_from("journal-v1.sql")
    batches = query(file, "SELECT * FROM batch")
    opening = [sys.executable, "-c", "from zkui.writes.undo.journal import *; open_journal()"]
    assert [p.wait() for p in [subprocess.Popen(opening) for _ in range(3)]] == [0, 0, 0]
    assert query(file, "PRAGMA user_version") == [(2,)]
    assert query(file, "SELECT * FROM batch") == batches
    assert query(file, "SELECT created, deleted FROM run WHERE id = 1") == [(1, 2)]
    assert [run.last.id for run in History(PROD).runs()] == [7, 6, 5, 4, 3, 2, 1]


def test_a_migration_that_fails_leaves_version_1_whole(monkeypatch):
    file = journal_from("journal-v1.sql")
    entries = query(file, "SELECT * FROM entry")
    monkeypatch.setattr(journal_schema, "_TRIGGERS", "SELECT * FROM missing;")
    with pytest.raises(JournalError):
        Journal(file)
    assert query(file, "PRAGMA user_version") == [(1,)]
    assert query(file, "SELECT * FROM entry") == entries


@pytest.mark.zookeeper("The entry restores an ip: ACL.")
def test_a_version_1_entry_that_knows_no_node_needs_the_users_word(server, other, root):
    journal_from(
        "journal-v1.sql",
        f"""UPDATE entry SET hosts = '{json.dumps([server.address])}', chroot = '{root}',
            witnesses = '[]' WHERE id = 6; UPDATE batch SET zxid = 1 WHERE entry = 6""",
    )
    assert "--same-ensemble" in fail("undo", server.address + root, "--yes")
    assert other.get_children(root) == []
    succeed("undo", server.address + root, "--yes", "--same-ensemble")
    assert other.get_children(root) == ["old"]


def test_journal_2():
    journal_from("journal-v2.sql")
    history = History(PROD)
    assert [(r.description, r.entries, r.state, r.counts) for r in history.runs()] == [
        ("undo of delete /app/b", 1, "done", {"create": 1}),
        ("set /app and 2 more", 3, "part undone", {"set data": 1, "create": 1, "delete": 1}),
    ]
    undo, delete, *_ = history.entries()
    assert (undo.reverts, delete.state) == (delete.id, "undone")
    assert delete.fingerprint.session
    assert [node.path for node in delete.fingerprint.nodes] == ["/app"]
    (deleted,) = recorded_changes([delete])
    assert (deleted.path, deleted.old_data, deleted.czxid) == ("/app/b", b"2", 3)
    assert deleted.version == 0
    assert ChangesByUndo(history, 1, 1).original("/app/b", 10) == 3
