import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import ZKUI
from zkui.errors import ZkuiError
from zkui.terminal.boundary import run_guarded


def raising(error):
    def command():
        raise error

    return command


def test_an_error_is_one_printable_message(capsys):
    assert run_guarded(raising(ZkuiError("no \x1b[2J node"))) == 1
    assert capsys.readouterr() == ("", "zkui: no \\x1b[2J node\n")


def test_an_interrupt_is_quiet(capsys):
    assert run_guarded(raising(KeyboardInterrupt())) == 130
    assert capsys.readouterr() == ("", "")


def test_a_bug_leaves_a_report_with_no_values(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    password = "hunter2"
    assert run_guarded(lambda: int(password)) == 1
    (message,) = capsys.readouterr().err.splitlines()
    report = Path(message.partition("report is in ")[2]).read_text()
    assert "ValueError" in report
    assert "int(password)" in report
    assert password not in report + message


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        result = subprocess.run([*ZKUI, "--version"], stdout=pipe, stderr=subprocess.PIPE)
    assert result.returncode != 0
    assert result.stderr == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_is_named(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*ZKUI, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert result.stderr == b"zkui: Cannot write the output: No space left on device.\n"


def test_a_thread_that_is_inside_openssl_does_not_crash_the_exit():
    program = """
import ssl, threading
from zkui.__main__ import main

def connect():
    while True:
        ssl.create_default_context()

for _ in range(8):
    threading.Thread(target=connect, daemon=True).start()
main()
"""
    for _ in range(3):
        ended = subprocess.run([sys.executable, "-c", program, "shell", "-h"], capture_output=True)
        assert (ended.returncode, ended.stderr) == (0, b"")
