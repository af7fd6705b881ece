"""A plan as JSON, from every command that shows one."""

import json

import pytest

from tests.support.commands import run_zkui
from tests.support.transfers import tree_of

CHANGES = [
    {"action": "set_data", "path": "/to/a", "old_data": "1", "data": "2"},
    {"action": "delete", "path": "/to/b", "old_data": "x", "old_acl": ["world:anyone:cdrwa"]},
]


@pytest.fixture
def at(server, other, root):
    for path, data in ("/from/a", b"2"), ("/to/a", b"1"), ("/to/b", b"x"):
        other.create(root + path, data, makepath=True)
    return server.address + root


def plan_of(*words):
    result = run_zkui(*words)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_copy_is_planned_applied_repeated_and_undone(at, other, root):
    before, copy = tree_of(other, root), ("copy", f"{at}:/from", f"{at}:/to", "--prune", "--json")
    plan = plan_of(*copy, "--dry-run")
    assert plan == {
        "description": f"copy {at}:/from to {at}:/to",
        "dry_run": True,
        "applied": False,
        "counts": {"set_data": 1, "delete": 1},
        "unchanged": 1,
        "notes": [],
        "changes": CHANGES,
    }
    assert tree_of(other, root) == before
    assert plan_of(*copy, "--yes") == plan | {"dry_run": False, "applied": True}
    assert other.get(f"{root}/to/a")[0] == b"2"
    again = plan_of(*copy, "--yes")
    assert (again["applied"], again["changes"]) == (False, [])
    assert plan_of("undo", at, "--json", "--yes")["counts"] == {"set_data": 1, "create": 1}
    assert tree_of(other, root) == before


def test_a_plan_that_is_not_agreed_to_prints_no_json(at):
    result = run_zkui("copy", f"{at}:/from", f"{at}:/to", "--json")
    assert (result.returncode, result.stdout) == (1, "")


@pytest.mark.parametrize(
    ("words", "counts"),
    [
        (["deleteall", "/to"], {"delete": 3}),
        (["mv", "/from", "/new"], {"create": 2, "delete": 2}),
        (["txn", "check /to/b 0", "set /to/a 3"], {"check": 1, "set_data": 1}),
    ],
)
def test_the_shells_plans(at, words, counts):
    dry = plan_of("shell", "--json", at, *words, "--dry-run")
    done = plan_of("shell", at, *words, "--json", "--yes", "--no-undo")
    assert (dry["counts"], done["applied"], done["changes"]) == (counts, True, dry["changes"])


def test_a_script_gets_json_only_from_the_writes_that_ask_for_it(at):
    script = "deleteall /to/a\ndeleteall /to/b --json\ndeleteall /from\n"
    result = run_zkui("shell", "--json", at, input=script)
    assert json.loads(result.stdout)["changes"] == CHANGES[1:]
