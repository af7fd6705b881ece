"""Each feature: what every tool is told, the state that it starts from, and what it must leave."""

from benchmarks import checks
from benchmarks.declaring import Keys, as_it_is, feature, form
from benchmarks.stage import MOVED, SCRATCH, TREE

CLEAR = "\x05\x15"
SAVE = "\x13"
AGREE = ("y", "Done: ")


def scratch(count):
    return lambda stage, _: stage.with_scratch(count(stage))


def with_copy(stage, _):
    stage.with_copy()


ONE = (
    feature(
        "`get`",
        checks.prints(
            lambda stage, output: stage.client.get(stage.largest)[0].decode().strip() in output
        ),
        both="get {node}",
        zk_shell="get {node}",
    ),
    feature(
        "`set`",
        lambda stage, _: checks.was_set(stage, 0),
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
    feature("`stat`", checks.says("dataLength"), both="stat {node}", zk_shell="stat {node}"),
    feature(
        "`getAcl`",
        checks.says("cdrwa", "WORLD_ALL"),
        both="getAcl {node}",
        zk_shell="get_acls {node}",
    ),
    feature(
        "`ls`",
        checks.prints(
            lambda stage, out: out.count("node-") == stage.client.exists(TREE).num_children
        ),
        both="ls {tree}",
        zk_shell="ls {tree}",
    ),
)

_ALL = checks.lists(lambda stage: stage.count - 1)
READS = (
    feature("`ls -R`", _ALL, both="ls -R {tree}", zk_shell="tree {tree}"),
    feature("`tree`", _ALL, shell="tree {tree}", zkcli="ls -R {tree}", zk_shell="tree {tree}"),
    feature(
        "`find`",
        checks.lists(lambda stage: stage.named),
        shell="find {tree} --name *{name}",
        zk_shell="find {tree} {name}$",
    ),
    feature(
        "`grep`",
        checks.lists(lambda stage: stage.needles),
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
        checks.prints(checks.sums_up),
        shell="du {tree}",
        zk_shell="du {tree}",
        browser=Keys("{tree}", [], [("S", "Sizes in {tree}")]),
    ),
    feature(
        "`doctor`",
        checks.says("({count:,} nodes)."),
        shell="doctor {tree}",
        browser=Keys("{tree}", [], [("!", "({count:,} nodes).")]),
    ),
)

TRANSFERS = (
    feature(
        "`export`",
        checks.exported,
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
        checks.imported,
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
        checks.says("No differences.", "Branches are equal."),
        with_copy,
        command="diff {at}:{tree} {at}:{copy}",
        shell="diff {tree} {copy}",
        zk_shell="diff {tree} {copy}",
        browser=form("{tree}", "D", "Compare /", [("\t{copy}", "{copy}")], "No differences"),
    ),
    feature(
        "`diff` with a file",
        checks.says("No differences."),
        lambda stage, tool: (stage.with_file(tool), stage.with_copy()),
        command="diff {file} {at}:{copy}",
    ),
    feature(
        "`undo`",
        checks.gone,
        lambda stage, _: stage.with_import(),
        command="undo {at} --yes",
        shell="undo --yes",
        browser=Keys("{tree}", [], [("u", "y yes"), AGREE]),
    ),
    feature(
        "`copy`",
        checks.copied,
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
        lambda stage, run: checks.gone(stage, run) and checks.copied(stage, top=MOVED),
        with_copy,
        shell="mv {copy} {moved} --yes",
        browser=form("{copy}", "m", "Move or", [(CLEAR + "{moved}", "{moved}")], "y yes", AGREE),
    ),
    feature(
        "`deleteall`",
        checks.gone,
        with_copy,
        both="deleteall {copy}",
        zk_shell="rmr {copy}",
        browser=Keys("{copy}", [], [("d", "y yes"), AGREE]),
    ),
    feature(
        "`deleteall --no-undo`",
        checks.gone,
        with_copy,
        shell="deleteall {copy} --no-undo",
        zkcli="deleteall {copy}",
        zk_shell="rmr {copy}",
    ),
    feature(
        "`setAcl -R`",
        checks.has_new_acl,
        with_copy,
        both="setAcl -R {copy} world:anyone:cdrwa,ip:{ip}:r",
        zk_shell="set_acls {copy} 'world:anyone:cdrwa ip:{ip}:r' true",
    ),
)


def view(line, key, text, before=as_it_is, typed=(), **lines):
    keys = Keys("/", list(typed), [(key, text)])
    return feature(
        f"`{line.split()[0]}`", checks.says(text), before, shell=line, browser=keys, **lines
    )


def _inhabited(stage, _):
    stage.with_applications()


ADMIN = (
    view("status", "1", "Healthy", command="status {at}"),
    view("sessions", "2", " ephemerals"),
    view("watches", "3", ", as of "),
    view("quotas", "4", "No quotas"),
    view("members", "5", "is standalone"),
    feature("`4lw mntr`", checks.says("zk_znode_count"), shell="4lw mntr", zk_shell="mntr"),
)
APPLICATIONS = (
    view("locks /", "6", "100 locks under", _inhabited),
    view("services /", "7", "500 instances under", _inhabited),
    view("properties pay", "pay\r", "1,020 properties from", _inhabited, [("8", "Profiles")]),
)
APPS = (view("apps /", "9", " replicas: "),)
KAFKA = (view("apps /", "9", ": 1 broker down"),)


def named(*names, without=()):
    """These features, less the lines of some tools."""
    by_name = {each.name.replace("`", ""): each for each in (*ONE, *READS, *TRANSFERS, *CHANGES)}
    return tuple(
        each._replace(
            lines={tool: line for tool, line in each.lines.items() if tool not in without}
        )
        for each in map(by_name.__getitem__, names)
    )
