"""`top` on real servers and their logs. A test does its work between two readings."""

import contextlib
import json
import re
import signal
import subprocess
import sys

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.commands import run_zkui
from tests.support.data_directories import LOGIN, PRIVATE
from tests.support.doubles_provider import server_with_doubles
from tests.support.relay import Relay
from tests.support.servers import Server, with_admin_server
from tests.support.terminal import Terminal
from tests.support.traffic import READER_HOST, READS, WRITES, Load
from tests.support.waiting import PATIENCE, eventually
from tests.support.witness import witness
from zkui.connections.four_letter import four_letter
from zkui.connections.session import State
from zkui.ensemble import traffic_meter
from zkui.ensemble.traffic import SessionTraffic
from zkui.ensemble.traffic_meter import TrafficMeter
from zkui.ensemble.traffic_watch import MOST_EVENTS
from zkui.reports.traffic import TrafficReport
from zkui.sources.datadir.directory import DataDirectory
from zkui.znodes.stat import hex_id

pytestmark = pytest.mark.since("3.6")

ROUNDS = 40
HEARTBEATS = 35
"""The most that a session can send before the test times out."""
PATIENT_ZKUI = (
    sys.executable,
    "-c",
    f"from zkui.ensemble import traffic_counters; traffic_counters.DEADLINE = {PATIENCE}\n"
    "from zkui.__main__ import main; raise SystemExit(main())",
)


@pytest.fixture(scope="module")
def quiet():
    """A server on which no other file's tests have left sessions, watches or counters."""
    with Server() as server:
        yield server


@pytest.fixture
def load(quiet):
    with Load(quiet) as load:
        yield load


@contextlib.contextmanager
def measuring(*endpoints, top="/", **settings):
    """Takes the first reading, and gives a function that takes the next and returns its JSON."""
    with (
        client_of(*endpoints, connect_timeout=PATIENCE, timeout=PATIENCE, **settings) as client,
        contextlib.closing(TrafficMeter(client)) as meter,
    ):

        def read(path=top):
            report = TrafficReport(meter.read(path, latest=1), 1000)
            assert list(report.styled()) and list(report.plain())
            return json.loads(json.dumps(report.json()))

        read.client = client
        read()
        yield read


def figures(found, *names):
    return {row["path"]: tuple(row[name] for name in names) for row in found["subtrees"]}


def notes(found):
    return "\n".join(found["notes"])


def assert_ranks_sessions(found, load):
    reader, writer, *others = found["sessions"]
    assert [reader["session"], writer["session"]] == load.ranked
    assert 0 <= reader["requests"] - ROUNDS * READS <= HEARTBEATS
    assert 0 <= writer["requests"] - ROUNDS * WRITES <= HEARTBEATS
    assert reader["last_operation"] in ("get", "ping")
    assert set(load.idle) <= {each["session"] for each in others if each["requests"] <= HEARTBEATS}
    hosts = {each["host"]: each for each in found["hosts"]}
    assert (hosts[READER_HOST]["sessions"], hosts[READER_HOST]["requests"]) == (
        1,
        reader["requests"],
    )
    assert hosts["127.0.0.1"]["requests"] == sum(each["requests"] for each in (writer, *others))


def assert_ranks_subtrees(found, load):
    assert list(figures(found, "reads", "writes", "nodes").items())[:2] == [
        (load.config, (ROUNDS * READS, 0, 0)),
        (load.app, (0, ROUNDS * WRITES, ROUNDS)),
    ]


@pytest.mark.parametrize("which", ["quiet", "server_39"])
def test_two_load_generators_stand_out(request, which):
    server = request.getfixturevalue(which)
    with Load(server) as load, measuring(server.endpoint) as read:
        load.run(ROUNDS)
        found = read()
    assert_ranks_sessions(found, load)
    assert_ranks_subtrees(found, load)
    assert found["transactions"] >= ROUNDS * WRITES
    assert found["requests"] >= ROUNDS * (READS + WRITES) - HEARTBEATS


