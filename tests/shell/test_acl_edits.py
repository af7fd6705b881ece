"""`getAcl -R`, `find --acl`, and setAcl's --add, --remove, --replace-id and --dry-run."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kazoo.exceptions import NoAuthError
from kazoo.security import make_acl, make_digest_acl, make_digest_acl_credential

from tests.support.commands import run_zkui
from tests.support.prompt import Prompt
from tests.support.shells import run_here, run_lines
from tests.support.witness import witness
from zkui.shell import runner
from zkui.znodes.acl import AclEntry
from zkui.znodes.acl_edits import AclEdit, EntryPattern

OLD, NEW, BOB = (
    f"digest:{make_digest_acl_credential(*login)}"
    for login in (("app", "old-sesame"), ("app", "new-sesame"), ("bob", "b"))
)
LOGIN = "addauth digest app:old-sesame"
TREE = {
    "/app": f"{OLD}:cdrwa,world:anyone:r",
    "/app/db": f"{OLD}:cdrwa,{BOB}:rw",
    "/app/open": "world:anyone:cdrwa",
}


@pytest.fixture
def shell(server, other, root):
    app = make_digest_acl("app", "old-sesame", all=True)
    other.add_auth("digest", "app:old-sesame")
    other.create(f"{root}/app", acl=[app, make_acl("world", "anyone", read=True)])
    bob = make_digest_acl("bob", "b", read=True, write=True)
    other.create(f"{root}/app/db", b"url", acl=[app, bob])
    other.create(f"{root}/app/open")
    return lambda *lines: run_lines(server.address + root, LOGIN, *lines)


def acls_in(kazoo, root):
    def spelt(path):
        entries = kazoo.get_acls(root + path)[0]
        return ",".join(str(AclEntry(e.id.scheme, e.id.id, e.perms)) for e in entries)

    return {path: spelt(path) for path in TREE}


def test_get_acl_lists_a_subtree_on_a_server_and_in_its_export(shell, tmp_path):
    lines, file = "".join(f"{p}\t{acl}\n" for p, acl in TREE.items()), tmp_path / "app.yaml"
    assert shell("ls /app/db", "getAcl -R /app", f"export /app -o {file}").stdout == f"[]\n{lines}"
    first, *rest = run_zkui("shell", file, "getAcl", "-R", ".").stdout.splitlines()
    assert [line.split("\t")[1] for line in (first, *rest)] == list(TREE.values())
    found = json.loads(run_zkui("shell", file, "find", "--acl", "digest:bob", "--json").stdout)
    assert [node["acl"] for node in found] == [
        [{"scheme": "digest", "id": BOB.removeprefix("digest:"), "permissions": "rw"}]
    ]


def test_a_file_with_no_acls_says_so(tmp_path):
    (file := tmp_path / "plain.yaml").write_text("a: 1\n")
    result = run_zkui("shell", file, "find", "/", "--acl", "w")
    assert (result.returncode, "records no ACL" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("flags", "found"),
    [
        ("--acl world:anyone:cdw", {"/app/open": TREE["/app/open"]}),
        ("--acl w", TREE | {"/app": f"{OLD}:cdrwa"}),
        ("--acl digest:bob", {"/app/db": f"{BOB}:rw"}),
        (f"--acl {BOB}:w --values", {"/app/db": f"{BOB}:rw\turl"}),
        ("--acl digest:bob:a", {}),
        (f"--acl {NEW}", {}),
        ("--acl digest:* --acl world:anyone", {"/app": TREE["/app"]}),
    ],
)
def test_find_by_acl(shell, flags, found):
    result = shell(f"find /app {flags}")
    assert result.returncode == 0
    assert dict(line.split("\t", 1) for line in result.stdout.splitlines()) == found


@pytest.mark.parametrize(
    ("flags", "changed"),
    [
        (f"--add {BOB}:r", {p: f"{TREE[p]},{BOB}:r" for p in ("/app", "/app/open")}),
        ("--remove digest:bob:w", {"/app/db": f"{OLD}:cdrwa,{BOB}:r"}),
        ("--remove digest:bob --exclude db", {}),
        (
            f"--remove world:anyone,digest:bob --add {OLD}:cdrwa",
            dict.fromkeys(TREE, f"{OLD}:cdrwa"),
        ),
        (f"--replace-id {BOB}={OLD}", {"/app/db": f"{OLD}:cdrwa"}),
    ],
)
def test_an_edit_keeps_the_other_entries_and_is_one_undo(shell, other, root, flags, changed):
    result = shell("ls /", f"setAcl -R /app {flags} --yes", f"setAcl -R /app {flags} --yes")
    assert (result.returncode, acls_in(other, root)) == (0, TREE | changed)
    assert result.stderr.endswith("Nothing to change.\n")
    if changed:
        assert shell("undo --yes").returncode == 0
    assert acls_in(other, root) == TREE


def test_one_node_is_edited_once_among_a_scripts_other_lines(shell, other, root):
    result = shell("ls /", "ls /", f"setAcl /app --add {BOB}:r -v 0 -s --yes", "ls /")
    assert (result.stderr.count("Done"), "aclVersion = 1\n" in result.stdout) == (1, True)
    assert acls_in(other, root) == TREE | {"/app": f"{TREE['/app']},{BOB}:r"}


def assert_rotated(server, other, root):
    with pytest.raises(NoAuthError):
        other.get(f"{root}/app/db")
    with witness(server) as renewed:
        renewed.add_auth("digest", "app:new-sesame")
        assert acls_in(renewed, root) == {p: acl.replace(OLD, NEW) for p, acl in TREE.items()}


def test_a_script_rotates_a_password_once_it_has_the_new_login(server, shell, other, root):
    rotate = f"setAcl -R /app --replace-id digest:app={NEW}"
    refused = shell(f"{rotate} --yes")
    assert (refused.returncode, acls_in(other, root)) == (1, TREE)
    assert "would lock you out of /app" in refused.stderr
    assert "would lock you out of /app" in shell(f"{rotate} --dry-run").stdout
    assert shell("addauth digest app:new-sesame", f"{rotate} --yes").returncode == 0
    assert_rotated(server, other, root)
    assert shell("addauth digest app:new-sesame", "undo --yes").returncode == 0
    assert acls_in(other, root) == TREE


def test_a_lockout_can_be_allowed(server, shell, other, root):
    assert shell(f"setAcl -R /app --replace-id {OLD}={NEW} --allow-lockout --yes").returncode == 0
    assert_rotated(server, other, root)


def test_the_prompt_asks_for_the_password_and_keeps_it_nowhere(
    server, shell, other, root, tmp_path
):
    prompt = Prompt(server.address + root)
    with contextlib.closing(prompt.child):
        prompt.ready().run(LOGIN)
        prompt.type("setAcl -R /app --replace-id digest:app\r")
        for question, answer in (
            ("New password for app:", "new-sesame"),
            ("The same again:", "new-sesame"),
            ("[y/N]", "y"),
        ):
            prompt.sees(question)
            prompt.type(f"{answer}\r")
        prompt.sees("Done: 2 ACLs changed")
        assert b"new-sesame" not in prompt.output
    assert_rotated(server, other, root)
    stored = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    assert stored
    assert not any(b"sesame" in content for content in stored)


@pytest.mark.parametrize(
    "line",
    [
        "setAcl -R /app --replace-id digest:app=digest:app:hunter2",
        f"setAcl -R /app --replace-id digest:app:hunter2={NEW}",
        "setAcl -R /app --replace-id digest:app=app:hunter2",
        "setAcl -R /app --replace-id digest:app=auth:app:hunter2",
        "setAcl -R /app --replace-id digest:app app:hunter2",
        "setAcl -R --replace-id digest:app app:hunter2",
        "setAcl -R /app --replace-id app:hunter2",
        "setAcl -R /app --add digest:app:hunter2:r",
        "setAcl -R /app --add app:hunter2:r",
        "setAcl -R /app --remove digest:app:hunter2",
        "find /app --acl digest:app:hunter2",
    ],
)
def test_a_password_in_an_ids_place_is_refused_and_not_repeated(shell, other, root, line):
    result = shell(f"{line} --yes")
    assert (result.returncode, acls_in(other, root)) == (1, TREE)
    assert "hunter2" not in result.stdout + result.stderr
    assert runner.holds_secret(line.split())


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("setAcl -R /app --remove world:anyone --yes", "/app/open. No entry would be left"),
        (f"setAcl -R /app --replace-id digest:ap={NEW} --yes", "No ACL here has the id"),
        ("setAcl -R /app --replace-id digest:app --yes", "No password was typed"),
        ("setAcl -R /app --remove digest:app:a --yes", "would lock you out"),
        ("setAcl -R /app --remove digest:bob", "Add --yes"),
        ("setAcl /app/db --remove digest:bob -v 7 --yes", "version No is not valid"),
        ("setAcl /none --remove digest:bob --yes", "Node does not exist"),
        ("setAcl -R /app world:anyone:r --exclude db", "--exclude goes with"),
    ],
)
def test_refusals(shell, other, root, line, said):
    result = shell(line)
    assert (result.returncode, acls_in(other, root)) == (1, TREE)
    assert said in result.stderr


def test_a_subtree_that_cannot_be_read_refuses_the_whole_edit(server, shell, other, root):
    result = run_lines(server.address, f"setAcl -R {root} --add {BOB}:r --yes")
    assert (result.returncode, acls_in(other, root)) == (1, TREE)
    assert len(other.get_acls(root)[0]) == 1


def test_a_dry_run_of_zkclis_form(shell, other, root):
    result = shell("setAcl -R /app world:anyone:r --dry-run")
    assert "3 ACLs to change" in result.stdout
    assert "would lock you out" in result.stdout
    assert acls_in(other, root) == TREE


def test_an_acl_set_after_the_plan_stays_and_a_deleted_node_is_passed_over(client, other, root):
    a, b = other.create(f"{root}/a"), other.create(f"{root}/b")
    theirs = [make_acl("world", "anyone", read=True, admin=True)]
    line = f"setAcl -R {root} --add {BOB}:r"
    assert run_here(client, line, lambda: other.set_acls(a, theirs)).failed
    assert other.get_acls(a)[0] == theirs
    line = f"setAcl -R {root} --add {BOB}:rw"
    assert not run_here(client, line, lambda: other.delete(b)).failed
    assert [entry.perms for entry in other.get_acls(a)[0]] == [theirs[0].perms, 3]


ENTRIES = st.builds(AclEntry, st.just("sasl"), st.sampled_from("xyz"), st.integers(1, 31))


@given(st.lists(ENTRIES, min_size=1), ENTRIES, ENTRIES)
def test_an_edit_grants_just_what_was_asked(acl, added, removed):
    def grants(entries):
        return {(entry.id, letter) for entry in entries for letter in entry.letters}

    edit = AclEdit(remove=[EntryPattern(*removed)], add=[added])
    edited = edit.apply(tuple(acl))
    assert grants(edited) == grants(acl) - grants([removed]) | grants([added])
    assert edit.apply(edited) == edited
