"""A script's lines share round trips, and still do exactly what they would do one by one."""

import itertools

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from kazoo.security import make_acl

from tests.support.history import history
from tests.support.shells import run_lines
from tests.support.subtrees import contents, undo
from tests.support.trees import plant_children
from zkui.connections.requests import WRITES
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.script import run_script

NODES = st.sampled_from(["a", "b", "a/x", "a/y", "b/x", "a/s-0000000001", "a/s-0000000002"])
VALUES = st.sampled_from(["1", "2", "''"])
ACLS = st.sampled_from(
    ["world:anyone:cdrwa,ip:10.0.0.1:r", "world:anyone:dra", "world:anyone:cdrw", "ip:nowhere:r"]
)
FILES = st.sampled_from([__file__, "/no/such/file"])
LINES = st.one_of(
    st.builds("create {} {}".format, NODES, VALUES),
    st.builds("create {} {} world:anyone:rwa".format, NODES, VALUES),
    st.builds("setAcl {} world:anyone:{}".format, NODES, st.sampled_from(["rwa", "cdrwa"])),
    st.builds("setAcl {} {}".format, NODES, st.sampled_from(["world:anyone:cdrw", "auth::r"])),
    st.builds("setAcl -v {} {} world:anyone:ra".format, st.integers(0, 1), NODES),
    st.builds("setAcl -R {} {}".format, NODES, ACLS),
    st.builds("setAcl {} {}".format, NODES, ACLS),
    st.builds("create -p {} 1 {}".format, NODES, st.just("") | ACLS),
    st.builds("create {} {}/z 1".format, st.sampled_from(["", "-p", "-p -s"]), NODES),
    st.builds("{} --file {} {}".format, st.sampled_from(["set", "create -p"]), FILES, NODES),
    st.builds("create -s a/s- {}".format, VALUES),
    st.builds("set {} {}".format, NODES, VALUES),
    st.builds("set -v {} {} {}".format, st.integers(0, 2), NODES, VALUES),
    st.builds("set --no-undo {} {}".format, NODES, VALUES),
    st.builds("{} {}".format, st.sampled_from(["delete", "deleteall"]), NODES),
    st.builds("deleteall {} {}".format, st.sampled_from(["", "--no-undo"]), NODES),
    st.builds("{} {}".format, st.sampled_from(["get", "ls", "getAcl", "ls -R"]), NODES),
    st.builds("set {0} {1}\nget {0}".format, NODES, VALUES),
    st.builds("ls -R {}\nls -R {}".format, NODES | st.just("."), NODES),
    st.builds("delete {} 0".format, NODES),
    st.sampled_from(["", "ls .", "set a", "nonsense"]),
)
NUMBERS = itertools.count()


def planted(other, root):
    top = f"{root}/{next(NUMBERS)}"
    other.create(f"{top}/a/x", b"old", makepath=True)
    return top


def run(client, top, groups, stop_at_failure=False):
    shell = Shell(client.profile, StandardStreams(), client)
    shell.cwd = top
    return run_script(shell, groups, stop_at_failure=stop_at_failure)


