"""Which server the tests run on, what it can do, and where the other releases are.

$ZOOKEEPER (3.4, 3.8, 3.9 or keeper) chooses it. Without that, it is the ZooKeeper that zkui finds.
"""

import functools
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.keeper import replace_servers
from tests.support.skips import OTHER_SERVER
from zkui.connections.capabilities import REQUIREMENTS, Capability
from zkui.demo.installation import find_classpath, release_of

SCRIPTS = Path(__file__).parents[2] / "scripts"
# From before any test's isolation, so that fetched builds are found in the real cache.
_ENVIRONMENT = dict(os.environ)

ON_KEEPER = os.environ.get("ZOOKEEPER") == "keeper"
SYSTEM_NODE = "/keeper" if ON_KEEPER else "/zookeeper"
SYSTEM_NAME = SYSTEM_NODE[1:]
NULL = b"" if ON_KEEPER else None
"""What null data reads back as."""
KEEPER_HAS = {
    Capability.MEMBER_LIST,
    Capability.MULTI_READ,
    Capability.PERSISTENT_WATCHES,
    Capability.RECURSIVE_WATCHES,
    Capability.REMOVE_WATCHES,
}


def classpath_of(release):
    return fetched("zookeeper-classpath", release)


@functools.cache
def fetched(script, *arguments):
    """What a script that fetches a program prints. Skips the test if that cannot be had."""
    command = [SCRIPTS / script, *arguments]
    result = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True)
    if result.returncode == os.EX_UNAVAILABLE:
        pytest.skip(result.stderr.strip())
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def choose_release():
    """For every server that names no class path, those of child processes too."""
    if ON_KEEPER:
        replace_servers()
    elif release := os.environ.get("ZOOKEEPER"):
        try:
            os.environ["ZKUI_ZOOKEEPER_CLASSPATH"] = classpath_of(release)
        except (AssertionError, pytest.skip.Exception) as error:
            raise pytest.UsageError(f"ZOOKEEPER={release}: {error}") from None


def since(release):
    """Whether the server is a ZooKeeper that new. To skip a test, there is `pytest.mark.since`."""
    return not ON_KEEPER and release_of(find_classpath()) >= tuple(map(int, release.split(".")))


def has(capability):
    """Whether the server should have it. To skip a test, there is `pytest.mark.needs`."""
    return capability in KEEPER_HAS if ON_KEEPER else since(REQUIREMENTS[capability].since)


def need(*wanted):
    """Skip the test unless the server has each capability, or is each ZooKeeper release or later.

    CI allows this kind of skip.
    """
    for each in wanted:
        if isinstance(each, Capability) and not has(each):
            pytest.skip(f"{OTHER_SERVER} It needs {each.name}.")
        if isinstance(each, str) and not since(each):
            pytest.skip(f"{OTHER_SERVER} It needs ZooKeeper {each}.")


def server_under_test():
    return (
        "ClickHouse Keeper"
        if ON_KEEPER
        else "ZooKeeper {}.{}".format(*release_of(find_classpath()))
    )
