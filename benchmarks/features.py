"""Each feature: what every tool is told, the state that it starts from, and what it must leave.

Lines and keys are templates, which `Stage.fill` completes.
"""

import json
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.stage import COPY, MOVED, SCRATCH, TREE
from benchmarks.tools import BROWSER, PEERS, TOOLS, ZK_SHELL

CLEAR = "\x05\x15"
SAVE = "\x13"
AGREE = ("y", "Done: ")


class Keys(NamedTuple):
    """In the browser, opened at `path`. A step is keys, and the text that they bring up."""

    path: str
    untimed: list
    timed: list


class Feature(NamedTuple):
    name: str
    lines: dict
    """By tool. A script is a function from a line's number to the line."""
    check: Callable
    """Takes the stage and the run. What the browser must show is in its keys."""
    before: Callable
    """Takes the stage and the tool, and is not timed."""

    def without(self, tool):
        return self._replace(lines={key: line for key, line in self.lines.items() if key != tool})


def as_it_is(stage, tool):
    pass


def feature(name, check, before=as_it_is, both=None, **lines):
    """`both` is the line of the shell and of zkCli."""
    lines = {"shell": both, "zkcli": both} | lines
    by_tool = {tool: lines.get(tool.lower().replace("-", "_")) for tool in TOOLS}
    return Feature(name, {tool: line for tool, line in by_tool.items() if line}, check, before)


def prints(holds):
    return lambda stage, run: run.tool == BROWSER or holds(stage, run.output)


def says(*texts):
    return prints(lambda stage, output: any(stage.fill(text) in output for text in texts))


def lists(number):
    """That many nodes below the top, as paths or as the lines of a drawing."""

    def holds(stage, output):
        return (output.count("── ") or output.count(f"{TREE}/")) == number(stage)

    return prints(holds)


def sums_up(stage, output):
    """zk-shell rounds the bytes to a tenth of a unit."""
    rounded = (f"{stage.bytes / 1024**power:.1f}{unit}B" for power, unit in enumerate("KMG", 1))
    return output.split()[0] in (str(stage.bytes), *rounded)


def copied(stage, _=None, top=COPY):
    last = top + stage.last.removeprefix(TREE)
    same = stage.size_of(top) == stage.count
    return same and stage.client.get(last)[0] == stage.client.get(stage.last)[0]


def exported(stage, run):
    if run.tool == ZK_SHELL:
        return len(json.loads(stage.dump.read_text())) == stage.count
    said = run.tool == BROWSER or stage.fill("Exported {count:,} nodes") in run.output
    return said and stage.file.read_bytes().endswith(b"complete: true\n")


def imported(stage, run):
    if run.tool not in PEERS:
        stage.imported = stage.client.exists(COPY).czxid
    return copied(stage)


def gone(stage, _):
    return not stage.client.exists(COPY)


def has_new_acl(stage, _):
    ends = (COPY, COPY + stage.last.removeprefix(TREE))
    wanted = stage.fill("{ip}")
    return all(any(e.id == wanted for e in stage.client.get_acl(path)[0]) for path in ends)


def scratch(count):
    return lambda stage, _: stage.with_scratch(count(stage))


def was_set(stage, number):
    return stage.client.get(f"{SCRATCH}/n{number}")[0] == stage.fill("new{serial}").encode()


def with_copy(stage, _):
    stage.with_copy()


def form(path, key, title, typed, *timed):
    """Enter starts the work that a dialog was filled in for."""
    return Keys(path, [(key, title), *typed], [("\r", timed[0]), *timed[1:]])


