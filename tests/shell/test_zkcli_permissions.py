"""Which error a write meets under each ACL, through the real zkCli and through zkui."""

import pytest

from tests.support.servers import Server
from tests.support.zkcli import SUPERUSER_OPTION, through_both
from zkui.connections.errors import ServerError

PERMISSIONS = ["cdrwa", "r", "cdwa", "dra", "rw", "c"]
COMMANDS = [
    "set {top}/node new",
    "set -v 7 {top}/node new",
    "set {top}/none new",
    "set -v 7 {top}/none new",
    "setAcl -v 7 {top}/node world:anyone:cdrwa",
    "setAcl {top}/none world:anyone:cdrwa",
    "setAcl {top}/none auth::cdrwa",
    "setAcl -v 7 {top}/node auth::cdrwa",
    "create {top}/node",
    "create {top}/node data auth::cdrwa",
    "create {top}/none/below",
    "delete {top}/none",
    "delete {top}/none/below",
    "delete -v 7 {top}/none",
    "delete -v 7 {top}/node",
    "delete -v 7 {top}",
    "delete {top}",
    "deleteall {top}/none",
    "setAcl {top}/node world:anyone:cdwa",
    "delete {top}/node",
]
KEEPER_CODES = [*range(-8, 0), -12, -13, -14, *range(-103, -99), -108, *range(-115, -109)]
KEEPER_CODES += [*range(-125, -117), -127]


def matrix(name):
    for outer in PERMISSIONS:
        for inner in PERMISSIONS:
            top = f"/{name}-{outer}-{inner}"
            yield f"create {top}"
            yield f"create {top}/node old world:anyone:{inner}"
            yield f"setAcl {top} world:anyone:{outer}"
            yield from (command.format(top=top) for command in COMMANDS)
    yield from (f"create /{name}{path}" for path in ("", "/a", "/a/b"))
    yield f"setAcl /{name}/a world:anyone:a"
    yield f"setAcl -R /{name} world:anyone:cdra"


def test_every_error_is_the_one_that_zkcli_gives(classpath_39):
    # While a script has a watch, each of its writes goes by itself.
    script = "\n".join([*matrix("batched"), "stat -w /zookeeper", *matrix("single")])
    with Server(java_options=[SUPERUSER_OPTION], classpath=classpath_39) as server:
        zkcli, zkui = through_both(server, classpath_39, script)
    assert sum("Insufficient permission" in line for line in zkcli.errors) > 300
    errors = [line for line in zkui.errors if not line.endswith("so this cannot be undone.")]
    assert errors == zkcli.errors
    assert zkui.tree == zkcli.tree


@pytest.mark.parametrize("code", KEEPER_CODES)
def test_every_error_code_has_words(code):
    assert "error code" not in str(ServerError.by_code.get(code, ServerError)(code, "/a"))