@example(["create -s a/s- 1", "set a/s-0000000001 2", "get a/s-0000000001"], False)
@example(["create b 1", "get b/x", "create b/x 2", "ls b", "delete b/x"], True)
@example(["create b 1 world:anyone:w", "set b 2", "delete b"], False)
@example(["setAcl a auth::r", "setAcl a/x world:anyone:ra", "getAcl a/x", "set a/x 1"], False)
@example(["setAcl a auth::r", "setAcl a/x world:anyone:ra"], True)
@example(["setAcl a world:anyone:ra", "create a/x 1", "create b 1", "setAcl -v 1 b auth::r"], False)
@example(["create b 1", "deleteall b/x", "deleteall a/x", "deleteall b", "deleteall a"], False)
@example(["deleteall a", "deleteall a/x", "ls .", "deleteall a"], False)
@example(["setAcl a world:anyone:ra", "sync /", "delete a/y", "set -v 2 a 1", "create a/x"], False)
@example(["deleteall b", "deleteall a"], True)
@example(["delete a", "setAcl a world:anyone:rwa", "set a 1"], False)
@example(["create b 1", "setAcl b world:anyone:ra", "create b/x 1", "setAcl b auth::r"], False)
@example(["setAcl a world:anyone:ra", "create b/x 1", "create b 1", "create -p b/x/z 1"], False)
@example(["setAcl a world:anyone:ra", "create a/y 1", "setAcl -R a world:anyone:cdrwa"], False)
@example(["create -s a/s- 1", "create -p a/s-0000000001/z 1", "deleteall a"], False)
@example(["setAcl a world:anyone:cra", "create -p a/y/z 1", "getAcl a/y", "deleteall a"], False)
@example(["set a 1", "get a", "get a", "set a/x ''", "get a/x", "set a 2", "get a/x"], True)
@example(["set a 1", "get --charset nonsense a", "set a/x 2"], True)
@example(["setAcl a world:anyone:wa", "set a 1", "get a", "setAcl a world:anyone:ra"], False)
@example(["set a 1", "create a 2", "create b 1", "set b/x 1", "create b 2", "set a 3"], False)
@example(["create b 1 world:anyone:r", "delete b/x", "set a 1", "set -v 0 a 2", "set a 3"], False)
@example(["create a 1", "setAcl a world:anyone:ra", "create a/x 1", "create b 1"], False)
@example(["create a/y 1 world:anyone:w", "ls -R b", "ls -R .", "ls -R a/y", "delete a/y"], False)
@example(["create b 1", "create a/b", "ls -R a", "ls -R b/x", "ls -R b", "ls -R a/z"], False)
@given(st.lists(LINES, min_size=2, max_size=25), st.booleans())
def test_a_script_does_what_its_lines_do_alone(client, other, root, capfd, lines, stop):
    lines = "\n".join(lines).split("\n")

    def outcome(groups):
        top, known = planted(other, root), len(history(client))
        succeeded = run(client, top, groups, stop)
        entries = [(e.description, e.counts, e.state) for e in history(client)[::-1][known:]]
        return repr((succeeded, capfd.readouterr(), entries)).replace(top, ""), contents(other, top)

    assert outcome([lines]) == outcome([[line] for line in lines])


@pytest.mark.parametrize(
    "turn", [["set {} 1", "get {}"], ["set {} 1", "create {} 2"], ["ls -R {}"]], ids=" ".join
)
def test_lines_in_turn_share_their_round_trips(client, other, root, monkeypatch, turn):
    # A slow machine would otherwise end a batch early.
    monkeypatch.setattr("zkui.writes.script_batch._FRESH_SECONDS", float("inf"))
    plant_children(other, f"{root}/many", 60)
    lines = [line.format(name) for name in other.get_children(f"{root}/many") for line in turn]
    send, sent = client.session.send, []
    monkeypatch.setattr(client.session, "send", lambda each: (sent.append(each), send(each))[1])
    run(client, f"{root}/many", [lines])
    assert 0 < len(sent) < 30


def test_a_get_after_a_set_prints_what_the_server_has(client, other, root, capfd):
    top = planted(other, root)
    # The child comes first, since on Keeper its write changes the parent's cversion.
    assert run(client, top, [["set a/x 2", "get -s a/x", "set a 1", "get -s a"]])
    together = capfd.readouterr().out
    assert run(client, top, [["get -s a/x"], ["get -s a"]])
    assert capfd.readouterr().out == together


def test_a_large_subtree_among_small_ones_is_listed_whole(client, other, root, capfd):
    top = planted(other, root)
    plant_children(other, f"{top}/large", 1_100)
    lines = ["ls -R a", "ls -R large", "ls -R a/x", "ls -R ."]
    assert run(client, top, [lines])
    together = capfd.readouterr().out
    assert run(client, top, [[line] for line in lines])
    assert capfd.readouterr().out == together


