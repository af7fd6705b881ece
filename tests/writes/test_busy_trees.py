"""Writes that name no version, against a client that wins every race that it can."""

import contextlib
import itertools

import pytest
from kazoo.exceptions import NoNodeError
from kazoo.security import OPEN_ACL_UNSAFE, make_acl

from tests.support.clients import client_of
from tests.support.commands import run_zkui
from tests.support.history import history
from tests.support.relay import Relay
from tests.support.subtrees import applied, contents, transfer, undo
from zkui.connections.errors import BadVersion, NoNode
from zkui.connections.requests import WRITES, Opcode
from zkui.job import Job
from zkui.operations.editing import replace_acl
from zkui.terminal.operator import TerminalOperator
from zkui.writes import edits, retry
from zkui.writes.outcome import Incomplete
from zkui.writes.policy import WriteOptions, write
from zkui.znodes import acl

NO_WRITE = acl.parse("world:anyone:cdra")


def anyone(*permissions):
    return [make_acl("world", "anyone", **dict.fromkeys(permissions, True))]


class Agreeing(TerminalOperator):
    """Says yes, after `meanwhile` has run."""

    def __init__(self, meanwhile=lambda: None):
        super().__init__(shows_progress=False)
        self.meanwhile, self.notices = meanwhile, []

    def confirm(self, question):
        self.meanwhile()
        return True

    def notice(self, text):
        self.notices.append(text)


@pytest.fixture
def racing(server):
    """Gives a client, ahead of whose first `times` writes the rival runs."""

    @contextlib.contextmanager
    def racing(rival, times=None, before=WRITES, **settings):
        turns = itertools.count()

        def tap(request):
            if request.op in before and (times is None or next(turns) < times):
                with contextlib.suppress(NoNodeError):
                    rival()

        with Relay(server.endpoint, tap=tap) as relay, client_of(relay.endpoint, **settings) as c:
            yield c

    return racing


def counting_on(other, path):
    """A rival that sets the node to 1, 2, 3 and so on. Its `values` are those that it wrote."""

    def rival():
        value = str(len(rival.values) + 1).encode()
        other.set(path, value)
        rival.values.append(value)

    rival.values = []
    return rival


def queue(client, root, count):
    nodes = {"/": b"", "/q": b"queue"} | {f"/q/item{n:05}": b"%d" % n for n in range(count)}
    transfer(client, root, nodes)
    return nodes


def delete_all(client, top, operator=None, **options):
    def planner(job, inspect):
        return edits.plan_delete_all(client, top, job, inspect=inspect)

    quiet = operator is None
    return write(client, planner, operator or Agreeing(), WriteOptions(quiet=quiet, **options))


@pytest.mark.parametrize("operator", [None, Agreeing()], ids=["quiet", "agreed"])
def test_deleteall_with_a_node_that_changes_before_every_write(
    racing, client, other, root, operator
):
    nodes = queue(client, root, 60)
    rival = counting_on(other, f"{root}/q/item00030")
    with racing(rival, before={Opcode.MULTI, Opcode.DELETE}) as busy:
        assert delete_all(busy, f"{root}/q", operator).count == 61
        assert not other.exists(f"{root}/q")
        assert len(history(busy)) == 1
        latest = rival.values[-3:]
        undo(busy)
    restored = contents(other, root)
    # The last read goes out with the deletes of the node and its parent, which are two turns.
    assert restored.pop("/q/item00030") in latest
    del nodes["/q/item00030"]
    assert restored == nodes


def test_deleteall_of_several_batches_is_one_entry(racing, client, other, root):
    nodes = queue(client, root, 2_500)
    come = {f"/q/new{n}": b"new" for n in range(4)} | {"/q/new0/a": b"", "/q/new0/a/b": b"deep"}
    go = ["/q/item00001", "/q/item01500"]

    def meanwhile():
        for path, value in sorted(come.items()):
            other.create(root + path, value)
        for path in go:
            other.delete(root + path)
        other.delete(f"{root}/q/item02400")
        other.create(f"{root}/q/item02400", b"made again")

    with racing(lambda: None) as busy:
        operator = Agreeing(meanwhile)
        delete_all(busy, f"{root}/q", operator, rate=9_000)
        assert not other.exists(f"{root}/q")
        assert "Done: 2,505 nodes deleted. The deletion took in 6 nodes" in operator.notices[-1]
        assert len(history(busy)) == 1
        undo(busy)
    expected = {p: v for p, v in nodes.items() if p not in go} | come
    assert contents(other, root) == expected | {"/q/item02400": b"made again"}
    assert other.create(f"{root}/q/", sequence=True) >= f"{root}/q/0000002505"


