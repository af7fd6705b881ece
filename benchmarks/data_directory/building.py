"""Has a real server write the directory, and notes the right answers in `facts.json`."""

import contextlib
import itertools
import json
import os
import shutil
import time

from benchmarks.data_directory.workload import WATCHED, Workload, changes, fingerprint
from tests.support.servers import Server
from tests.support.waiting import eventually
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError
from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Profile
from zkui.demo.server import START_TIMEOUT
from zkui.errors import ZkuiError

SIZE = 1_000_000
ROUNDS = 100
"""The work pauses after each, and its zxid is noted."""
DIFFS = ((60, 61), (50, 75), (0, ROUNDS))
PLAIN, FACTS = "plain", "facts.json"
_SESSIONS = 20
_BATCH = 100
_SNAPSHOTS = 4


def build(folder, scale):
    size = max(round(SIZE * scale), ROUNDS * _BATCH)
    workload = Workload(size)
    # A server rolls its log after half of snapCount, and a random part of the other half.
    settings = {"snapCount": size // _SNAPSHOTS * 4 // 3, "preAllocSize": 65536}
    with Server(settings, heap_mb=round(1024 + 1024 * scale), full_speed=True) as server:
        with _client(server) as client:
            creates = workload.plant()
            while batch := list(itertools.islice(creates, 1000)):
                client.call(requests.multi(batch))
        # A start writes a snapshot. What is older goes, as in a purge.
        server.stop()
        server.launch()
        eventually(lambda: _is_serving(server), timeout=START_TIMEOUT * max(scale, 1))
        data = server.folder / "data" / "version-2"
        for file in [*data.glob("log.*"), *numbered(data, "snapshot")[:-1]]:
            file.unlink()
        facts = _work(server, workload, size // ROUNDS // _BATCH)
        while _is_saving(data):
            time.sleep(0.1)
        server.stop()
        (folder / PLAIN).mkdir(parents=True)
        shutil.move(data, folder / PLAIN)
    (folder / FACTS).write_text(json.dumps(facts | {"scale": scale}))


def numbered(data, kind):
    """The snapshots or the logs, oldest first."""
    return sorted(data.glob(f"{kind}.*"), key=lambda file: int(file.name.split(".")[1], 16))


def _is_serving(server):
    """For a start that may take longer than `Server` itself waits."""
    with contextlib.suppress(ZkuiError):
        return "Mode: " in four_letter(server.endpoint, "srvr", timeout=2, via=None)
    return False


def _client(server):
    return Client(Profile("benchmark", (server.endpoint,), timeout=120, session_timeout=120))


def _work(server, workload, batches):
    rounds, states = [], {}
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(_client(server)) for _ in range(_SESSIONS)]
        sessions = itertools.cycle(range(_SESSIONS))
        for number in range(ROUNDS + 1):
            for session in itertools.islice(sessions, batches if number else 0):
                results = clients[session].send([workload.write(session) for _ in range(_BATCH)])()
                assert not any(isinstance(result, ServerError) for result in results), results
            stat = clients[0].call(workload.set(WATCHED))
            rounds.append({"zxid": stat.mzxid, "version": stat.version, "tops": workload.tops()})
            if any(number in pair for pair in DIFFS):
                states[number] = workload.state()
        # The sessions close after the last round, and take their locks with them.
    diffs = [changes(states[old], states[new]) for old, new in DIFFS]
    return {
        "nodes": workload.planted,
        "writes": ROUNDS * batches * _BATCH + ROUNDS + 1,
        "rounds": rounds,
        "diffs": [{"count": len(each), "fingerprint": fingerprint(each)} for each in diffs],
    }


def _is_saving(data):
    """Whether the newest snapshot lacks its last seal."""
    with numbered(data, "snapshot")[-1].open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 5, 0))
        return file.read() != b"\0\0\0\1/"
