"""Random keys on every screen and dialog crash nothing.

The suite presses a few keys on each screen of a file, where nothing changes by itself, and waits
after each key for all that it starts. Races are what $ZKUI_MASH looks for, on every kind of source:
set it to a number of seeds, or to a range such as 20-40. Such a run cannot be repeated exactly, so
each crash that it finds gets a test of its own in test_fast_keys.py.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import Server
from tests.support.trees import plant
from tests.support.witness import witness

LONG_RUN = os.environ.get("ZKUI_MASH")
_first, _, _last = (LONG_RUN or "1").rpartition("-")
SEEDS = range(int(_first or 1), int(_last) + 1)
PLACES = ["live", "file", "folder", "past"] if LONG_RUN else ["file"]
NODES = {
    "/config/x": b'{"a": [1, 2]}',
    "/config/binary": b"\xff\0",
    "/config/[b]/deep": b"line\n" * 99,
}


@pytest.fixture(scope="module")
def own_server():
    """The keys may set quotas, which would stay on a shared server."""
    with Server() as server:
        yield server


@pytest.fixture
def place(request, own_server, tmp_path):
    if request.param == "live":
        with witness(own_server) as kazoo:
            root = kazoo.create("/mash", sequence=True)
            plant(kazoo, root, NODES)
        (tmp_path / "profiles.yaml").write_text(
            f"profiles:\n  mash:\n    hosts: {own_server.address}{root}\n"
        )
        return "mash"
    if request.param == "file":
        (tmp_path / "app.yaml").write_text("config:\n  x: 1\n  y:\n    z: [a, b]\n")
        return "./app.yaml"
    if request.param == "folder":
        for path, data in NODES.items():
            (file := tmp_path / "folder" / path[1:]).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        return "./folder"
    shutil.copytree(request.getfixturevalue("recording_of")("3.9").path, tmp_path / "past")
    return "./past"


@pytest.mark.parametrize("place", PLACES, indirect=True)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_keys_crash_nothing(own_server, place, seed, tmp_path):
    pace = ("40", "rushing") if LONG_RUN else ("3", "waiting")
    program = [sys.executable, "-B", "-m", "tests.support.mashing"]
    folders = {"PYTHONPATH": Path(__file__).parents[2], "TMPDIR": tmp_path, "HOME": tmp_path}
    with (tmp_path / "mashed.txt").open("w") as log:
        done = subprocess.run(
            [*program, own_server.address, place, str(seed), *pace],
            cwd=tmp_path,
            env={**os.environ, **folders},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    said = Path(log.name).read_text()
    assert done.returncode == 0, said
    assert "question_mark: " in said