def test_an_ensemble_s_reads_are_added_and_its_writes_counted_once(ensemble):
    members = list(ensemble.members.values())
    with contextlib.ExitStack() as stack:
        load = stack.enter_context(Load(members[1], members[2]))
        each_member = [stack.enter_context(witness(member)) for member in members]

        def catch_up():
            for kazoo in each_member:
                kazoo.sync("/")

        catch_up()
        # The profile names one member, and the configuration the others.
        read = stack.enter_context(measuring(members[0].endpoint))
        load.run(ROUNDS)
        catch_up()
        found = read()
    assert_ranks_sessions(found, load)
    assert_ranks_subtrees(found, load)
    assert [each["member"] for each in found["sessions"][:2]] == [m.address for m in members[1:3]]


def test_the_prometheus_provider_s_counts_are_read(tmp_path):
    with (
        server_with_doubles(tmp_path)() as server,
        Load(server) as load,
        measuring(server.endpoint) as read,
    ):
        load.run(ROUNDS)
        assert_ranks_subtrees(read(), load)


def test_the_admin_server_stands_in_for_the_words(classpath_39):
    classpath = with_admin_server(classpath_39)
    settings = {
        "4lw.commands.whitelist": "srvr",
        "admin.enableServer": "true",
        "admin.serverAddress": "127.0.0.1",
    }
    with (
        Server(settings, classpath=classpath, extra_ports=["admin.serverPort"]) as server,
        Load(server) as load,
        measuring(server.endpoint, admin_port=server.ports["admin.serverPort"]) as read,
    ):
        load.run(ROUNDS)
        found = read()
    assert_ranks_sessions(found, load)
    assert_ranks_subtrees(found, load)


def test_its_own_traffic_is_left_out():
    with Server() as server, measuring(server.endpoint, session_timeout=120) as read:
        read.client.watch("/", recursive=False)
        read()
        for _ in range(200):
            read.client.sync()
        found = read()
    assert (found["sessions"], found["hosts"], found["subtrees"]) == ([], [], [])
    # A heartbeat of its own can fall between `srvr` and `cons`.
    assert found["requests"] <= 3


def test_a_deeper_subtree_and_a_chroot(quiet, load):
    expected = {"/queue": (None, ROUNDS * 3, ROUNDS), "/state": (None, ROUNDS, 0)}
    with measuring(quiet.endpoint) as read, measuring(quiet.endpoint, chroot=load.app) as inside:
        assert read(load.app)["subtrees"] == []
        inside()
        load.run(ROUNDS)
        load.writer.get(f"{load.app}/state")
        found, chrooted = read(load.app), inside()
    assert figures(chrooted, "reads", "writes", "nodes") == expected
    assert figures(found, "reads", "writes", "nodes") == {
        load.app + path: row for path, row in expected.items()
    }
    assert (found["total"]["reads"], found["total"]["writes"]) == (1, ROUNDS * WRITES)
    assert "only for each top-level node" in notes(found)


def test_a_watch_that_would_flood_is_removed_and_its_count_scaled(quiet, load):
    def write(count):
        for reply in [load.writer.set_async(f"{load.app}/state", b"") for _ in range(count)]:
            reply.get()

    def is_watched():
        return load.app in four_letter(quiet.endpoint, "wchp", timeout=PATIENCE, via=None)

    with measuring(quiet.endpoint, top=load.app) as read:
        assert is_watched()
        write(MOST_EVENTS)
        eventually(lambda: not is_watched())
        write(3 * MOST_EVENTS)
        found = read()
        (row,) = found["subtrees"]
        assert row["writes"] == pytest.approx(4 * MOST_EVENTS, rel=0.05)
        assert "writes" in row["estimated"] and "~ is an estimate" in notes(found)
        write(7)
        assert figures(read(), "writes", "estimated") == {f"{load.app}/state": (7, [])}
    eventually(lambda: not is_watched())


