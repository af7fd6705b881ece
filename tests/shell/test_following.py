import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import client_of
from tests.support.extras import failing_script, running, script
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.job import Job
from zkui.live.watch_session import WaitResult, wait_for, watch_session

PATIENCE = ("--timeout", 60)


def heard(process):
    return json.loads(process.stdout.readline())


@pytest.mark.parametrize("which", ["server", "server_34"])
def test_watch_follows_one_node_through_its_life(request, which, root):
    server, node = request.getfixturevalue(which), f"{root}-watched"
    with witness(server) as other, running(server, "watch", node, "--json", *PATIENCE) as process:
        assert "does not exist yet" in process.stderr.readline()
        for _ in range(2):
            other.create(node, b"1")
            assert heard(process)["new"] == {"data": "1", "version": 0}
            other.set(node, b"2")
            change = heard(process)
            assert (change["old"]["data"], change["new"]["data"]) == ("1", "2")
            other.create(f"{node}/c")
            assert heard(process)["added"] == ["c"]
            other.delete(f"{node}/c")
            assert heard(process)["removed"] == ["c"]
            other.delete(node)
            assert heard(process)["event"] == "deleted"
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130


@pytest.mark.since("3.6")
def test_watch_shows_diffs_in_a_subtree(server, other, root):
    other.create(f"{root}/a/b", b"one\ntwo", makepath=True)
    with running(server, "watch", "-R", root, "--count", 3, *PATIENCE) as process:
        process.stderr.readline()
        other.set(f"{root}/a/b", b"one\n\x1b[2J")
        brief = other.transaction()
        brief.create(f"{root}/brief")
        brief.delete(f"{root}/brief")
        brief.commit()
        output = process.stdout.read()
        assert process.wait() == 0
    for part in f"changed {root}/a/b", "- two", "+ \\x1b[2J", "created ", f"deleted {root}/brief":
        assert part in output


@pytest.mark.since("3.6")
def test_watch_says_when_it_was_cut_off_and_catches_up(relay, other, root):
    other.create(f"{root}/old")
    with running(relay, "watch", "-R", root, "--json", *PATIENCE) as process:
        process.stderr.readline()
        relay.cut(stay_down=True)
        assert heard(process)["event"] == "gap"
        other.delete(f"{root}/old")
        other.set(root, b"1")
        other.set(root, b"2")
        relay.resume()
        assert heard(process)["event"] == "deleted"
        assert heard(process)["missed"] == 1
        other.create(f"{root}/new")
        assert heard(process)["path"] == f"{root}/new"


@pytest.mark.parametrize("cut", [False, True])
@pytest.mark.parametrize("outcome", WaitResult)
def test_wait_ends_when_it_happens(relay, other, root, outcome, cut):
    node = f"{root}/n"
    if outcome is not WaitResult.EXISTS:
        other.create(node)
    with (
        client_of(relay.endpoint) as client,
        watch_session(client, Job(), 60) as vigil,
        ThreadPoolExecutor() as pool,
    ):
        waiting = pool.submit(wait_for, vigil, node, outcome)
        eventually(lambda: vigil.client.is_watching(node))
        if cut:
            relay.cut(stay_down=True)
        assert not waiting.done()
        if outcome is WaitResult.CHANGED:
            other.set(node, b"")
        else:
            (other.create if outcome is WaitResult.EXISTS else other.delete)(node)
        relay.resume()
        waiting.result()


def test_wait_ends_at_once_or_fails_in_time(server, root):
    script(server, f"wait {root}", f"wait --gone {root}/none --timeout 0")
    assert "has not changed" in failing_script(server, f"wait --changed --timeout .1 {root}")
    assert "seconds" in failing_script(server, f"wait --timeout nan {root}")


def test_they_leave_no_watch_and_keep_the_shells_own(server, other, root):
    result = script(
        server,
        f"get -w {root}",
        f"watch {root} --timeout 0",
        f"wait {root}",
        f"wait --gone {root}/n",
        f"create {root}/n",
        f"set {root} x",
        f"sync {root}",
    )
    assert result.stdout.count("WatchedEvent state:SyncConnected type:Node") == 1
    assert "NodeDataChanged" in result.stdout


def test_they_have_the_shells_logins(server, root):
    secret = f"{root}/secret"
    script(
        server,
        "addauth digest ann:pw",
        f"create {secret} x auth::cdrwa",
        f"watch {secret} --timeout 0",
    )
    assert "permission" in failing_script(server, f"watch {secret} --timeout 0").lower()
