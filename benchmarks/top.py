"""Measures what `zkui top` costs a server that is as busy as its clients can make it.

The cost is the drop in requests a second between alternating periods with and without it.
"""

import argparse
import contextlib
import itertools
import multiprocessing
import signal
import statistics
import subprocess
import time

import psutil

from benchmarks import tables
from tests.support.commands import ZKUI
from tests.support.servers import Server
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.znodes.acl import OPEN

LOADS = {"Writes": (0, 2), "Reads and writes": (1, 1), "Reads": (2, 0)}
"""The number of clients that read, and that write."""
_NODES = [f"/load/group-{group}/node-{node}" for group in range(10) for node in range(20)]
_VALUE = b"x" * 110
_WARM_UP_SECONDS = 15


def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--rounds", type=int, default=10, help="periods with top, each between two without")
    add("--seconds", type=float, default=4, help="of each period")
    add("--idle", type=int, default=100, help="sessions that send only heartbeats")
    add("--only", choices=LOADS, help="one of the loads")
    options = parser.parse_args()
    if options.rounds < 2:
        parser.error("--rounds must be at least 2")
    return options


def generate(profile, writes, done):
    """Keep two batches in flight, so that the server never waits for this client."""
    batch = [requests.set_data(p, _VALUE, -1) if writes else requests.get(p) for p in _NODES]
    with Client(profile) as client:
        pending = client.send(batch)
        while True:
            earlier, pending = pending, client.send(batch)
            done.value += len(earlier())


@contextlib.contextmanager
def load(profile, readers, writers):
    """Gives a function that counts the requests answered so far."""
    context = multiprocessing.get_context("spawn")
    counts = [context.RawValue("q") for _ in range(readers + writers)]
    clients = [
        context.Process(target=generate, args=(profile, number < writers, done), daemon=True)
        for number, done in enumerate(counts)
    ]
    for client in clients:
        client.start()
    try:
        yield lambda: sum(done.value for done in counts)
        assert all(client.is_alive() for client in clients), "a client failed"
    finally:
        for client in clients:
            client.kill()
            client.join()


@contextlib.contextmanager
def running_top(server):
    """Once it has started, so that only the measuring counts."""
    command = [*ZKUI, "top", server.address, "--seconds", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as top:
        try:
            assert top.stderr.readline().startswith(b"Measuring")
            yield psutil.Process(top.pid)
        finally:
            top.send_signal(signal.SIGINT)
            assert b"reads/s" in top.communicate()[0], "top measured nothing"


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def period(answered, java, seconds):
    """The requests a second, and the server's CPU time for each."""
    began, count, cpu = time.monotonic(), answered(), cpu_seconds(java)
    time.sleep(seconds)
    count = answered() - count
    return count / (time.monotonic() - began), (cpu_seconds(java) - cpu) / count


def percent(shares):
    """The mean, and twice its standard error."""
    error = 2 * statistics.stdev(shares) / len(shares) ** 0.5
    return f"{statistics.mean(shares) * 100:.1f}% ± {error * 100:.1f}"


def measure(server, answered, options):
    java = psutil.Process(server.pid)
    with running_top(server):
        time.sleep(_WARM_UP_SECONDS)
    without, with_top, own = [period(answered, java, options.seconds)], [], []
    for _ in range(options.rounds):
        with running_top(server) as top:
            cpu = cpu_seconds(top)
            with_top.append(period(answered, java, options.seconds))
            own.append((cpu_seconds(top) - cpu) / options.seconds)
        without.append(period(answered, java, options.seconds))
    rates, costs = [], []
    for (rate, cost), (before, after) in zip(with_top, itertools.pairwise(without), strict=True):
        rates.append(1 - 2 * rate / (before[0] + after[0]))
        costs.append(2 * cost / (before[1] + after[1]) - 1)
    usual = statistics.median(rate for rate, _ in without)
    return f"{usual:,.0f}", percent(rates), percent(costs), percent(own)


def cost_at_rest(server, seconds):
    """The share of a core that the readings alone take from the server."""
    java, used = psutil.Process(server.pid), []
    for running in contextlib.nullcontext(), running_top(server):
        with running:
            cpu = cpu_seconds(java)
            time.sleep(seconds)
            used.append(cpu_seconds(java) - cpu)
    return (used[1] - used[0]) / seconds


def main():
    options = parse()
    with Server(heap_mb=1024, full_speed=True) as server, contextlib.ExitStack() as sessions:
        profile = Profile("benchmark", (server.endpoint,), timeout=120, session_timeout=30)
        client = sessions.enter_context(Client(profile))
        for path in "/load", *dict.fromkeys(p.rpartition("/")[0] for p in _NODES), *_NODES:
            client.call(requests.create(path, _VALUE, OPEN))
        for _ in range(options.idle):
            sessions.enter_context(Client(profile))
        tables.print_heading(
            f"`zkui top` beside {options.idle:,} idle sessions",
            *("Load", "Requests a second", "Throughput lost"),
            *("More server CPU a request", "zkui's share of a core"),
        )
        for name in [options.only] if options.only else LOADS:
            with load(profile, *LOADS[name]) as answered:
                print(f"| {name} | {' | '.join(measure(server, answered, options))} |", flush=True)
        share = cost_at_rest(server, 5 * options.seconds)
        print(f"\nWith no load, the server spends {share:.1%} of a core on answering top.")


if __name__ == "__main__":
    main()