@pytest.mark.parametrize("record", [True, False])
def test_deleteall_of_a_queue_that_is_filled_and_drained(racing, client, other, root, record):
    nodes = queue(client, root, 30)
    # From the front, which is deleted last.
    doomed = iter(sorted(nodes)[2:])

    def rival():
        nodes[other.create(f"{root}/q/job-", b"job", sequence=True).removeprefix(root)] = b"job"
        other.delete(root + (path := next(doomed)))
        del nodes[path]

    with racing(rival, times=3) as busy:
        delete_all(busy, f"{root}/q", record=record)
        assert not other.exists(f"{root}/q")
        if record:
            undo(busy)
            assert contents(other, root) == nodes


def test_deleteall_overtakes_a_client_that_creates_while_it_reads(server, client, other, root):
    nodes, is_listed = queue(client, root, 2), False

    def create():
        nodes[other.create(f"{root}/q/job-", b"job", sequence=True).removeprefix(root)] = b"job"

    def tap(request):
        # It wins unless the deletes, which then begin with a sync, follow the listing at once.
        nonlocal is_listed
        if is_listed and request.op != Opcode.SYNC:
            create()
        is_listed = request.op == Opcode.GET_CHILDREN and request.packet.endswith(b"/q\0")

    with Relay(server.endpoint, tap=tap) as relay, client_of(relay.endpoint) as busy:
        delete_all(busy, f"{root}/q")
        assert not other.exists(f"{root}/q")
        relay.tap = lambda request: None
        undo(busy)
    assert contents(other, root) == nodes


def test_a_deleteall_that_cannot_catch_up_says_why(racing, client, other, root, monkeypatch):
    monkeypatch.setattr(retry, "MOST_ROUNDS", 3)
    queue(client, root, 2)
    with (
        racing(lambda: other.create(f"{root}/q/job-", sequence=True)) as busy,
        pytest.raises(Incomplete, match="creates them as fast as they are deleted"),
    ):
        delete_all(busy, f"{root}/q")


def test_an_acl_for_a_queue_in_use(racing, client, other, root):
    nodes = queue(client, root, 20)

    def rival():
        other.delete(f"{root}/q/item00003")
        other.set_acls(f"{root}/q/item00004", anyone("read", "admin"))

    with racing(rival, times=1) as busy:
        applied(busy, edits.plan_set_acl(busy, f"{root}/q", NO_WRITE, Job(), recursive=True))
        left = [root + path for path in nodes if path not in ("/", "/q/item00003")]
        assert {other.get_acls(path)[0][0].perms for path in left} == {NO_WRITE[0].permissions}
        undo(busy)
    assert other.get_acls(f"{root}/q/item00004")[0] == anyone("read", "admin")
    assert other.get_acls(f"{root}/q/item00005")[0] == OPEN_ACL_UNSAFE


def test_the_acl_editor_passes_over_a_node_that_goes(client, other, root):
    queue(client, root, 3)
    operator = Agreeing(lambda: other.delete(f"{root}/q/item00001"))
    replace_acl(client, root, client.get_acl(root)[1], NO_WRITE, operator, recursive=True)
    for path in (root, f"{root}/q/item00002"):
        assert other.get_acls(path)[0][0].perms == NO_WRITE[0].permissions