ONE = (
    feature(
        "`get`",
        prints(lambda stage, output: stage.client.get(stage.largest)[0].decode().strip() in output),
        both="get {node}",
        zk_shell="get {node}",
    ),
    feature(
        "`set`",
        lambda stage, _: was_set(stage, 0),
        scratch(lambda _: 1),
        both="set {scratch}/n0 new{serial}",
        zk_shell="set {scratch}/n0 new{serial}",
        browser=Keys(
            "{scratch}/n0",
            [("e", "Edit /"), (CLEAR + "new{serial}", "new{serial}")],
            [(SAVE, "→ new{serial}")],
        ),
    ),
    feature(
        "`create`",
        lambda stage, _: stage.client.exists(f"{SCRATCH}/made"),
        scratch(lambda _: 0),
        both="create {scratch}/made value",
        zk_shell="create {scratch}/made value",
        browser=form("{scratch}", "n", "New node", [("made", "made")], "─ {scratch}/made ─"),
    ),
    feature(
        "`delete`",
        lambda stage, _: stage.size_of(SCRATCH) == 1,
        scratch(lambda _: 1),
        both="delete {scratch}/n0",
        zk_shell="rm {scratch}/n0",
        browser=Keys("{scratch}/n0", [], [("d", "y yes"), AGREE]),
    ),
    feature("`stat`", says("dataLength"), both="stat {node}", zk_shell="stat {node}"),
    feature(
        "`getAcl`", says("cdrwa", "WORLD_ALL"), both="getAcl {node}", zk_shell="get_acls {node}"
    ),
    feature(
        "`ls`",
        prints(lambda stage, out: out.count("node-") == stage.client.exists(TREE).num_children),
        both="ls {tree}",
        zk_shell="ls {tree}",
    ),
)

_ALL = lists(lambda stage: stage.count - 1)
READS = (
    feature("`ls -R`", _ALL, both="ls -R {tree}", zk_shell="tree {tree}"),
    feature("`tree`", _ALL, shell="tree {tree}", zkcli="ls -R {tree}", zk_shell="tree {tree}"),
    feature(
        "`find`",
        lists(lambda stage: stage.named),
        shell="find {tree} --name *{name}",
        zk_shell="find {tree} {name}$",
    ),
    feature(
        "`grep`",
        lists(lambda stage: stage.needles),
        shell="grep {needle} {tree}",
        zk_shell="grep {tree} {needle}",
        browser=Keys(
            "{tree}",
            [("f", "Find under"), ("{needle}", "{needle}")],
            [("\x07", "│ {matches} in {count:,} nodes")],
        ),
    ),
    feature(
        "`du`",
        prints(sums_up),
        shell="du {tree}",
        zk_shell="du {tree}",
        browser=Keys("{tree}", [], [("S", "Sizes in {tree}")]),
    ),
)

TRANSFERS = (
    feature(
        "`export`",
        exported,
        lambda stage, tool: stage.without_file(tool),
        command="export {at}:{tree} -o {file}",
        shell="export {tree} -o {file}",
        zk_shell="cp {tree} {dump}{tree} true true",
        browser=form(
            "{tree}", "E", "Export /", [(CLEAR + "{file}", "{file}")], "Exported {count:,} nodes"
        ),
    ),
    feature(
        "`import`",
        imported,
        lambda stage, tool: (stage.with_file(tool), stage.without_copy()),
        command="import {file} {at}:{copy} --yes",
        shell="import {file} {copy} --yes",
        zk_shell="cp {dump}{tree} {copy} true true",
        browser=form(
            "{tree}",
            "I",
            "The plan is",
            [("{file}\t" + CLEAR + "{copy}", "{copy}")],
            "y yes",
            AGREE,
        ),
    ),
    feature(
        "`diff`",
        says("No differences.", "Branches are equal."),
        with_copy,
        command="diff {at}:{tree} {at}:{copy}",
        shell="diff {tree} {copy}",
        zk_shell="diff {tree} {copy}",
        browser=form("{tree}", "D", "Compare /", [("\t{copy}", "{copy}")], "No differences"),
    ),
    feature(
        "`diff` with a file",
        says("No differences."),
        lambda stage, tool: (stage.with_file(tool), stage.with_copy()),
        command="diff {file} {at}:{copy}",
    ),
    feature(
        "`undo`",
        gone,
        lambda stage, _: stage.with_import(),
        command="undo {at} --yes",
        shell="undo --yes",
        browser=Keys("{tree}", [], [("u", "y yes"), AGREE]),
    ),
    feature(
        "`copy`",
        copied,
        lambda stage, _: stage.without_copy(),
        command="copy {at}:{tree} {at}:{copy} --yes",
        shell="cp {tree} {copy} --yes",
        zk_shell="cp {tree} {copy} true true",
        browser=form("{tree}", "c", "Copy /", [(CLEAR + "{copy}", "{copy}")], "y yes", AGREE),
    ),
)

