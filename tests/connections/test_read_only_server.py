"""An ensemble that has lost its quorum, and whose last member still serves reads."""

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.commands import run_zkui
from tests.support.servers import Ensemble
from tests.support.shells import run_lines
from tests.support.trees import plant
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.connections.four_letter import four_letter
from zkui.errors import ZkuiError

STALE = "has lost its quorum and is read-only. Its data may be stale."


def is_read_only(member):
    try:
        return "Mode: read-only" in four_letter(member.endpoint, "srvr", timeout=5, via=None)
    except ZkuiError:
        return False


@pytest.fixture(scope="module")
def ensemble():
    # Since 3.7, only a local session can be opened without a quorum.
    settings = {"localSessionsEnabled": "true", "localSessionsUpgradingEnabled": "true"}
    with Ensemble(2, 0, settings, ["-Dreadonlymode.enabled=true"]) as ensemble:
        survivor, other = ensemble.members.values()
        eventually(ensemble.leader, 90)
        with witness(survivor) as kazoo:
            plant(kazoo, "/app", {f"/n{number}": b"kept" for number in range(40)})
        other.stop()
        eventually(lambda: is_read_only(survivor), 90)
        yield ensemble


@pytest.fixture
def target(ensemble):
    return ",".join(member.address for member in ensemble.members.values())


def test_a_backup_can_be_taken_and_checked(target, server, other, root, tmp_path):
    source, file = f"{target}:/app", tmp_path / "backup.yaml"
    for command in (
        ("export", source, "-o", file),
        ("diff", source, file),
        ("copy", source, f"{server.address}:{root}/copy", "--yes"),
    ):
        done = run_zkui(*command)
        assert (done.returncode, done.stderr.count(STALE)) == (0, 1), done.stderr
    assert file.read_text().count("kept") == 40
    assert other.get(f"{root}/copy/n39")[0] == b"kept"


def test_a_write_is_refused_with_its_reason(target, server, root):
    for done in (
        run_zkui("copy", f"{server.address}:{root}", f"{target}:/new", "--yes"),
        run_lines(target, "set /app/n0 changed", options=["-r"]),
    ):
        assert done.returncode == 1
        assert "Cannot write" in done.stderr
        assert "lost its quorum" in done.stderr


def test_the_shell_names_the_flag_that_it_needs(target):
    assert "zkui shell -r" in run_lines(target, "get /app/n0").stderr
    done = run_lines(target, "get /app/n0", "grep kept /app", "export /app", options=["-r"])
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("kept") == 41
    assert "/app/n39\n" in done.stdout
    assert STALE in done.stderr


def test_watch_starts(target):
    done = run_zkui("shell", "-r", target, "watch", "/absent", "--timeout", 1)
    assert "does not exist yet" in done.stderr


def test_status_says_that_it_is_not_serving(target):
    done = run_zkui("status", target)
    assert (done.returncode, "read-only" in done.stdout) == (2, True)


async def test_the_browser_reads_and_says_that_it_may_be_stale(ensemble):
    with client_of(*ensemble.profile.hosts) as client:
        async with browsing(client, "/app/n0") as browser:
            await browser.shows("kept", "no quorum · STALE")


def test_a_server_with_a_quorum_is_preferred(ensemble, server):
    # The hosts are tried in a random order.
    for _ in range(8):
        with client_of(*ensemble.profile.hosts, server.endpoint, connect_timeout=30) as client:
            assert client.endpoint == server.endpoint