def test_a_write_that_no_longer_fails_is_made_in_its_turn(client, other, root, monkeypatch):
    top, send, pending = planted(other, root), client.session.send, [True]

    def interfere(exchange):
        if pending and any(b"mine" in frame for frame in exchange.frames):
            pending.clear()
            other.delete(f"{top}/a/x")
        return send(exchange)

    monkeypatch.setattr(client.session, "send", interfere)
    assert run(client, top, [["set a 1", "create a/x mine", "create b 2"]])
    first, second, third = (other.exists(f"{top}/{name}").mzxid for name in ("a", "a/x", "b"))
    assert first <= second <= third


def test_writes_made_together_are_undone_one_by_one(client, other, root):
    lines = ["set a/x 1", "set a/x 2", "create b 3", "create -s a/s- 4", "delete a/x", "delete b"]
    alone, states = planted(other, root), []
    for line in lines:
        states.append(contents(other, alone))
        assert run(client, alone, [[line]])

    top = planted(other, root)
    before = other.exists(top).pzxid
    assert run(client, top, [lines])
    assert other.exists(top).pzxid == other.exists(f"{top}/a").pzxid > before
    for state in reversed(states):
        undo(client)
        assert contents(other, top) == state


def test_subtrees_deleted_together_are_undone_one_by_one(client, other, root):
    for name in "abc":
        other.create(f"{root}/{name}/queue/item-", name.encode(), makepath=True, sequence=True)
        other.delete(other.create(f"{root}/{name}/queue/item-", sequence=True))
    plant_children(other, f"{root}/large", 1_100)
    whole, order = contents(other, root), ["b", "a", "large", "c"]
    assert run(client, root, [[f"deleteall {name}" for name in order]])
    for restored in range(len(order)):
        assert set(other.get_children(root)) == set(order[::-1][:restored])
        undo(client)
    assert contents(other, root) == whole
    assert other.create(f"{root}/a/queue/item-", sequence=True).endswith("0002")


def test_acls_set_together_are_undone_one_by_one(client, other, root):
    top = planted(other, root)

    def permissions():
        return [other.get_acls(top + name)[0][0].perms for name in ("", "/a", "/a/x")]

    lines = ["setAcl . world:anyone:ra", "setAcl a auth::r", "setAcl a/x world:anyone:rwa"]
    assert not run(client, top, [lines])
    for expected in [17, 31, 19], [17, 31, 31]:
        assert permissions() == expected
        undo(client)
    assert permissions() == [31, 31, 31]


@pytest.mark.zookeeper("Keeper has no ip: ACLs")
def test_creates_and_acls_made_together_are_undone_one_by_one(client, other, root):
    acl = "world:anyone:cdrwa,ip:10.0.0.1:r"
    lines = ["create b 1", f"setAcl b {acl}", "create c 2", f"setAcl -R a {acl}", "set b 3"]
    lines += ["setAcl b world:anyone:cdrwa", "create -p c/d/e 4", "deleteall c", "create c 5"]
    alone, states = planted(other, root), []
    for line in lines:
        states.append(contents(other, alone))
        assert run(client, alone, [[line]])

    top = planted(other, root)
    assert run(client, top, [lines])
    for state in reversed(states):
        undo(client)
        assert contents(other, top) == state


def test_an_acl_of_a_node_that_someone_else_made_first_is_recorded(
    client, other, root, monkeypatch
):
    send, theirs = client.send, [make_acl("world", "anyone", read=True, admin=True)]

    def interfere(batch, *rest):
        if batch and batch[0].op in WRITES and not other.exists(f"{root}/b"):
            other.create(f"{root}/b", b"theirs", theirs)
        return send(batch, *rest)

    monkeypatch.setattr(client, "send", interfere)
    assert not run(client, root, [["create b 1", "setAcl b world:anyone:rwa"]])
    assert other.get_acls(f"{root}/b")[0][0].perms == 19
    undo(client)
    assert other.get_acls(f"{root}/b")[0] == theirs