def test_hidden_nodes_count_at_the_top_and_for_a_login_that_may_read_them(server_39):
    with witness(server_39, auth_data=LOGIN) as owner:
        top = owner.create("/hidden-", sequence=True)
        owner.create(f"{top}/secret", acl=PRIVATE[:1])
        with (
            measuring(server_39.endpoint, top=top) as anonymous,
            measuring(server_39.endpoint, top=top, login=LOGIN[0][1]) as alice,
        ):
            owner.set(f"{top}/secret", b"")
            found = anonymous()
            assert figures(alice(), "writes") == {f"{top}/secret": (1,)}
    assert (found["subtrees"], found["total"]["writes"]) == ([], 1)
    assert "ACL hides them" in notes(found)


def test_sessions_that_come_and_go_and_counters_that_are_reset(quiet, load):
    with measuring(quiet.endpoint) as read:
        load.run(3 * ROUNDS)
        read()
        for word in "crst", "srst":
            four_letter(quiet.endpoint, word, timeout=PATIENCE, via=None)
        load.run(ROUNDS)
        found = read()
        assert_ranks_sessions(found, load)
        assert_ranks_subtrees(found, load)
    with client_of(quiet.endpoint) as client, contextlib.closing(TrafficMeter(client)) as meter:
        meter.read("/")
        with witness(quiet) as brief:
            id_ = brief.client_id[0]
            for _ in range(100):
                brief.exists("/")
            meter.read("/")
        busiest = eventually(lambda: (s := meter.read("/").sessions[0]).is_gone and s)
        assert busiest.session == id_ and busiest.requests > 100


def test_a_member_that_is_down_is_named_and_a_lost_watch_is_set_again(quiet, load):
    with Relay(quiet.endpoint) as relay, measuring(relay.endpoint, top=load.app) as read:
        relay.cut(stay_down=True)
        eventually(lambda: read.client.state is not State.CONNECTED)
        load.run(1)
        found = read()
        assert f"Missing {relay.endpoint}" in notes(found)
        assert f"{relay.endpoint}: {relay.endpoint}: " not in notes(found)
        assert (found["requests"], found["subtrees"]) == (None, None)
        relay.resume()
        eventually(lambda: (found := read())["subtrees"] == [] and found["total"]["seconds"])
        load.run(1)
        assert figures(read(), "writes")[f"{load.app}/state"] == (1,)


def test_3_4_shows_sessions_and_says_what_it_lacks(server_34):
    with Load(server_34) as load, measuring(server_34.endpoint) as read:
        load.run(ROUNDS)
        found = read()
    assert_ranks_sessions(found, load)
    assert found["subtrees"] is None
    assert "A recursive watch needs ZooKeeper 3.6" in notes(found)
    assert "Reads by path need ZooKeeper 3.6" in notes(found)


def test_keeper_shows_writes_and_names_its_setting(keeper):
    with Load(keeper) as load, measuring(keeper.endpoint) as read:
        load.run(ROUNDS)
        found = read()
    assert figures(found, "reads", "writes", "nodes")[load.app] == (None, ROUNDS * WRITES, ROUNDS)
    assert found["sessions"] is None
    assert "four_letter_word_allow_list" in notes(found)
    assert "Keeper does not count reads" in notes(found)


async def test_a_default_server_shows_writes_and_names_the_setting():
    with Server({"4lw.commands.whitelist": "srvr"}) as server, Load(server) as load:
        with measuring(server.endpoint) as read:
            load.run(ROUNDS)
            found = read()
        assert figures(found, "reads", "writes") == {load.app: (None, ROUNDS * WRITES)}
        assert found["sessions"] is None and found["requests"] >= ROUNDS * READS
        for word in "cons", "mntr":
            assert f"Add {word} to 4lw.commands.whitelist" in notes(found)
        with client_of(server.endpoint) as client, load.running():
            async with browsing(client) as driver:
                await driver.press("0")
                await driver.shows(load.app, "writes/s", "Add cons to", "Add mntr to")


