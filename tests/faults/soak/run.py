"""Runs the soak, samples what the browser holds, and judges whether that is flat."""

import contextlib
import re
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.faults import on_screen
from tests.faults.soak.browser import ESCAPE, BrowserProcess
from tests.faults.soak.churn import GROUPS, Churn
from tests.faults.soak.user import SESSION_SECONDS, User
from tests.support.relay import Relay
from tests.support.waiting import PATIENCE
from tests.support.witness import witness
from zkui.connections.four_letter import four_letter

INTERVALS = 15
_SECONDS_BETWEEN_ACTIONS = 0.7
_CHROOT = "/soak"


class Sample(NamedTuple):
    rss_mb: float
    threads: float
    open_files: float
    server_watches: float


ALLOWANCE = Sample(rss_mb=5, threads=1, open_files=1, server_watches=15)
"""How much the last third may exceed the middle one. Watches vary with what the user has open."""


class Outcome(NamedTuple):
    intervals: list[Sample]
    growth: list[str]
    differences: list[str]


def soak(server, seconds, seed):
    """The server must be this run's alone, since all its watches are counted."""
    with contextlib.ExitStack() as stack:
        kazoo = stack.enter_context(witness(server))
        relay = stack.enter_context(Relay(server.endpoint))
        kazoo.create(_CHROOT, b"top")
        churn = Churn(kazoo, _CHROOT, seed)
        terminal = stack.enter_context(_browser(relay, stack))
        terminal.expect("▾ busy")
        terminal.press("W")
        terminal.expect("◉◉")
        churn.start()
        stack.callback(churn.stop)
        user = User(terminal, relay, churn, seed)
        user.try_everything()
        intervals = _run_for(seconds, user, terminal, server, churn)
        churn.stop()
        return Outcome(intervals, growth(intervals), _differences(terminal, server, kazoo))


def growth(intervals):
    """The first third is the warm-up, in which the event log and Textual's caches fill."""
    third = len(intervals) // 3
    before, after = _median(intervals[third:-third]), _median(intervals[-third:])
    return [
        f"{name} grew from {was:.1f} to {now:.1f}"
        for name, was, now, allowed in zip(Sample._fields, before, after, ALLOWANCE, strict=True)
        if now > was + allowed
    ]


def _browser(relay, stack):
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (home / "profiles.yaml").write_text(
        f"profiles:\n  soak:\n    hosts: {relay.address}\n    chroot: {_CHROOT}\n"
        f"    session_timeout: {SESSION_SECONDS}\n"
    )
    folders = {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    variables = {**folders, "ZKUI_CONFIG": str(home / "profiles.yaml")}
    return BrowserProcess("connect", f"soak:{GROUPS[0]}", **variables)


def _run_for(seconds, user, terminal, server, churn):
    print("minute  RSS MB  threads  open files  server watches  browser CPU actions    writes")
    process, began, intervals, actions = terminal.process, time.monotonic(), [], 0
    process.cpu_percent()
    for number in range(1, INTERVALS + 1):
        samples = []
        while not samples or time.monotonic() < began + seconds * number / INTERVALS:
            user.do_something()
            time.sleep(_SECONDS_BETWEEN_ACTIONS)
            rss = process.memory_info().rss / 2**20
            samples.append(Sample(rss, process.num_threads(), process.num_fds(), _watches(server)))
        intervals.append(median := _median(samples))
        actions += len(samples)
        print(
            f"{(time.monotonic() - began) / 60:6.1f}  {median.rss_mb:6.1f}  {median.threads:7.0f}  "
            f"{median.open_files:10.0f}  {median.server_watches:14.0f}  "
            f"{process.cpu_percent():10.0f}%  {actions:6,}  {churn.writes:8,}",
            flush=True,
        )
    return intervals


def _median(samples):
    return Sample(*map(statistics.median, zip(*samples, strict=True)))


def _watches(server):
    mntr = four_letter(server.endpoint, "mntr", timeout=PATIENCE, via=None)
    return int(re.search(r"zk_watch_count\s+(\d+)", mntr)[1])


def _agree_on_watches(header, server):
    """Before 3.9 a server counts each recursive watch twice. They have a session of their own."""
    sessions = four_letter(server.endpoint, "wchc", timeout=PATIENCE, via=None).split("0x")
    held = _watches(server)
    return any(f" {held - session.count(_CHROOT)} watch" in header for session in sessions)


def _differences(terminal, server, kazoo):
    """Nothing is opened or refreshed for this, which would hide what had gone stale."""
    terminal.press(ESCAPE)
    terminal.redraw(120, 110)
    deadline = time.monotonic() + PATIENCE
    while True:
        time.sleep(1)
        terminal.catch_up()
        lines = terminal.lines
        wrong = on_screen.differences(lines, kazoo, _CHROOT)
        if not wrong and not _agree_on_watches(lines[0], server):
            wrong.append(f"the server holds {_watches(server)} watches")
        if not wrong:
            return []
        if time.monotonic() > deadline:
            return [*wrong, *(line for line in lines if line.strip("│ "))]