def test_creates_and_acls_whose_reply_is_lost_can_be_undone(relay, other, root):
    relay.cut_before_reply(b"together")
    lines = [f"create {root}/a together", f"setAcl {root}/a world:anyone:cdra"]
    assert run_lines(relay.address, f"ls {root}", *lines).returncode == 1
    assert run_lines(relay.address, "undo --run --yes --delete-unconfirmed").returncode == 0
    assert other.get_children(root) == []


def test_an_acl_that_loses_a_race_is_set_again(client, other, root, monkeypatch):
    top, send = planted(other, root), client.send

    def interfere(batch, *rest):
        if len(batch) == 2 and batch[0].op in WRITES:
            other.set_acls(f"{top}/a", [make_acl("world", "anyone", read=True, admin=True)])
        return send(batch, *rest)

    monkeypatch.setattr(client, "send", interfere)
    assert run(client, top, [["setAcl a world:anyone:rwa", "setAcl a/x world:anyone:rwa"]])
    assert other.get_acls(f"{top}/a")[0][0].perms == 19
    undo(client)
    assert other.get_acls(f"{top}/a")[0][0].perms == 17


def test_someone_elses_write_after_the_read_is_recorded_not_lost(client, other, root, monkeypatch):
    top, send = planted(other, root), client.send

    def interfere(batch, *rest):
        if batch and batch[0].parts and other.get(f"{top}/a/x")[0] == b"old":
            other.set(f"{top}/a/x", b"theirs")
        return send(batch, *rest)

    monkeypatch.setattr(client, "send", interfere)
    assert run(client, top, [["set a 1", "set a/x 2"]])
    assert other.get(f"{top}/a/x")[0] == b"2"
    undo(client)
    assert other.get(f"{top}/a/x")[0] == b"theirs"


@pytest.mark.parametrize("options, complaints", [((), 3), (("-e",), 1)])
def test_writes_whose_reply_is_lost_are_not_repeated(relay, other, root, options, complaints):
    relay.cut_before_reply(b"together")
    lines = [f"create -s {root}/s- {data}" for data in ("alone", "together", "too", "these")]
    result = run_lines(relay.address, *lines, options=options)
    assert result.returncode == 1
    assert result.stderr.count("all or none") == complaints
    assert len(other.get_children(root)) == 4


def test_each_line_among_writes_whose_reply_is_lost_says_its_own(relay, other, root):
    other.create(a := f"{root}/a")
    relay.cut_before_reply(b"together")
    lines = [f"ls {root}", f"set {a} together", f"get {a}", f"create {a}", f"set {a} too"]
    result = run_lines(relay.address, *lines)
    said = [result.stderr.count(each) for each in ("all or none", "not read", "already exists")]
    assert (said, other.exists(a).version) == ([2, 1, 1], 2)


def test_an_interrupted_script_has_printed_what_it_read_before_deleting(
    client, other, root, capfd, monkeypatch
):
    send = client.send

    def interrupt(batch, *rest):
        if not other.exists(f"{root}/b") and batch and batch[0].op in WRITES:
            raise KeyboardInterrupt
        return send(batch, *rest)

    for name in "abc":
        other.create(f"{root}/{name}", f"job {name}".encode())
    monkeypatch.setattr(client, "send", interrupt)
    lines = [f"{verb} {name}" for name in "abc" for verb in ("get", "delete")]
    shell = Shell(client.profile, StandardStreams(), client)
    shell.cwd = root
    with pytest.raises(KeyboardInterrupt):
        run_script(shell, [lines], stop_at_failure=False)
    shell.console.flush()
    assert other.get_children(root) == ["c"]
    assert capfd.readouterr().out == "job a\njob b\njob c\n"