@pytest.mark.parametrize(
    ("address", "host"),
    [("10.0.0.7:51", "10.0.0.7"), ("[::1]:51", "::1"), ("fe80::1:51", "fe80::1:51"), (None, None)],
)
def test_the_host_of_an_address(address, host):
    assert SessionTraffic(1, address, 0, "", ()).host == host


def test_the_command_reports_when_it_is_interrupted(quiet, load):
    command = [*PATIENT_ZKUI, "top", quiet.address, "--seconds", "600", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as top:
        try:
            assert top.stderr.readline() == b"Measuring for 600 s.\n"
            # With too few writes for the watch to back off, whenever the readings fall.
            load.run(ROUNDS)
            top.send_signal(signal.SIGINT)
            found = json.loads(top.communicate(timeout=PATIENCE)[0])
        finally:
            top.kill()
    assert_ranks_sessions(found, load)
    assert_ranks_subtrees(found, load)


def test_the_shell_s_command_ends_by_itself(quiet, load):
    done = run_zkui("shell", quiet.address, "-c", f"cd {load.app}", "-c", "top --seconds 1")
    assert done.returncode == 0, done.stderr
    assert f"# {load.app}: " in done.stdout


def test_bad_input(quiet, tmp_path):
    export = tmp_path / "backup.yaml"
    assert run_zkui("export", f"{quiet.address}:/zookeeper", "-o", export).returncode == 0
    for words, error in [
        ([f"{quiet.address}:/missing"], "/missing does not exist"),
        ([quiet.address, "--seconds", "0"], "at least 1"),
        ([quiet.address, "--seconds", "601"], "at most 600"),
        ([quiet.address, "--audit-log", export], "--audit-log is for a data directory"),
        ([export], "holds no traffic"),
    ]:
        done = run_zkui("top", *words)
        assert done.returncode and error in done.stderr, done.stderr


async def test_the_screen(quiet, load, monkeypatch):
    monkeypatch.setattr(traffic_meter, "SECONDS", 0.2)
    # One period holds all the work, so the ranks do not depend on when it is read.
    monkeypatch.setattr("zkui.screens.admin.top.TREND_LENGTH", None)
    monkeypatch.setattr("zkui.screens.admin.top.READINGS_AVERAGED", None)
    owned = load.reader.create(f"{load.config}/owned[b]", ephemeral=True)
    load.reader.get(f"{load.app}/queue", watch=lambda _: None)
    load.writer.create(f"{load.app}/others", ephemeral=True)

    def starts_with(*names):
        rows = [line.split()[:1] for line in driver.text("table").splitlines()]
        return rows[: len(names)] == [[name] for name in names]

    with client_of(quiet.endpoint, connect_timeout=PATIENCE) as client:
        async with browsing(client) as driver:
            await driver.press("0")
            await driver.shows("requests/s")
            load.run(ROUNDS)
            await driver.until(lambda: starts_with(*load.ranked))
            assert hex_id(client.session_id) not in driver.text()

            await driver.press("enter")
            await driver.shows("1 ephemeral and 1 watch", owned, f"{load.app}/queue")
            await driver.press("escape")
            await driver.shows("requests/s")
            await driver.press("v", "v")
            await driver.until(lambda: starts_with(READER_HOST, "127.0.0.1"))
            await driver.press("enter")
            await driver.shows(f"1 session from {READER_HOST}", load.ranked[0])
            await driver.press("escape", "v", "v")
            await driver.until(lambda: starts_with(load.config, load.app))
            await driver.press("down", "enter")
            await driver.shows(f"{load.app}: ")
            with load.running():
                await driver.shows(f"{load.app}/queue", f"{load.app}/state", panel="table")
            await driver.press("escape")
            await driver.until(lambda: starts_with(load.config, load.app))
            await driver.press("g")
            await driver.is_on(load.config)


async def test_the_tree_behind_the_screen_reads_nothing(quiet, monkeypatch):
    monkeypatch.setattr("zkui.screens.admin.top.READINGS_AVERAGED", 2)
    with client_of(quiet.endpoint, connect_timeout=PATIENCE) as client:
        async with browsing(client, "/zookeeper/quota") as driver:
            await driver.press("0", "v")
            await driver.until(
                lambda: re.search("over ([2-9]|[0-9]{2}).*\n.*/: 0 reads/s", driver.text())
            )


def test_on_a_terminal_it_is_live_until_it_is_closed(quiet, load):
    terminal = Terminal("top", f"{quiet.address}:{load.app}", columns=80)
    try:
        with load.running():
            terminal.until(lambda: f"{load.app}/queue" in terminal.text)
            terminal.until(lambda: "writes/s" in terminal.text)
        terminal.type("q")
        assert terminal.status() == 0
    finally:
        terminal.child.close(force=True)


def from_log(source, *words):
    done = run_zkui("top", source, "--seconds", "100000", "--json", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_log_gives_the_writes_up_to_a_moment(recording):
    moment = f"{recording.path}@{recording.marks['queue']:#x}"
    found = from_log(moment)
    assert figures(found, "reads", "writes", "nodes") == {
        "/config": (None, 8, 6),
        "/queue": (None, 5, 3),
        "/busy": (None, 1, 1),
        "/members": (None, 1, 1),
    }
    (session,) = found["sessions"]
    assert session["session"] == hex_id(recording.sessions["main"])
    assert (session["requests"], session["last_operation"]) == (15, "delete")
    assert figures(from_log(f"{moment}:/config", "--top", "1"), "writes") == {"/config/x": (4,)}
    assert "no reads" in notes(found)


def test_a_log_s_first_line_is_for_the_whole_ensemble_whatever_the_path(recording):
    moment = f"{recording.path}@{recording.marks['queue']:#x}"
    whole, part = from_log(moment), from_log(f"{moment}:/config")
    assert (part["transactions"], part["trend"]) == (whole["transactions"], whole["trend"])
    assert sum(part["trend"]) > sum(part["total"]["trend"])


def test_a_log_s_totals_are_those_of_its_summary(recording_of):
    path = recording_of("3.9").path
    summary = json.loads(run_zkui("log", path, "--summary", "--json").stdout)
    found = from_log(path)
    for ours, theirs in [("writes",) * 2, ("written_bytes", "bytes"), ("growth",) * 2]:
        assert sum(row[ours] for row in found["subtrees"]) == summary[theirs]
    assert sum(each["requests"] for each in found["sessions"]) == summary["writes"]


def test_a_log_s_period_leaves_out_earlier_writes(quiet, load):
    def written_at():
        return load.writer.set(f"{load.app}/state", b"").mtime

    earlier = load.writer.set(f"{load.app}/queue", b"").mtime
    eventually(lambda: written_at() > earlier + 1000)
    zxid = load.writer.set(f"{load.app}/state", b"").mzxid
    source = f"{quiet.folder}/data@{zxid:#x}:{load.app}"
    assert list(figures(from_log(source, "--seconds", "1"))) == [f"{load.app}/state"]
    assert f"{load.app}/queue" in figures(from_log(source))


def test_a_log_with_no_writes_or_no_such_node(recording_of):
    recording = recording_of("3.9")
    assert from_log(f"{recording.path}@{recording.marks['empty']:#x}")["subtrees"] == []
    assert "does not exist" in run_zkui("top", f"{recording.path}:/missing").stderr


async def test_the_screen_on_a_past_moment(recording_of, monkeypatch):
    recording = recording_of("3.9")
    monkeypatch.setattr("zkui.operations.logged_traffic.SECONDS", 100_000)
    tree = DataDirectory(recording.path).tree(recording.marks["ephemerals"])
    async with browsing(tree) as driver:
        await driver.press("0")
        await driver.shows("2 sessions wrote in /", "A log has no reads")
        await driver.press("down", "enter")
        await driver.shows("2 ephemerals", "/members/a", "/members/b")
        await driver.press("enter")
        await driver.is_on("/members/a")
