"""The command find."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from zkui.job import Job
from zkui.reports.results import Result, Text
from zkui.shell import conditions
from zkui.shell import subtree_flags as flags
from zkui.shell.command import command
from zkui.shell.conditions import Conditions
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    PATH_OR_HERE,
    PLAN_FLAGS,
    WRITE_FLAGS,
    Arguments,
    Flag,
    UsageError,
)
from zkui.shell.node_results import NodeLines
from zkui.shell.walks import Walk
from zkui.trees.idle import IdlePaths, find_idle
from zkui.trees.walk import Detail, read_nodes
from zkui.znodes import paths, units
from zkui.znodes.node import Node
from zkui.znodes.printable import printable
from zkui.znodes.scope import EVERYTHING, Scope

if TYPE_CHECKING:
    from zkui.writes.plan import Plan


@command(
    "find",
    "List or delete the nodes that pass every test",
    *conditions.FLAGS,
    Flag("--values", "print each one's value too"),
    Flag("--delete", "delete them, after showing the plan"),
    Flag("-R", "with --delete, also what is below them"),
    *flags.SEARCHING,
    *PLAN_FLAGS,
    *WRITE_FLAGS,
    PATH_OR_HERE,
)
def find(shell: Shell, arguments: Arguments) -> None:
    wanted = conditions.conditions_of(shell.source, arguments)
    top, scope = shell.path_to_read(arguments.word(0)), flags.scope(arguments)
    if arguments.has("--delete"):
        _delete(shell, arguments, wanted, top, scope)
        return
    if stray := next(filter(arguments.has, ("-R", "--dry-run")), None):
        raise UsageError(f"{stray} goes with --delete. Without it, find only lists, at any depth.")
    rate, undated = flags.rate(arguments), []
    walk = Walk(shell, top, scope if wanted.idle_since is None else EVERYTHING, rate)
    found: Iterable[Node]
    if wanted.idle_since is None:
        found = filter(wanted.hold, walk.nodes(wanted.detail))
    else:
        with shell.console.job(rate) as job:
            nodes = list(walk.read(wanted.detail, job))
            idle = _idle(shell, nodes, wanted, job)
        passed = list(filter(wanted.hold, _within(nodes, scope)))
        found = [node for node in passed if node.path in idle.certain]
        undated = [node.path for node in passed if node.path in idle.undated]
    shell.console.answer(_listing(shell, arguments, wanted, found), arguments.has(JSON.name))
    if undated:
        shell.console.notice(printable(_undated_note("Left out", undated)))
    walk.finish()


def _listing(
    shell: Shell, arguments: Arguments, wanted: Conditions, found: Iterable[Node]
) -> Result:
    with_values = arguments.has("--values")
    if not with_values and not wanted.on_acl:
        return Text(node.path for node in found)
    if with_values:
        # Only now, so that the values of the other nodes are never read.
        detail, job = Detail.ACL if wanted.on_acl else Detail.DATA, Job(flags.rate(arguments))
        read = read_nodes(shell.source, (node.path for node in found), job, detail)
        found = (node for node in read if node.stat)
    return NodeLines(found, wanted.entries if wanted.on_acl else None, with_values=with_values)


def _delete(shell: Shell, arguments: Arguments, wanted: Conditions, top: str, scope: Scope) -> None:
    from zkui.shell.writes import write_checked
    from zkui.writes.delete_matches import plan_delete_matches

    if not arguments.words or not any(arguments.has(flag.name) for flag in conditions.FLAGS):
        raise UsageError(
            "find --delete needs a path and a test, as in: find /jobs --idle 30d --delete. "
            "`deleteall` deletes a whole subtree."
        )
    if arguments.has("--values"):
        raise UsageError(
            "--values goes without --delete. --dry-run shows the values that would go."
        )
    client, recursive = shell.client, arguments.has("-R")
    if paths.under(client.chroot, top) == paths.ROOT:
        scope = scope._replace(exclude=(*scope.exclude, client.system_node))
    reach = scope._replace(depth=None) if recursive else scope
    walk = Walk(shell, top, reach if wanted.idle_since is None else EVERYTHING)

    def plan_it(job: Job, inspect: bool) -> "Plan":
        walked = list(walk.read(max(wanted.detail, Detail.STAT), job))
        nodes = list(_within(walked, reach))
        matches = [node.path for node in _within(nodes, scope) if wanted.hold(node)]
        notes = []
        if wanted.idle_since is not None:
            idle = _idle(shell, walked, wanted, job)
            busy = [p for p in matches if p not in idle.certain and p not in idle.undated]
            if busy and arguments.has("--age"):
                notes.append(f"Kept as old but in use: {units.first_few(busy)}.")
            if undated := [path for path in matches if path in idle.undated]:
                notes.append(_undated_note("Kept", undated))
            matches = [path for path in matches if path in idle.certain]
        plan = plan_delete_matches(
            client,
            nodes,
            matches,
            job,
            recursive=recursive,
            ephemerals=wanted.names_ephemerals,
            inspect=inspect,
        )
        plan.notes += notes
        return plan

    write_checked(shell, arguments, plan_it)
    walk.finish()


def _idle(shell: Shell, nodes: list[Node], wanted: Conditions, job: Job) -> IdlePaths:
    for node in nodes:
        if node.stat:
            conditions.require_times(node.stat, "--idle")
    since, live = wanted.idle_since or 0, not wanted.names_ephemerals
    return find_idle(shell.source, nodes, since, job, ephemerals_live=live)


def _within(nodes: list[Node], scope: Scope) -> Iterator[Node]:
    """The nodes that a walk with this scope would have given."""
    is_excluded, left_out = scope.excluder(nodes[0].path), set()
    for node in nodes:
        if is_excluded and (paths.parent(node.path) in left_out or is_excluded(node.path)):
            left_out.add(node.path)
        else:
            yield node


def _undated_note(verb: str, undated: list[str]) -> str:
    named = units.first_few(undated)
    return f"{verb}, since the last change of children, there or below, cannot be dated: {named}."
