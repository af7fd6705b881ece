"""No code can write around the policy."""

import ast
from pathlib import Path

import pytest

import zkui
from tests.support.clients import client_of
from zkui.connections.errors import ReadOnly, Refused
from zkui.connections.requests import WRITES
from zkui.ensemble.membership import Reconfiguration, reconfigure

SOURCE = Path(zkui.__file__).parent
BUILDERS = {"create", "set_data", "set_acl", "delete", "check", "multi", "reconfig"}


def write_requests_in(file):
    forbidden = {"requests": BUILDERS, "Opcode": {op.name for op in WRITES}}
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            if node.attr in forbidden.get(node.value.id, ()):
                yield node.attr
        elif isinstance(node, ast.ImportFrom) and node.module == "zkui.connections.requests":
            yield from BUILDERS & {alias.name for alias in node.names}


def test_only_the_writes_package_builds_write_requests():
    packages = {
        file.relative_to(SOURCE).parts[0]
        for file in SOURCE.rglob("*.py")
        if any(write_requests_in(file))
    }
    # The client defines the requests, and the demo fills a server of its own.
    assert packages == {"writes", "connections", "demo"}


@pytest.mark.parametrize(
    ("setting", "confirmed", "error", "words"),
    [("read_only", True, ReadOnly, "read-only"), ("protected", False, Refused, "protected")],
)
def test_a_reconfiguration_obeys_the_profile(server, setting, confirmed, error, words):
    with client_of(server.endpoint, **{setting: True}) as client, pytest.raises(error, match=words):
        reconfigure(client, Reconfiguration(leaving="2"), confirmed=confirmed)
