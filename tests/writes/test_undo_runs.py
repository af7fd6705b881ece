"""A script is one run, and neither recording, listing nor undo reads the rest of the journal."""

import json
import time

import pytest

from tests.support.history import history
from tests.support.subtrees import applied, contents, undo
from tests.support.transfers import fail, succeed
from tests.support.trees import plant
from zkui.job import Job
from zkui.writes import edits
from zkui.writes.plan import Action, Change
from zkui.writes.undo.entries import EntryState, Fingerprint
from zkui.writes.undo.history import MOST_RUNS, History
from zkui.writes.undo.journal import open_journal
from zkui.writes.undo.planning import UndoRefused
from zkui.writes.undo.runs import one_run


def listed(server, *flags):
    return json.loads(succeed("undo", server.address, "--list", "--json", *flags).stdout)


def set_value(client, path, value):
    applied(client, edits.plan_set(client, path, value))


def test_a_script_is_one_line_and_one_undo(server, other, root):
    plant(other, root, {"/kept": b"old", **{f"/n{n}": b"%d" % n for n in range(1200)}})
    before = contents(other, root)
    lines = [f"set {root}/kept new", f"create {root}/made x", f"delete {root}/missing"]
    lines += [f"delete {root}/n{n}" for n in range(1200)]
    fail("shell", server.address, input="\n".join(lines))
    (run,) = listed(server)
    assert (run["entries"], run["state"]) == (1202, "done")
    assert run["counts"] == {"set_data": 1, "create": 1, "delete": 1200}
    assert len(listed(server, "--run", "--id", run["id"])) == 1202

    assert "`undo --run` reverts all" in succeed("undo", server.address, "--yes").stderr
    assert sorted(other.get_children(root)) == ["kept", "made", "n1199"]
    assert [row["state"] for row in listed(server)] == ["done", "part undone"]
    succeed("undo", server.address, "--run", "--yes")
    assert contents(other, root) == before
    assert [row["state"] for row in listed(server)] == ["done", "done", "undone"]


def test_since_in_the_shell_and_on_the_command_line(server, client, other, root):
    for value in b"1", b"2":
        set_value(client, root, value)
    assert "nothing to undo" in fail("undo", server.address, "--since", "2200-01-01", "--yes")
    assert "is not a time" in fail("undo", server.address, "--since", "soon")
    assert "neither" in fail("undo", server.address, "--since", "-1h", "--run")
    succeed("shell", server.address, "undo", "--since", "-1h", "--yes")
    assert other.get(root)[0] == b""


def test_since_leaves_what_is_older_and_passes_over_what_is_undone(client, other, root):
    path = other.create(f"{root}/a")
    for value in b"1", b"2":
        set_value(client, path, value)
    since = history(client)[0].time
    applied(client, edits.plan_delete_all(client, path, Job()))
    undo(client)
    set_value(client, path, b"3")
    undo(client, since=since)
    assert other.get(path)[0] == b"1"
    undo(client)
    assert other.get(path)[0] == b""


def test_a_write_by_someone_else_between_two_lines_is_not_lost(client, other, root):
    with one_run():
        set_value(client, root, b"1")
        other.set(root, b"theirs")
        set_value(client, root, b"2")
    with pytest.raises(UndoRefused, match="changed by someone else in between"):
        undo(client, run=True)
    undo(client)
    assert other.get(root)[0] == b"theirs"


def fill(profile, runs, lines, state):
    journal = open_journal()
    with journal.transaction():
        for _ in range(runs):
            entries = journal.begin(profile, ["set /x"] * lines, Fingerprint(0, ()))
            journal.add([(entry, [Change(Action.SET_DATA, "/x")]) for entry in entries], zxid=1)
            journal.mark(entries, state)


def test_no_work_grows_with_the_journal(client, other, root):
    def sqlite_steps():
        """How many instructions SQLite runs for a write, a listing and two undos."""
        steps = []
        with open_journal().transaction() as db:
            db.set_progress_handler(lambda: steps.append(None), 1)
        set_value(client, root, b"new")
        open_journal().prune()
        History(client.profile).runs()
        undo(client)
        undo(client)
        db.set_progress_handler(None, 1)
        assert other.get(root)[0] == b""
        return len(steps)

    def after_scripts_of(lines):
        fill(client.profile, 1, lines, EntryState.DONE)
        set_value(client, root, b"older")
        fill(client.profile, 1, lines, EntryState.UNDONE)
        return sqlite_steps()

    few = after_scripts_of(2)
    # A scan would take several instructions for each of the 10,000 entries.
    assert after_scripts_of(5_000) < few + 5_000


def test_the_list_is_bounded_unless_a_time_is_given(profile):
    fill(profile, MOST_RUNS + 5, 1, EntryState.DONE)
    assert len(History(profile).runs()) == MOST_RUNS
    assert len(History(profile).runs(since=time.time() - 86400)) == MOST_RUNS + 5
