"""New nodes are no more open than what is above them, unless the plan says so."""

import pytest
from kazoo.exceptions import NoAuthError
from kazoo.security import make_acl, make_digest_acl

from tests.support.clients import client_of
from tests.support.shells import run_lines
from tests.support.subtrees import planned
from tests.support.transfers import finish, on_terminal
from zkui.job import Job
from zkui.writes.edits import plan_set_acl
from zkui.writes.exposure import note_exposure
from zkui.znodes import acl

OPS = f"digest:{acl.digest_id('ops', 'pw')}"
LOGIN = "addauth digest ops:pw"


@pytest.fixture
def locked(other, root):
    return other.create(f"{root}/locked", acl=[make_digest_acl("ops", "pw", all=True)])


def notes(client, plan):
    note_exposure(client, plan)
    return [note for note in plan.notes if "More open" in note]


@pytest.mark.parametrize(
    "lines",
    [
        ["create -p {0}/a/leaf secret"],
        ["create -p {0}/a", "create -p {0}/a/leaf secret"],
        ["txn 'create -p {0}/a/leaf secret'"],
    ],
)
def test_create_p_locks_the_leaf_too(server, other, locked, lines):
    ran = run_lines(server.address, LOGIN, *(line.format(locked) for line in lines))
    assert ran.returncode == 0
    with pytest.raises(NoAuthError):
        other.get(f"{locked}/a/leaf")
    other.add_auth("digest", "ops:pw")
    assert other.get(f"{locked}/a/leaf")[0] == b"secret"


def test_create_p_under_a_parent_that_the_same_txn_locks(server, other, root):
    steps = f"'create {root}/a x {OPS}:cdrwa' 'create -p {root}/a/b/leaf secret'"
    assert run_lines(server.address, LOGIN, f"txn {steps}").returncode == 0
    for path in f"{root}/a/b", f"{root}/a/b/leaf":
        with pytest.raises(NoAuthError):
            other.get(path)


def test_create_p_does_not_guess_a_hidden_acl(server, other, root):
    entries = [make_acl("world", "anyone", create=True), make_digest_acl("ann", "pw", all=True)]
    top = other.create(f"{root}/drop", acl=entries)
    ran = run_lines(server.address, f"create -p {top}/a/leaf secret")
    assert (ran.returncode, other.exists(f"{top}/a")) == (1, None)
    assert "Give the node's ACL" in ran.stderr


def test_a_plain_create_is_open_and_a_script_hears_nothing_new(server, other, locked):
    ran = run_lines(server.address, LOGIN, f"create {locked}/a public")
    assert other.get(f"{locked}/a")[0] == b"public"
    assert "More open" not in ran.stdout + ran.stderr


def test_the_prompt_says_so(server, other, root):
    top = other.create(f"{root}/top", acl=[make_acl("world", "anyone", create=True, read=True)])
    child = on_terminal("shell", server.address)
    child.sendline(f"create {top}/a x")
    child.expect_exact("More open than its parent")
    child.sendline("quit")
    assert finish(child)[0] == 0


def test_a_plan_names_the_topmost_of_what_it_opens(server, locked):
    private, shared = acl.parse(f"{OPS}:cdrwa"), acl.parse(f"{OPS}:cdrwa,ip:10.0.0.0/8:r")
    nodes = {
        "/": {"acl": private},
        "/open": b"",
        "/open/below": b"",
        "/open/private": {"acl": private},
        "/own": {"acl": acl.CREATOR},
        "/shared": {"acl": shared},
        "/shared/host": {"acl": acl.parse("ip:10.1.2.3:r")},
    }
    with client_of(server.endpoint, login="ops:pw") as client:
        assert notes(client, planned(client, f"{locked}/x", nodes)) == [
            f"More open than their parents: {locked}/x/open, {locked}/x/shared."
        ]
        assert notes(client, planned(client, f"{locked}/x", {"/": b"", "/a": b""})) == [
            f"More open than its parent: {locked}/x."
        ]


def test_an_acl_is_named_only_if_it_opens_something(server, other, locked):
    other.add_auth("digest", "ops:pw")
    entries = [make_acl("world", "anyone", read=True), make_digest_acl("ops", "pw", all=True)]
    path = other.create(f"{locked}/a", acl=entries)
    with client_of(server.endpoint, login="ops:pw") as client:
        narrower = acl.parse(f"{OPS}:cdrwa,ip:10.0.0.1:r")
        assert not notes(client, plan_set_acl(client, path, narrower, Job()))
        assert notes(client, plan_set_acl(client, path, acl.OPEN, Job()))
