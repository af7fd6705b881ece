import pytest

from tests.support.browser import browsing
from tests.support.releases import since
from tests.support.servers import Ensemble
from zkui.connections.client import Client
from zkui.connections.profiles.secrets import look_up
from zkui.demo import sample
from zkui.demo.running import running_demo
from zkui.ensemble import membership


async def test_it_follows_failures_and_keeps_the_members_that_it_found():
    with Ensemble() as ensemble:
        profile = ensemble.profile
        if since("3.5"):  # Before that, no server names the others.
            profile = profile._replace(hosts=profile.hosts[:1])
        with Client(profile) as client:
            async with browsing(client) as driver:
                await driver.press("1")
                await driver.shows("survives 1 more failure", "observer", "requests/s", "▁")
                await driver.shows("req/s", " up", "Role changes")
                ensemble.members[3].stop()
                await driver.shows("Degraded", "survives no more failures")
                await driver.shows("→ down", panel="roles")
                ensemble.members[2].stop()
                await driver.shows("no quorum", "looking")
                await driver.shows(ensemble.members[4].address, panel="table")


async def test_a_word_by_hand_asks_first_on_a_protected_profile(ensemble):
    with Client(ensemble.profile._replace(protected=True)) as client:
        async with browsing(client) as driver:
            await driver.press("1")
            await driver.shows("Healthy" if since("3.5") else "every member asked serves")
            await driver.press("w", *"ruok", "tab", "space", "enter")
            await driver.until(lambda: driver.text().count("imok") == 4)
            await driver.press("escape", "w", *"crst", "enter")
            await driver.shows("On the protected profile")
            await driver.press("y")
            await driver.shows("Connection stats reset")


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
async def test_a_read_only_profile_resets_nothing(profile):
    with Client(profile._replace(read_only=True)) as client:
        async with browsing(client) as driver:
            await driver.press("1")
            await driver.shows("standalone")
            await driver.press("w", *"srst", "enter")
            await driver.shows("is read-only, and srst")


def test_the_demo_s_user_may_reconfigure_its_ensemble():
    with running_demo(width=10, ensemble=True) as (profile, _):
        credentials = look_up(profile, ask=None)
        # Not through the observer, which hangs up as it leaves.
        with Client(profile._replace(hosts=profile.hosts[:3]), credentials) as client:
            assert client.exists(sample.RATE_LIMIT)
            if since("3.5"):
                change = membership.Reconfiguration(leaving="4")
                assert len(membership.reconfigure(client, change, confirmed=True).members) == 3
