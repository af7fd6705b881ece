"""The question before a write promises an undo exactly where a plain undo then restores it all."""

import contextlib

import pytest
from kazoo.security import make_acl, make_digest_acl

from tests.support.clients import client_of
from tests.support.releases import ON_KEEPER
from tests.support.subtrees import applied, contents, planned, undo
from tests.support.witness import witness
from zkui.errors import ZkuiError
from zkui.job import Job
from zkui.writes import edits
from zkui.writes.undo.limits import undo_caveat
from zkui.znodes import acl


def anyone(letters):
    names = {"c": "create", "d": "delete", "r": "read", "w": "write", "a": "admin"}
    return [
        make_acl("world", "anyone", **{names[letter]: True for letter in letters}),
        make_digest_acl("judge", "pw", all=True),
    ]


def delete_all(client, root):
    return edits.plan_delete_all(client, f"{root}/top", Job())


def delete_one(client, root):
    return edits.plan_delete(client, f"{root}/top/a")


def create(letters):
    spelt = acl.parse(f"world:anyone:{letters},digest:{acl.digest_id('judge', 'pw')}:cdrwa")
    return lambda client, root: planned(client, f"{root}/top/new", {"/": {"acl": spelt}})


def set_acl(letters):
    spelt = acl.parse(f"world:anyone:{letters},digest:{acl.digest_id('judge', 'pw')}:cdrwa")
    return lambda client, root: edits.plan_set_acl(client, f"{root}/top/a", spelt, Job())


CASES = {
    "nothing in the way": ({}, delete_all, ""),
    "a masked digest": ({"/top/a": "cdrw"}, delete_all, "--acl"),
    "an ephemeral": ({}, delete_all, "1 ephemeral node"),
    "an unreadable node": ({"/top/a": "w"}, delete_one, "cannot be undone"),
    "a parent without CREATE": ({"/top": "dr"}, delete_one, "needs CREATE"),
    "a parent that undo can open": ({"/top": "dra"}, delete_one, ""),
    "a restored parent without CREATE": ({"/top": "dra"}, delete_all, ""),
    "a parent without DELETE": ({"/top": "cra"}, create("cdrwa"), ""),
    "a parent without DELETE or ADMIN": ({"/top": "cr"}, create("cdrwa"), "needs DELETE"),
    "a new node without READ": ({}, create("cdwa"), "needs READ"),
    "an ACL without ADMIN": ({}, set_acl("cdrw"), "needs ADMIN"),
    "an ACL without READ": ({}, set_acl("a"), "needs READ"),
    "an ACL with both": ({}, set_acl("ra"), ""),
}


@pytest.mark.parametrize("case", CASES)
def test_the_caveat_agrees_with_undo(server, root, case):
    letters, planner, said = CASES[case]
    if case == "a masked digest" and ON_KEEPER:
        said = ""
    with witness(server) as judge, client_of(server.endpoint, login="ops:pw") as client:
        judge.add_auth("digest", "judge:pw")
        judge.create(f"{root}/top/a", b"value", makepath=True)
        if case == "an ephemeral":
            judge.create(f"{root}/top/e", ephemeral=True)
        for path, each in letters.items():
            judge.set_acls(root + path, anyone(each))

        def state():
            found = contents(judge, root)
            return {p: (found[p], judge.get_acls((root + p).rstrip("/"))[0]) for p in found}

        before, plan = state(), planner(client, root)
        caveat = undo_caveat(client, plan, record=True)
        applied(client, plan)
        assert state() != before
        with contextlib.suppress(ZkuiError):
            undo(client)
        assert (state() == before) == (not caveat)
        assert said in caveat and bool(said) == bool(caveat)