CHANGES = (
    feature(
        "`mv`",
        lambda stage, run: gone(stage, run) and copied(stage, top=MOVED),
        with_copy,
        shell="mv {copy} {moved} --yes",
        browser=form("{copy}", "m", "Move or", [(CLEAR + "{moved}", "{moved}")], "y yes", AGREE),
    ),
    feature(
        "`deleteall`",
        gone,
        with_copy,
        both="deleteall {copy}",
        zk_shell="rmr {copy}",
        browser=Keys("{copy}", [], [("d", "y yes"), AGREE]),
    ),
    feature(
        "`deleteall --no-undo`",
        gone,
        with_copy,
        shell="deleteall {copy} --no-undo",
        zkcli="deleteall {copy}",
        zk_shell="rmr {copy}",
    ),
    feature(
        "`setAcl -R`",
        has_new_acl,
        with_copy,
        both="setAcl -R {copy} world:anyone:cdrwa,ip:{ip}:r",
        zk_shell="set_acls {copy} 'world:anyone:cdrwa ip:{ip}:r' true",
    ),
)


def script(name, check, filled, *lines):
    """The lines take turns, all on one node and then on the next."""

    def line(number):
        return f"{lines[number % len(lines)]}\n".replace(
            "NODE", f"{SCRATCH}/n{number // len(lines)}"
        )

    before = scratch(lambda stage: stage.script_lines * filled)
    peer = lambda number: line(number).replace("delete", "rm")  # noqa: E731
    return feature(f"a script of {{lines:,}} {name}", check, before, both=line, zk_shell=peer)


def _all_set(stage, _):
    return stage.size_of(SCRATCH) == stage.script_lines + 1 and all(
        was_set(stage, number) for number in (0, stage.script_lines - 1)
    )


def _emptied(stage, _):
    return stage.size_of(SCRATCH) == 1


def _mixed(stage, run):
    read = run.output.count(stage.fill("new{serial}"))
    return _emptied(stage, run) and read == stage.script_lines // 5


_CREATE, _SET = "create NODE new{serial}", "set NODE new{serial}"
SCRIPTS = (
    script(
        "`get`s",
        prints(lambda stage, output: output.count("old-value") == stage.script_lines),
        True,
        "get NODE",
    ),
    script("`set`s", _all_set, True, _SET),
    script("`create`s", _all_set, False, _CREATE),
    script("`delete`s", _emptied, True, "delete NODE"),
    script(
        "mixed lines", _mixed, False, "create NODE x", _SET, "get NODE", "ls NODE", "delete NODE"
    ),
)


def view(line, key, text, before=as_it_is, typed=(), **lines):
    keys = Keys("/", list(typed), [(key, text)])
    return feature(f"`{line.split()[0]}`", says(text), before, shell=line, browser=keys, **lines)


def _inhabited(stage, _):
    stage.with_applications()


ADMIN = (
    view("status", "1", "Healthy", command="status {at}"),
    view("sessions", "2", " ephemerals"),
    view("watches", "3", ", as of "),
    view("quotas", "4", "No quotas"),
    view("members", "5", "is standalone"),
    feature("`4lw mntr`", says("zk_znode_count"), shell="4lw mntr", zk_shell="mntr"),
)
APPLICATIONS = (
    view("locks /", "6", "100 locks under", _inhabited),
    view("services /", "7", "500 instances under", _inhabited),
    view("properties pay", "pay\r", "1,020 properties from", _inhabited, [("8", "Profiles")]),
)


def named(*names):
    by_name = {each.name.replace("`", ""): each for each in (*ONE, *READS, *TRANSFERS, *CHANGES)}
    return [by_name[name] for name in names]
