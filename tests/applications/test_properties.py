from tests.support.applications import json_of
from tests.support.commands import run_zkui
from tests.support.transfers import fail, succeed
from tests.support.trees import OPS_ONLY, plant
from zkui.applications.properties import Application, Loading


def test_precedence_is_springs(server, other, root):
    contexts = ["pay,eu", "pay,prod", "pay", "application,eu", "application,prod", "application"]
    plant(other, root, {f"/{name}/db/pool": name.encode() for name in [*contexts, "pay,dev"]})
    (found,) = json_of(server, "properties", "pay", "prod,eu", "--root", root)
    assert (found["key"], found["path"]) == ("db.pool", f"{root}/pay,eu/db/pool")
    assert [one["value"] for one in (found, *found["overrides"])] == contexts


def test_both_winners_are_shown_where_they_differ(server, other, root):
    nodes = {"/pay/a": b"own", "/application,prod/a": b"shared", "/application/a": b"weakest"}
    plant(other, root, {**nodes, "/pay,prod/b": b"1", "/application,eu/b": b"2"})
    words = "properties", "pay", "prod,eu", "--root", root
    found = json_of(server, *words)
    winners = [(one["bootstrap"]["value"], one["import"]["value"]) for one in found]
    assert winners == [("own", "shared"), ("1", "1")]
    lines = succeed("shell", server.address, *words).stdout.replace(root, "").splitlines()
    assert [line.split("\t") for line in lines if line[0] != "#"] == [
        ["a", "own", "/pay/a", "/application,prod/a /application/a", "bootstrap"],
        ["a", "shared", "/application,prod/a", "/pay/a /application/a", "import"],
        ["b", "1", "/pay,prod/b", "/application,eu/b", ""],
    ]


def test_an_import_puts_every_profile_first():
    contexts = Application("pay", "prod,eu", "/").contexts(Loading.IMPORT)
    own, shared = ["/pay,eu", "/pay,prod"], ["/application,eu", "/application,prod"]
    assert contexts == [*own, *shared, "/pay", "/application"]


def test_only_an_import_reads_the_default_profile(server, other, root):
    plant(other, root, {"/pay,default/a": b"1"})
    words = "properties", "pay", "--root", root
    (found,) = json_of(server, *words)
    assert (found["bootstrap"], found["import"]["value"]) == (None, "1")
    assert "a\tnot set\t\t\tbootstrap" in succeed("shell", server.address, *words).stdout


def test_the_default_context_is_one_name(server, other, root):
    plant(other, root, {"/all-apps/a": b"whole", "/all/b": b"part", "/apps-prod/c": b"part"})
    options = "--root", root, "--default-context", "all-apps", "--separator", "-"
    found = json_of(server, "properties", "pay", "prod", *options)
    assert [one["value"] for one in found] == ["whole"]


def test_nodes_become_keys_as_in_spring(server, other, root):
    nodes = {"/a": b"no key", "/a/p": b"1", "/a/p/q": b"\xff", "/a/e/leaf": None, "/a/p.q": b"2"}
    plant(other, root, {**nodes, "/all/e/leaf": b"x", "/all::default/d": b"y"})
    options = "--root", root, "--default-context", "all", "--separator", "::"
    found = json_of(server, "properties", "a", *options)
    assert [(one["key"], one["value"], one["tied"]) for one in found] == [
        ("d", "y", False),
        ("e.leaf", "", False),
        ("p", "1", False),
        ("p.q", "\ufffd", True),
    ]


def test_an_unreadable_value_still_overrides(server, other, root):
    plant(other, root, {"/application/key": b"weak", "/pay/open": b"1"})
    other.create(f"{root}/pay/key", b"strong", acl=OPS_ONLY)
    result = run_zkui("shell", server.address, "properties", "pay", "--root", root)
    assert f"key\tunreadable\t{root}/pay/key\t{root}/application/key\nopen\t1" in result.stdout
    assert result.returncode == 1


def test_a_wrong_root_is_an_error(server, root):
    assert f"{root}/pay" in fail("shell", server.address, "properties", "pay", "--root", root)
