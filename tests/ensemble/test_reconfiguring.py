"""Changing the members of a real ensemble. Each test leaves voters 1, 2 and 3 up."""

import json

import pytest

from tests.support.browser import browsing
from tests.support.servers import Ensemble
from tests.support.shells import run_lines
from tests.support.waiting import eventually
from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.ensemble import membership, quorum_change
from zkui.errors import ZkuiError

pytestmark = pytest.mark.since("3.5")


@pytest.fixture(scope="module")
def own():
    with Ensemble(observers=0) as ensemble:
        yield ensemble


@pytest.fixture
def admin(own):
    hosts = (own.members[eventually(own.leader)].endpoint,)
    profile = own.super_profile._replace(hosts=hosts, protected=True)
    with Client(profile, own.super_credentials) as client:
        yield client


def ids(client):
    return sorted(member.id for member in membership.read(client).members)


def shell(own, line, login=True):
    lines = [f"addauth digest super:{own.super_password}"] * login
    return run_lines(own.members[eventually(own.leader)].address, *lines, line)


def unless_slow(own, line, **options):
    """Runs the line again if it was refused because a member did not answer in time."""
    return eventually(
        lambda: "quorum would be lost" not in (done := shell(own, line, **options)).stderr and done
    )


def test_the_preview_and_the_guards(own, admin):
    def with_all_up():
        found = json.loads(unless_slow(own, "members --remove 1 --dry-run --json").stdout)
        return found["before"]["up"] == 3 and found

    preview = eventually(with_all_up)
    figures = [
        [preview[when][k] for k in ("voters", "needed", "up", "survives")]
        for when in ("before", "after")
    ]
    assert figures == [[3, 2, 3, 1], [2, 2, 2, 0]]
    assert "ONE MORE FAILURE" in preview["warnings"][0]
    for words, cause in {
        "--remove 9 --yes": "no member 9",
        "--remove 1 --remove 2 --remove 3 --yes": "no voter",
        "--add 4=host --yes": "is not a member",
        "--remove 1 --if-version ff --yes": "version is",
        "--remove 1": "--yes",
    }.items():
        result = unless_slow(own, f"members {words}")
        assert result.returncode
        assert cause in result.stderr
    assert "super user" in unless_slow(own, "members --remove 1 --yes", login=False).stderr
    assert ids(admin) == [1, 2, 3]


def test_losing_the_quorum_is_refused(own, admin):
    down, other = {1, 2, 3} - {eventually(own.leader)}
    own.members[down].stop()
    try:
        with pytest.raises(Refused, match="need 2 of 2 voters, with only 1 up"):
            quorum_change.preview(admin, membership.read(admin), [], [other])
    finally:
        own.start(down)


def test_a_voter_joins_and_a_stale_change_is_refused(own, admin):
    stale = quorum_change.preview(admin, membership.read(admin), [], [1])
    new = own.prepare()
    own.start(new)
    added = unless_slow(own, f"members --add {new}={own.lines[new]} --yes --json")
    assert json.loads(added.stdout)["quorum"]["voters"] == 4
    with pytest.raises(ZkuiError, match="changed since it was shown"):
        quorum_change.commit(admin, stale)
    assert unless_slow(own, f"members --remove {new} --yes").returncode == 0
    own.members[new].stop()
    eventually(lambda: ids(admin) == [1, 2, 3])


async def test_the_screen_takes_the_profiles_name(own, admin):
    new = own.prepare("observer")
    peers, clients = own.lines[new].split(":observer;")
    async with browsing(admin) as browser:
        await browser.press("5")
        await browser.shows("3 voters, 2 needed, 3 up", "leader")
        await browser.press("n", "down", *peers, "down", *clients, "down", "space", "enter")
        await browser.shows("Add server.4=", "failures survived", "it is down")
        await browser.press("y", "enter")
        assert ids(admin) == [1, 2, 3]
        await browser.press(*"ensemble", "enter")
        await browser.shows(peers, "observer", panel="table")
        await browser.press("end", "d")
        await browser.shows("Remove server.4=")
        await browser.press(*"ensemble", "enter")
        await browser.until(lambda: ids(admin) == [1, 2, 3])
