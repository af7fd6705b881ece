"""The browser as a whole process on a pty: its flows, and scenes that no peer has."""

import contextlib
import itertools
import multiprocessing
import re
import statistics
import time

from benchmarks.screen_timing import PATIENCE, TimedTerminal
from benchmarks.stage import SCRATCH, TREE
from benchmarks.tables import Latency
from benchmarks.tools import BROWSER, Run
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.four_letter import four_letter
from zkui.live.listing import WIDE
from zkui.znodes import names, paths
from zkui.znodes.acl import OPEN

KEYS = 40
STARTS = 3
CHANGES_A_SECOND = 2000


def opened(stage, path, wanted="world"):
    """By default, once the ACL panel is filled."""
    terminal = TimedTerminal("connect", f"{stage.target}:{path}")
    with contextlib.ExitStack() as stack:
        stack.enter_context(terminal)
        terminal.seconds = terminal.shown_at(wanted) - terminal.started
        stack.pop_all()
    return terminal


def run(stage, keys):
    """The time from each timed key to its result, added up."""
    patience = PATIENCE + stage.count / 10_000 + stage.bytes / 1_000_000
    with opened(stage, stage.fill(keys.path)) as terminal:
        for step in keys.untimed:
            terminal.press(*map(stage.fill, step))
        terminal.settle()
        before = terminal.cpu_seconds()
        seconds = sum(terminal.press(*map(stage.fill, step), patience) for step in keys.timed)
        return Run(BROWSER, seconds, terminal.cpu_seconds() - before, terminal.peak_mb())


def _rows(stage):
    """Where to open, the rows that follow, and the keys there and back. A chain is climbed."""
    children = stage.client.children(TREE)
    if len(children) == 1:
        return [stage.last, *paths.ancestors(stage.last)][: min(KEYS, stage.count)], "kj"
    ordered = sorted(children) if len(children) > WIDE else names.sort_naturally(children)
    return [TREE, *(paths.join(TREE, name) for name in ordered[:KEYS])], "jk"


def _moving(terminal, rows, keys):
    """From the key to the node's path in the tree's title."""
    there, back = keys
    walk = [*((there, row) for row in rows[1:]), *((back, row) for row in rows[-2::-1])]
    steps = itertools.islice(itertools.cycle(walk), KEYS)
    return Latency([terminal.press(key, f"{row[-6:]} ─") for key, row in steps])


def opening(stage):
    starts, first = [], min(stage.client.children(TREE))
    for _ in range(STARTS):
        with opened(stage, TREE, first[:5]) as it:
            starts.append(it.seconds)
            it.settle()
            mntr, megabytes = four_letter(stage.server.endpoint, "mntr", via=None), it.peak_mb()
    watches = re.search(r"zk_watch_count\s+(\d+)", mntr)[1]
    yield (
        "start to the tree",
        f"{statistics.median(starts):.2f} s, {megabytes} MB, {watches} watches",
    )


def keys(stage):
    rows, moves = _rows(stage)
    with opened(stage, rows[0], paths.name(rows[1])[:5]) as terminal:
        terminal.settle()
        yield "key to paint", _moving(terminal, rows, moves)


def filtering(stage):
    last = stage.count - 2
    with opened(stage, TREE, " node-0") as terminal:
        seconds = terminal.press(f"/e-{last}\r", f"1 of {last + 1:,}")
        yield "filter", f"{seconds:.2f} s"


def changes(stage):
    stage.with_scratch(1)
    path = f"{SCRATCH}/n0"
    with opened(stage, path) as terminal:

        def shown(write, wanted):
            return terminal.time(lambda: stage.client.call(write), wanted)

        values = (f"changed {n}." for n in range(KEYS))
        times = [shown(requests.set_data(path, v.encode(), -1), f"│ {v}") for v in values]
        yield "a changed value to the screen", Latency(times)
        children = (f"m{n}x" for n in range(KEYS))
        times = [shown(requests.create(f"{SCRATCH}/{n}", b"", OPEN), n) for n in children]
        yield "a new child to the screen", Latency(times)


def paging(stage):
    with opened(stage, f"{TREE}/node-0", '"id": 1,') as terminal:
        terminal.type("\t")
        terminal.settle(2)
        times = []
        for _ in range(KEYS):
            last = int(re.findall(r'"id": (\d+)', terminal.text)[-1])
            times.append(terminal.press("\x1b[6~", f'"id": {last + 3},'))
            terminal.catch_up()
        yield "key to paint, paging in a value", Latency(times)


def keys_while_finding(stage):
    """A key counts only if the search outlasted it."""
    with opened(stage, TREE) as terminal:
        terminal.press("f", "Find under")
        times = []
        for search in range(KEYS):
            typed = f"abc{search}."
            terminal.press(f"\x15{typed}\x07", typed)
            terminal.settle(0.1)
            while "Searching" in terminal.text and len(typed) < 30:
                typed += "x"
                seconds = terminal.press("x", typed)
                times += [seconds] * ("Searching" in terminal.text)
            if len(times) >= KEYS:
                break
        yield "key to paint, during a search", Latency(times) if times[1:] else "ends too soon"


def _write_at_pace(profile, rows, done):
    """Sets, creates and deletes, in equal parts. The values stay as they are."""
    with Client(profile) as client:
        values = itertools.cycle([(row, client.get(row)[0]) for row in rows])
        began = time.monotonic()
        for tick in itertools.count():
            batch = []
            for n in range(tick * 7, tick * 7 + 7):
                batch += [
                    requests.set_data(*next(values), -1),
                    requests.create(f"{TREE}/z{n + 50}", b"", OPEN),
                    requests.delete(f"{TREE}/z{n}", -1),
                ]
            client.send(batch)()
            done.value += len(batch)
            time.sleep(max(began + done.value / CHANGES_A_SECOND - time.monotonic(), 0))


def churn(stage):
    (rows, moves), done = _rows(stage), multiprocessing.Value("q", 0)
    writer = multiprocessing.Process(target=_write_at_pace, args=(stage.client.profile, rows, done))
    with opened(stage, TREE, " node-0") as terminal:
        terminal.press("W", "◉◉")
        writer.start()
        try:
            time.sleep(3)
            began, before = time.monotonic(), done.value
            latency = _moving(terminal, rows, moves)
            rate = (done.value - before) / (time.monotonic() - began)
        finally:
            writer.terminate()
            writer.join()
            for name in stage.client.children(TREE):
                if name.startswith("z"):
                    stage.remove(f"{TREE}/{name}")
    yield f"key to paint, {rate:,.0f} changes a second", latency
