"""A journal that cannot be used stops a write before it starts, and says how to go on."""

import contextlib
import json
import sqlite3
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.mutations import AWKWARD, mutated, mutated_json
from tests.support.subtrees import transfer
from tests.support.transfers import fail, succeed
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.shell.commands import undoing
from zkui.writes import preview
from zkui.writes.plan import Plan
from zkui.writes.undo.history import History
from zkui.writes.undo.journal import open_journal
from zkui.writes.undo.planning import plan_undo

COLUMNS = {
    "entry": ["time", "description", "state", "reverts", "fingerprint"],
    "place": ["hosts"],
    "run": ["time", "entries", "undone", "created"],
    "batch": ["zxid", "counts", "changes"],
}


@pytest.mark.parametrize("fault", ["garbage", "a folder", "under a file"])
def test_no_write_goes_unrecorded(tmp_path, server, other, root, fault):
    file = tmp_path / "xdg/state/zkui/undo/journal.sqlite"
    file.parent.parent.mkdir(parents=True)
    if fault == "under a file":  # Unlike permissions, this stops root too.
        file.parent.write_text("")
    elif fault == "a folder":
        file.mkdir(parents=True)
    else:
        file.parent.mkdir()
        file.write_text("not a database" * 100)
    said = fail("shell", server.address, "set", root, "new")
    assert str(file) in said
    assert "--no-undo" in said
    assert ("Move it away" in said) == (fault == "garbage")
    assert other.get(root)[0] == b""
    succeed("shell", server.address, "set", "--no-undo", root, "new")


@pytest.fixture
def db(client, root):
    transfer(client, root, {"/": b"old", "/gone": b"x"})
    transfer(client, root, {"/": b"new", "/come": b"y"}, prune=True)
    with contextlib.closing(sqlite3.connect(open_journal().path, isolation_level=None)) as db:
        yield db


def damage_to(value):
    """SQLite has no checksums, so a bad sector shows as a wrong value."""
    wrong = st.sampled_from([b"\xff", 1e300, -1, *AWKWARD])
    if isinstance(value, bytes):
        return wrong | mutated(value, zlib.compress(b"[[], [[]]]\n"))
    if isinstance(value, str) and value.startswith(("[", "{")):
        return wrong | mutated(value) | mutated_json(json.loads(value)).map(json.dumps)
    return wrong


@given(st.sampled_from([(t, c) for t in COLUMNS for c in COLUMNS[t]]), st.data())
def test_a_damaged_entry_gives_a_plan_or_a_clear_error(client, db, place, data):
    table, column = place
    row, value = db.execute(f"SELECT max(id), {column} FROM {table}").fetchone()
    update = f"UPDATE {table} SET {column} = ? WHERE id = {row}"
    db.execute(update, [data.draw(damage_to(value))])
    try:
        with contextlib.suppress(ZkuiError):
            assert all(map(undoing.as_line, History(client.profile).runs()))
            assert all(list(preview.lines(c, Plan(""))) for c in plan_undo(client, Job()).changes)
    finally:
        db.execute(update, [value])
