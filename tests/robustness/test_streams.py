"""A standard stream that is closed, has lost its reader or is full."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.commands import ZKUI, run_zkui
from tests.support.confinement import run_confined
from tests.support.transfers import export_text, succeed, tree_of
from tests.support.waiting import PATIENCE

PRINTING = [
    "--help",
    "completion bash",
    "profile test {host}",
    "status {host}",
    "export {host}:{root}",
    "diff {host}:{root} {file}",
    "import {file} {host}:{root} --dry-run",
    "shell {host} get {root}",
    "shell {host} tree {root}",
    "shell {host} export {root}",
]


@contextlib.contextmanager
def spoilt(how):
    if how == "full":
        if not Path("/dev/full").exists():
            pytest.skip("needs /dev/full")
        writer = os.open("/dev/full", os.O_WRONLY)
    else:
        reader, writer = os.pipe()
        os.close(reader)
    with os.fdopen(writer, "wb") as stream:
        yield stream


def without(stream, *args):
    command = ["sh", "-c", f'exec "$@" {stream}>&-', "sh", *ZKUI, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, start_new_session=True)


@pytest.fixture
def file(tmp_path, root):
    (tmp_path / "a.yaml").write_text(export_text(root, "/a: one", "/b: two"))
    return tmp_path / "a.yaml"


@pytest.mark.parametrize(
    ("line", "how"),
    [*((line, "unread") for line in PRINTING), *((line, "full") for line in PRINTING[1::2])],
)
def test_data_that_cannot_be_written_is_a_failure(server, other, root, file, line, how):
    other.set(root, b"a line\n" * 20_000)
    with spoilt(how) as stdout:
        done = run_confined(*line.format(host=server.address, **locals()).split(), stdout=stdout)
    assert "Exported" not in done.stderr
    if how == "unread":
        assert done.returncode == 141
        assert "zkui:" not in done.stderr
    else:
        assert done.returncode == (2 if line.startswith(("diff", "status")) else 1)
        assert done.stderr.endswith("zkui: Cannot write the output: No space left on device.\n")


@pytest.mark.parametrize(
    "watch", ["watch {}", pytest.param("addWatch {}", marks=pytest.mark.since("3.6"))]
)
def test_a_watch_ends_when_its_reader_has_gone(server, other, root, watch):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        spoilt("unread") as stdout,
        subprocess.Popen([*ZKUI, "shell", server.address], stdout=stdout, **pipes) as process,
    ):
        try:
            print(watch.format(root), f"set {root} x", sep="\n", file=process.stdin, flush=True)
            for _ in range(int(PATIENCE * 10)):
                other.set(root, b"news")
                with contextlib.suppress(subprocess.TimeoutExpired):
                    said = process.communicate(timeout=0.1)[1]
                    break
        finally:
            process.kill()
    assert process.returncode == 141
    assert "Traceback" not in said and "bug" not in said


@pytest.mark.parametrize("how", ["unread", "full"])
def test_lost_notices_change_neither_the_work_nor_the_status(server, other, root, file, how):
    with spoilt(how) as stderr:
        for status, *arguments in (
            (0, "import", file, f"{server.address}:{root}", "--yes"),
            (0, "shell", server.address, "-c", f"create {root}/c", "-c", f"set {root}/c three"),
            (1, "shell", server.address, "get", f"{root}/missing"),
            (2, "no-such-command"),
        ):
            assert run_confined(*arguments, stderr=stderr).returncode == status
    assert tree_of(other, root) == {"": b"", "/a": b"one", "/b": b"two", "/c": b"three"}


def test_streams_that_are_closed(server, root):
    here = f"{server.address}:{root}"
    assert without(2, "export", here).stdout == succeed("export", here).stdout
    assert without(1, "export", here).returncode == 141
    assert without(1, "shell", server.address, "create", f"{root}/a").returncode == 0
    assert without(0, "shell", server.address).returncode == 0
    assert "the file is empty" in without(0, "import", "-", here).stderr


def test_a_locale_that_is_not_utf8(server, other, root, file):
    other.create(f"{root}/a", "你好".encode())
    done = run_zkui("diff", f"{server.address}:{root}", file, env={"PYTHONIOENCODING": "latin-1"})
    assert (done.returncode, done.stderr) == (1, "")
    assert r"- \u4f60\u597d" in done.stdout
