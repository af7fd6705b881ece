"""Scripts of many shapes. In each, a few lines take turns on one node, and then on the next."""

import re

from benchmarks import checks
from benchmarks.declaring import feature
from benchmarks.stage import SCRATCH

_NEW = "new{serial}"
_CREATE, _SET = f"create NODE {_NEW}", f"set NODE {_NEW}"
_ACL = "world:anyone:cdrwa,ip:{ip}:r"
_SET_ACL = f"setAcl NODE {_ACL}"


def script(name, lines, *holds, filled=False, zkcli=None, zk_shell=False, exit_status=0):
    """`holds` take the stage, the output and the number of turns.

    `filled` starts with every NODE there. `zkcli` has zkCli's lines for each line that it lacks.
    """

    def line(number, instead=None):
        node, turn = divmod(number, len(lines))
        text = (instead or {}).get(lines[turn], lines[turn])
        return text.replace("NODE", f"{SCRATCH}/n{node}") + "\n"

    def for_zk_shell(number):
        text = line(number).replace("deleteall", "rmr").replace("delete", "rm")
        return re.sub(r"setAcl (\S+) (.*),(.*)", r"set_acls \1 '\2 \3'", text)

    def before(stage, _):
        stage.with_scratch(stage.script_lines // len(lines) * filled)
        stage.file.write_text(stage.fill(_NEW))

    def check(stage, run):
        return all(each(stage, run.output, stage.script_lines // len(lines)) for each in holds)

    return feature(
        f"a script of {{lines:,}} {name}",
        check,
        before,
        shell=line,
        zkcli=lambda number: line(number, zkcli),
        zk_shell=zk_shell and for_zk_shell,
    )._replace(exit_status=exit_status)


def _leaves(nodes_a_turn):
    return lambda stage, _, turns: stage.size_of(SCRATCH) == turns * nodes_a_turn + 1


def _prints(text):
    return lambda stage, output, turns: output.count(stage.fill(text)) == turns


def _all_set(stage, _, turns):
    return checks.was_set(stage, 0) and checks.was_set(stage, turns - 1)


def _acls_set(stage, _, turns):
    return checks.have_new_acl(stage, f"{SCRATCH}/n0", f"{SCRATCH}/n{turns - 1}")


def _first_set(stage, *_):
    return checks.was_set(stage, 0)


SCRIPTS = (
    script("`get`s", ["get NODE"], _prints("old-value"), filled=True, zk_shell=True),
    script("`set`s", [_SET], _all_set, filled=True, zk_shell=True),
    script("`create`s", [_CREATE], _all_set, _leaves(1), zk_shell=True),
    script("`delete`s", ["delete NODE"], _leaves(0), filled=True, zk_shell=True),
    script("`deleteall`s", ["deleteall NODE"], _leaves(0), filled=True, zk_shell=True),
    script("`setAcl`s", [_SET_ACL], _acls_set, filled=True, zk_shell=True),
    script(
        "mixed lines",
        ["create NODE x", _SET, "get NODE", "ls NODE", "delete NODE"],
        _leaves(0),
        _prints(_NEW),
        zk_shell=True,
    ),
    script("lines: `create`, `setAcl`", [_CREATE, _SET_ACL], _all_set, _acls_set),
    script("lines: `setAcl`, `set`", [_SET_ACL, _SET], _all_set, _acls_set, filled=True),
    script("lines: `set`, `get`", [_SET, "get NODE"], _prints(_NEW), filled=True),
    script("lines: `get`, `delete`", ["get NODE", "delete NODE"], _leaves(0), filled=True),
    script(
        "lines: `set` and `setAcl` of one node",
        [f"set {SCRATCH}/n0 {_NEW}", f"setAcl {SCRATCH}/n0 {_ACL}"],
        _first_set,
        filled=True,
    ),
    script("lines: `create` with an ACL, `set`", [f"create NODE x {_ACL}", _SET], _all_set),
    script("lines: `deleteall`, `create`", ["deleteall NODE", _CREATE], _all_set, filled=True),
    script("`create -s`s", [f"create -s {SCRATCH}/s- x"], _leaves(1)),
    script(
        "`create -p`s",
        ["create -p NODE/a x"],
        _leaves(2),
        zkcli={"create -p NODE/a x": "create NODE ''\ncreate NODE/a x"},
    ),
    script(
        "`set --file`s",
        ["set --file {file} NODE"],
        _all_set,
        filled=True,
        zkcli={"set --file {file} NODE": _SET},
    ),
    script("`setAcl -R`s", [f"setAcl -R NODE {_ACL}"], _acls_set, filled=True),
    script("`ls -R`s", ["ls -R NODE"], _prints(f"{SCRATCH}/n"), filled=True),
    script(
        "lines: `set`, a `create` that fails",
        [_SET, "create NODE x"],
        _all_set,
        _prints("already exists"),
        filled=True,
        exit_status=1,
    ),
    script(
        "lines: `create`, a `set` that fails",
        [_CREATE, "set NODE/missing x"],
        _all_set,
        _prints("does not exist"),
        exit_status=1,
    ),
)
