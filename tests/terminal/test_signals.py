"""SIGTERM, SIGHUP and SIGQUIT leave no child, no changed terminal, and no file but edits."""

import contextlib
import os
import re
import shlex
import signal
import sys
import termios
import threading

import psutil
import pytest
import yaml

from tests.support.commands import ZKUI
from tests.support.prompt import Prompt
from tests.support.relay import Relay
from tests.support.terminal import Terminal
from tests.support.transfers import succeed
from tests.support.waiting import eventually
from zkui.termination import SIGNALS

each_signal = pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)

# As on macOS and NFS, where a temporary file has a name from the start.
WITH_NAMED_FILES = (
    sys.executable,
    "-c",
    "import os; vars(os).pop('O_TMPFILE', 0); from zkui.__main__ import main; main()",
)
# It turns echo off, never turns it on again, and saves a backup as it is ended.
CHILD = """
import os, pathlib, signal, sys, time, tty
def end(*_):
    for name in sys.argv[1:]:
        pathlib.Path(name + ".save").write_text(os.environ.get("UNSAVED", "the secret"))
    os._exit(1)
signal.signal(signal.SIGTERM, signal.SIG_IGN if "STUBBORN" in os.environ else end)
signal.signal(signal.SIGHUP, signal.SIG_IGN)
tty.setcbreak(os.open("/dev/tty", os.O_RDWR))
print(f"child {os.getpid()} runs", flush=True)
while True:
    time.sleep(0.05)
"""
_ON_BY_DEFAULT = {b"7", b"25"}  # Line wrap and the cursor.


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where every temporary file goes. The editor and the pager are `CHILD`."""
    (folder := tmp_path / "folder").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", CHILD]))
    return folder


@contextlib.contextmanager
def holding(server, is_held, *, at_reply=False):
    """Gives a relay that holds some requests or their replies, and an event for the first."""
    reached, over = threading.Event(), threading.Event()

    def hold():
        reached.set()
        over.wait()

    def tap(request):
        if is_held(request):
            return hold if at_reply else hold()
        return None

    with Relay(server.endpoint, tap=tap) as relay:
        try:
            yield relay, reached
        finally:
            over.set()


@pytest.fixture
def exporting(server, other, root, folder, config_file):
    """Starts an export, which stands still once it has a file open."""
    other.create(f"{root}/a/b/c", b"secret", makepath=True)
    started = []

    def is_writing(_):
        eventually(lambda: started)
        descriptors = f"/proc/{started[0].child.pid}/fd"
        return any(str(folder) in os.path.realpath(entry) for entry in os.scandir(descriptors))

    with holding(server, is_writing) as (relay, reached):
        profile = {"hosts": [relay.address], "timeout": 100, "session_timeout": 120}
        config_file.write_text(yaml.safe_dump({"profiles": {"held": profile}}))

        def start(program):
            file = str(folder / "out.yaml")
            started.append(Terminal("export", f"held:{root}", "-o", file, program=program))
            started[0].until(reached.is_set)
            return started[0]

        yield start


def end(terminal, number):
    """Sends the signal, and checks the exit status and the state of the terminal."""
    terminal.child.kill(number)
    terminal.until(terminal.child.eof)
    wanted = termios.ECHO | termios.ICANON | termios.ISIG
    assert termios.tcgetattr(terminal.child.child_fd)[3] & wanted == wanted
    modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", terminal.output))
    assert {mode for mode, state in modes.items() if state == b"h"} <= _ON_BY_DEFAULT
    assert all(modes.get(mode, b"h") == b"h" for mode in _ON_BY_DEFAULT)
    assert b"Traceback" not in terminal.output
    terminal.child.wait()
    # SIGQUIT is not raised again, since it would dump core.
    expected = (131, None) if number == signal.SIGQUIT else (None, number)
    assert (terminal.child.exitstatus, terminal.child.signalstatus) == expected
    terminal.child.close()


def child_of(terminal):
    terminal.until(lambda: re.search(rb"child \d+ runs", terminal.output))
    return psutil.Process(int(re.search(rb"child (\d+)", terminal.output)[1]))


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def browser(server, other, root):
    other.set(root, b"the secret")
    terminal = Terminal("connect", f"{server.address}:{root}")
    terminal.sees("the secret")
    assert b"\x1b[?1049h" in terminal.output
    return terminal


def editor_in_browser(server, other, root):
    terminal = browser(server, other, root)
    terminal.type("e")
    terminal.sees("$EDITOR")
    terminal.type("\x0f")
    return terminal


def editor_in_shell(server, other, root):
    other.set(root, b"the secret")
    return Terminal("shell", server.address, "edit", root)


@each_signal
def test_an_export_leaves_no_file_and_no_line_of_progress(exporting, folder, number):
    terminal = exporting(WITH_NAMED_FILES)
    assert list(folder.iterdir())
    terminal.until(lambda: terminal.line)
    end(terminal, number)
    assert not list(folder.iterdir())
    assert not terminal.text.strip()


def test_an_export_has_no_name_until_it_is_whole(exporting, folder):
    terminal = exporting(ZKUI)
    assert not list(folder.iterdir())
    end(terminal, signal.SIGTERM)


@each_signal
def test_the_browser_gives_the_terminal_back(server, other, root, number):
    terminal = browser(server, other, root)
    end(terminal, number)
    assert b"\x1b[<u" in terminal.output


@each_signal
def test_the_prompt_gives_the_terminal_back(server, number):
    prompt = Prompt(server.address).ready()
    end(prompt, number)
    assert "Ctrl+D quits" not in prompt.text


def test_a_password_prompt_turns_echo_back_on(server, config_file):
    profile = {"hosts": [server.address], "digest": {"user": "ops"}}
    config_file.write_text(yaml.safe_dump({"profiles": {"asks": profile}}))
    terminal = Terminal("shell", "asks", "ls", "/")
    terminal.until(lambda: terminal.line.endswith(":"))
    assert not terminal.child.getecho()
    end(terminal, signal.SIGTERM)


def test_the_pager_ends_too(server, other, root, folder):
    other.set(root, b"line\n" * 100)
    prompt = Prompt(server.address, PAGER=os.environ["VISUAL"]).ready()
    prompt.type(f"get {root}\r")
    pager = child_of(prompt)
    end(prompt, signal.SIGTERM)
    assert has_ended(pager)


@pytest.mark.parametrize("start", [editor_in_shell, editor_in_browser])
@pytest.mark.parametrize("terminal_is_gone", [False, True])
def test_an_edit_leaves_no_editor_and_no_file(server, other, root, folder, start, terminal_is_gone):
    terminal = start(server, other, root)
    editor = child_of(terminal)
    assert [file.read_bytes() for file in folder.glob("*/*")] == [b"the secret"]
    if terminal_is_gone:
        terminal.child.ptyproc.fileobj.close()
        eventually(lambda: not terminal.child.isalive())
        assert terminal.child.signalstatus == signal.SIGHUP
    else:
        end(terminal, signal.SIGTERM)
    assert has_ended(editor)
    assert not list(folder.iterdir())
    assert other.get(root)[0] == b"the secret"


@pytest.mark.parametrize("start", [editor_in_shell, editor_in_browser])
@pytest.mark.parametrize("is_saved", [False, True])
def test_edited_text_is_kept(server, other, root, folder, monkeypatch, start, is_saved):
    if not is_saved:
        monkeypatch.setenv("UNSAVED", "mine")
    terminal = start(server, other, root)
    child_of(terminal)
    (draft,) = folder.glob("*/*")
    if is_saved:
        draft.write_text("mine")
    end(terminal, signal.SIGHUP)
    kept = draft if is_saved else draft.with_name(f"{draft.name}.save")
    assert kept.read_text() == "mine"
    assert terminal.output.endswith(f"Your text is kept in {kept}\r\n".encode())
    assert other.get(root)[0] == b"the secret"


def test_text_typed_in_the_browser_is_kept(server, other, root, folder):
    terminal = browser(server, other, root)
    terminal.type("e")
    terminal.sees("$EDITOR")
    terminal.type("X")
    terminal.sees("unsaved")
    end(terminal, signal.SIGHUP)
    (kept,) = folder.glob("*/*")
    assert (kept.read_bytes(), kept.stat().st_mode & 0o777) == (b"Xthe secret", 0o600)
    assert terminal.output.endswith(f"Your text is kept in {kept}\r\n".encode())


def test_an_editor_that_will_not_end_is_killed(server, other, root, folder, monkeypatch):
    monkeypatch.setenv("STUBBORN", "1")
    terminal = editor_in_shell(server, other, root)
    editor = child_of(terminal)
    end(terminal, signal.SIGTERM)
    eventually(lambda: has_ended(editor))
    assert not list(folder.iterdir())


def test_text_that_was_said_to_be_kept_stays(server, root, folder):
    prompt = Prompt(server.address, VISUAL="sh -c 'echo mine >$0; exit 1'").ready()
    prompt.run(f"edit {root}")
    end(prompt, signal.SIGTERM)
    assert [file.read_bytes() for file in folder.glob("*/*")] == [b"mine\n"]


def test_a_signal_that_was_ignored_at_the_start_stays_ignored(server, root):
    ignoring = ("/bin/sh", "-c", "trap '' TERM HUP QUIT; exec \"$@\"", "sh", *ZKUI)
    prompt = Prompt(server.address, program=ignoring).ready()
    for number in SIGNALS:
        prompt.child.kill(number)
    prompt.run(f"get {root}")
    prompt.type("quit\r")
    assert prompt.status() == 0


def test_a_write_in_flight_can_be_undone(server, other, root):
    other.set(root, b"old")
    with holding(server, lambda it: b"\x03new" in it.packet, at_reply=True) as (relay, reached):
        terminal = Terminal("shell", relay.address, "set", root, "new")
        terminal.until(reached.is_set)
        end(terminal, signal.SIGTERM)
        assert other.get(root)[0] == b"new"
        succeed("undo", relay.address, "--yes")
    assert other.get(root)[0] == b"old"
