"""Real Curator contends, and says itself who was granted what."""

import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from tests.support.applications import lines_under
from tests.support.waiting import eventually
from zkui.demo.installation import DEBIAN_JARS, find_classpath, find_java

# Curator 5 creates nodes by operations that 3.4 lacks.
pytestmark = pytest.mark.since("3.5")

SOURCE = Path(__file__).parent.parent / "fixtures" / "Contenders.java"
JARS = ("curator-recipes", "curator-framework", "curator-client", "guava")


@pytest.fixture(scope="module")
def curator(server):
    jars = [DEBIAN_JARS / f"{name}.jar" for name in JARS]
    if not shutil.which("javac") or not jars[0].exists():
        pytest.skip("It needs a JDK and Debian's libcurator-recipes-java.")
    classpath = os.pathsep.join([*map(str, jars), find_classpath()])
    command = [find_java(), "-XX:TieredStopAtLevel=1", "-cp", classpath, SOURCE, server.address]
    granted = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as java:
        listener = threading.Thread(target=lambda: [granted.append(g.split()) for g in java.stdout])
        listener.start()
        yield java.stdin, granted
        java.stdin.close()
        listener.join()


CASES = {
    "mutex": ("lock", "mutex mutex mutex", ["holder", "waiting", "waiting"]),
    "latch": ("election", "latch latch latch", ["leader", "waiting", "waiting"]),
    "readers": ("rw-lock", "read read write read", ["holder", "holder", "waiting", "waiting"]),
    "writer": ("rw-lock", "write read write", ["holder", "waiting", "waiting"]),
    "semaphore": ("semaphore", "semaphore " * 4, ["holder", "holder", "waiting", "waiting"]),
    "queue": ("queue", "queue queue", ["queued", "queued"]),
}


@pytest.mark.parametrize(("kind", "recipes", "roles"), CASES.values(), ids=CASES)
def test_the_roles_are_those_that_curator_gives(curator, client, root, kind, recipes, roles):
    (orders, granted), path, expected = curator, f"{root}/it", []
    for name, recipe, role in zip("dcba", recipes.split(), roles, strict=False):
        print(recipe, path, name, file=orders, flush=True)
        expected.append(f"{name} {role}")
        if role != "waiting":
            eventually(lambda: ["got", path, name] in granted)  # noqa: B023
        eventually(lambda: lines_under(client, root) == {path: (kind, expected)})
    assert sum(line[1] == path for line in granted) == len(roles) - roles.count("waiting")


def test_a_writer_that_also_reads_is_not_shown_as_waiting(curator, client, root):
    orders, granted = curator
    print("write+read", root, "a", file=orders, flush=True)
    eventually(lambda: ["got", root, "a"] in granted)
    # From Curator 5.5 the reader takes the writer's number, which makes it certain.
    assert lines_under(client, root)[root][1] in (["a holder", "a may hold"], ["a holder"] * 2)
