"""The cleanups of threads, and signals that come at the worst moment."""

import signal
import subprocess
import sys

import pytest

PREAMBLE = """
import os, pathlib, signal, sys, threading
from zkui.files import atomic_write
from zkui.termination import on_termination
vars(os).pop("O_TMPFILE", None)
folder = pathlib.Path(sys.argv[1])

def start_writing():
    began = threading.Event()
    def write():
        with atomic_write(folder / "out"):
            began.set()
            threading.Event().wait()
    threading.Thread(target=write, daemon=True).start()
    began.wait()
    assert list(folder.iterdir())
"""
CASES = {
    "a thread at a normal exit": ("start_writing()", 0),
    "a thread at a signal": (
        "with on_termination(int, int): start_writing(); signal.raise_signal(signal.SIGHUP)",
        -signal.SIGHUP,
    ),
    "a signal during the creation": (
        "def create(): (folder / 'a').touch(); signal.raise_signal(signal.SIGTERM)\n"
        "with on_termination(create, lambda _: (folder / 'a').unlink()): pass",
        -signal.SIGTERM,
    ),
    "a second signal, in a cleanup that fails": (
        "def fail(_): signal.raise_signal(signal.SIGHUP); raise OSError\n"
        "with atomic_write(folder / 'out'), on_termination(int, fail):\n"
        "    signal.raise_signal(signal.SIGTERM)",
        -signal.SIGTERM,
    ),
}


@pytest.mark.parametrize(("code", "status"), CASES.values(), ids=CASES)
def test_no_file_is_left(tmp_path, code, status):
    ended = subprocess.run([sys.executable, "-c", PREAMBLE + code, tmp_path], capture_output=True)
    assert (ended.returncode, ended.stderr) == (status, b"")
    assert not list(tmp_path.iterdir())
