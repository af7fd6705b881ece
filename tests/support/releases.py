"""Which ZooKeeper release the tests run on, and where the other releases are.

$ZOOKEEPER (3.4, 3.8 or 3.9) chooses it. Without that, it is the one that zkui finds.
"""

import functools
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.skips import OLD_SERVER
from zkui.demo.installation import find_classpath, release_of

SCRIPT = Path(__file__).parents[2] / "scripts" / "zookeeper-classpath"
# From before any test's isolation, so that fetched builds are found in the real cache.
_ENVIRONMENT = dict(os.environ)


@functools.cache
def classpath_of(release):
    result = subprocess.run([SCRIPT, release], env=_ENVIRONMENT, capture_output=True, text=True)
    if result.returncode == os.EX_UNAVAILABLE:
        pytest.skip(result.stderr.strip())
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def choose_release():
    """For every server that names no class path, those of child processes too."""
    if release := os.environ.get("ZOOKEEPER"):
        try:
            os.environ["ZKUI_ZOOKEEPER_CLASSPATH"] = classpath_of(release)
        except (AssertionError, pytest.skip.Exception) as error:
            raise pytest.UsageError(f"ZOOKEEPER={release}: {error}") from None


def since(release):
    """Whether the server is that new. To skip a whole test, there is `pytest.mark.since`."""
    return release_of(find_classpath()) >= tuple(map(int, release.split(".")))


def need(release):
    """Skip the test on an older server. This is the one kind of skip that CI allows."""
    if not since(release):
        pytest.skip(f"{OLD_SERVER} It needs {release}.")


def release_under_test():
    return "{}.{}".format(*release_of(find_classpath()))
