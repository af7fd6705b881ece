"""On a full disk every file stays as it was, and no write goes without its undo record."""

import os
import sys
from subprocess import STDOUT

import pytest

from tests.support.confinement import run_confined
from tests.support.transfers import export_text, fail, save_profiles, succeed, tree_of

SAVE_LINE = """
from zkui.connections.profile import Profile
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.prompt.history import PrivateHistory
PrivateHistory(Shell(Profile("unused", ()), StandardStreams())).append_string("rmr /app/old")
"""
GUARDED = """
import sys
from zkui.live.bookmarks import toggle_bookmark
from zkui.terminal.boundary import run_guarded
sys.exit(run_guarded(lambda: {}))
"""


def python(code, file_size=None):
    return run_confined(code, program=(sys.executable, "-c"), file_size=file_size)


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def refusal(*args, file_size, **streams):
    done = run_confined(*args, file_size=file_size, **streams)
    assert done.returncode == 1, done.stderr
    return done.stderr


@pytest.fixture
def here(server, root):
    return f"{server.address}:{root}"


@pytest.mark.parametrize("name", ["backup.yaml", "backup.yaml.gz"])
def test_an_export_over_an_older_one(tmp_path, other, root, here, name):
    other.set(root, os.urandom(200_000))
    (tmp_path / name).write_text("yesterday's")
    said = refusal("export", here, "-o", tmp_path / name, file_size=50_000)
    assert f"Cannot write {tmp_path / name}: File too large" in said
    assert files_in(tmp_path) == {tmp_path / name: b"yesterday's"}


def test_an_export_to_stdout_is_not_marked_complete(tmp_path, other, root, here):
    other.set(root, b"x" * 200_000)
    with (tmp_path / "backup.yaml").open("wb") as file:
        assert "Cannot write the output" in refusal("export", here, file_size=50_000, stdout=file)
    assert "cut short" in fail("import", tmp_path / "backup.yaml", here)


def test_profiles(tmp_path, config_file, server):
    save_profiles(config_file, server, one="undo: true", two="undo: true")
    before = files_in(tmp_path)
    for edit in ("add", "three", server.address), ("remove", "one"):
        assert "Cannot write" in refusal("profile", *edit, file_size=20)
    assert files_in(tmp_path) == before


def test_bookmarks(tmp_path):
    python(GUARDED.format("toggle_bookmark('p', '/a')"))
    before = files_in(tmp_path)
    assert "Cannot write" in python(GUARDED.format("toggle_bookmark('p', '/b')"), 20).stderr
    assert files_in(tmp_path) == before != {}


def test_the_history_gets_a_whole_line_or_none(tmp_path):
    (file := tmp_path / "xdg/state/zkui/history").parent.mkdir(parents=True)
    file.write_text("ls /")
    assert python(SAVE_LINE, file_size=len("ls /\nrmr /app")).returncode == 0
    assert file.read_text() == "ls /"
    python(SAVE_LINE)
    assert file.read_text() == "ls /\nrmr /app/old\n"


def test_a_crash_report(tmp_path):
    done = run_confined(
        GUARDED.format("1 / 0"), program=(sys.executable, "-c"), file_size=20, stderr=STDOUT
    )
    assert done.returncode == 1
    assert "A report could not be saved" in done.stdout
    assert files_in(tmp_path) == {}


def test_the_editors_file(tmp_path, monkeypatch, server, other, root):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("VISUAL", "true")
    other.set(root, b"x" * 1000)
    said = refusal("shell", server.address, "edit", root, file_size=100)
    assert "Cannot write a file to edit" in said
    assert other.get(root)[0] == b"x" * 1000
    assert not list((tmp_path / "tmp").iterdir())


@pytest.mark.parametrize("room", [0, 5000, 40_000, 1_500_000])
def test_the_journal_before_and_during_an_import(tmp_path, server, other, root, here, room):
    nodes = (f"/n{n}: x{os.urandom(100_000).hex()}" for n in range(25))
    (file := tmp_path / "a.yaml").write_text(export_text(root, *nodes))
    assert "undo journal" in refusal("import", file, here, "--yes", file_size=room)
    assert bool(other.get_children(root)) == (room > 1_000_000)
    if other.get_children(root):
        succeed("undo", server.address, "--yes")
    assert tree_of(other, root) == {"": b""}
    succeed("shell", server.address, "create", f"{root}/a")