def test_an_acl_reaches_below_nodes_that_it_makes_readable(client, other, root):
    other.create(f"{root}/a/b/c", makepath=True)
    hidden = [f"{root}/a", f"{root}/a/b"]
    for path in hidden:
        other.set_acls(path, anyone("admin"))
    applied(client, edits.plan_set_acl(client, root, NO_WRITE, Job(), recursive=True))
    for path in (*hidden, f"{root}/a/b/c"):
        assert other.get_acls(path)[0][0].perms == NO_WRITE[0].permissions
    assert len(history(client)) == 1


@pytest.mark.parametrize("protected", [False, True])
def test_set_of_a_hot_node_records_what_it_replaced(racing, other, root, protected):
    rival = counting_on(other, root)
    with racing(rival, times=2, protected=protected) as busy:
        operator = Agreeing()
        options = WriteOptions(quiet=True, at_prompt=True)
        write(busy, lambda *_: edits.plan_set(busy, root, b"mine"), operator, options)
        assert other.get(root)[0] == b"mine"
        assert not any("may miss" in notice for notice in operator.notices)
        undo(busy)
    assert other.get(root)[0] == b"2"


def test_the_last_resort_records_the_read_just_ahead_of_it(server, other, root):
    rival = counting_on(other, root)

    def tap(request):
        # Until the last resort, which begins with a sync.
        if request.op in (Opcode.SET_DATA, Opcode.SYNC) and len(rival.values) < 3:
            rival()

    with Relay(server.endpoint, tap=tap) as relay, client_of(relay.endpoint) as busy:
        assert not applied(busy, edits.plan_set(busy, root, b"mine")).inexact
        undo(busy)
    assert other.get(root)[0] == b"3"


def test_a_record_is_inexact_exactly_when_it_missed_a_write(racing, other, root):
    rival = counting_on(other, root)
    with racing(rival, times=3) as busy:
        outcome = applied(busy, edits.plan_set(busy, root, b"mine"))
        undo(busy)
    assert (other.get(root)[0], outcome.inexact) in [(b"3", []), (b"2", [root])]


def test_delete_and_set_acl_of_a_hot_node(racing, other, root):
    node = other.create(f"{root}/hot")
    with racing(lambda: other.set_acls(node, OPEN_ACL_UNSAFE)) as busy:
        applied(busy, edits.plan_set_acl(busy, node, NO_WRITE, Job()))
    assert other.get_acls(node)[0][0].perms == NO_WRITE[0].permissions
    other.set_acls(node, OPEN_ACL_UNSAFE)
    with racing(counting_on(other, node)) as busy:
        applied(busy, edits.plan_delete(busy, node))
    assert not other.exists(node)


@pytest.mark.parametrize("version", [-1, 0])
def test_set_of_a_node_that_the_first_read_did_not_see(racing, other, root, version):
    """As on a server that lags until it is told to catch up."""
    node = f"{root}/new"
    with racing(lambda: other.create(node, b"theirs"), times=1, before={Opcode.SYNC}) as lagging:
        applied(lagging, edits.plan_set(lagging, node, b"mine", version))
        assert other.get(node)[0] == b"mine"
        undo(lagging)
    assert other.get(node)[0] == b"theirs"


def test_a_named_version_and_an_edit_stay_checked(racing, other, root):
    with racing(counting_on(other, root)) as busy:
        with pytest.raises(BadVersion):
            applied(busy, edits.plan_set(busy, root, b"mine", 0))
        with pytest.raises(BadVersion):
            applied(busy, edits.plan_edit(edits.read_node(busy, root), b"mine"))
        assert not history(busy)
    assert other.get(root)[0] == b"2"


def test_no_question_is_asked_about_a_missing_node(client, root):
    plan = edits.plan_set(client, f"{root}/none", b"")
    with pytest.raises(NoNode):
        write(client, plan, Agreeing(pytest.fail), WriteOptions())


@pytest.mark.zookeeper("On Keeper, zkui first reads what it supports.")
def test_a_plain_set_is_one_read_and_one_write(server, root):
    seen = []
    with Relay(server.endpoint, tap=lambda request: seen.append(request.op)) as relay:
        result = run_zkui("shell", "-server", relay.address, "set", root, "mine")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert [op for op in seen if op != Opcode.CLOSE] == [Opcode.GET_DATA, Opcode.SET_DATA]
