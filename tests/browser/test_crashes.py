"""Whatever ends the browser, other than the user's own word, unsaved work goes to a file."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.waiting import PATIENCE

PROGRAM = """
import asyncio, functools, os, signal, sys
from tests.support.browser import Driver
from zkui import app
from zkui.connections.locations import resolve_location
from zkui.screens import browser_base
from zkui.terminal.boundary import run_guarded

address, keys, shown, ending = sys.argv[1:]
browser_base._SECONDS_THAT_KEYS_WAIT = 60

def broken(error=ValueError):
    raise error

async def broken_work():
    broken()

async def drive(pilot):
    ui, zkui = Driver(pilot.app, pilot), pilot.app
    await ui.is_on("/")
    await ui.press(*keys.split())
    await ui.shows(shown)
    eval(ending)

app.ZkuiApp.run = functools.partialmethod(app.ZkuiApp.run, headless=True, auto_pilot=drive)
sys.exit(run_guarded(lambda: app.browse(resolve_location(address)[0])))
"""
EDITED = ("e X", "unsaved", b"Xhunter2")
IN_THE_DIALOG = "zkui.screen.call_later(broken)"


@pytest.fixture
def end(server, other, root, tmp_path):
    other.set(root, b"hunter2")

    def end(*arguments):
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM, server.address + root, *arguments],
            cwd=Path(__file__).parents[2],
            env={**os.environ, "TMPDIR": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=4 * PATIENCE,
            start_new_session=True,
        )
        return done, list(tmp_path.glob("zkui-edit-*/*"))

    return end


@pytest.mark.parametrize(
    ("keys", "shown", "text", "ending"),
    [
        (*EDITED, IN_THE_DIALOG),
        (*EDITED, "zkui.focused.call_later(broken)"),
        (*EDITED, "zkui.screen_stack[1].run_worker(broken_work)"),
        (*EDITED, "signal.raise_signal(signal.SIGINT)"),
        ("e X ctrl+p", "Search for", b"Xhunter2", IN_THE_DIALOG),
        ("n shift+tab x y z", "xyz", b"xyz", IN_THE_DIALOG),
        ("a d", "world", b"world:anyone:crwa", IN_THE_DIALOG),
    ],
)
def test_a_crash_keeps_unsaved_work(end, keys, shown, text, ending):
    done, (kept,) = end(keys, shown, ending)
    assert (kept.read_bytes(), kept.stat().st_mode & 0o777) == (text, 0o600)
    assert f"Your text is kept in {kept}\n" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("keys", "shown", "ending", "status"),
    [("e", "$EDITOR", IN_THE_DIALOG, 1), ("e X ctrl+q", "lose them", "ui.burst('y')", 0)],
)
def test_untouched_or_discarded_text_is_not_kept(end, keys, shown, ending, status):
    done, kept = end(keys, shown, ending)
    assert (done.returncode, kept) == (status, [])
