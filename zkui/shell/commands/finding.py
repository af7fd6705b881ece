"""The command find."""

from zkui.reports.results import Text
from zkui.shell import conditions
from zkui.shell import subtree_flags as flags
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, PATH_OR_HERE, Arguments
from zkui.shell.walks import Walk
from zkui.trees.walk import Detail


@command(
    "find",
    "List the nodes that pass every test",
    *conditions.FLAGS,
    *flags.SEARCHING,
    JSON,
    PATH_OR_HERE,
)
def find(shell: Shell, arguments: Arguments) -> None:
    wanted = conditions.conditions_of(shell.source, arguments)
    top = shell.path_to_read(arguments.word(0))
    walk = Walk(shell, top, flags.scope(arguments), flags.rate(arguments))
    nodes = walk.nodes(Detail.STAT if wanted.on_stat else Detail.NAMES)
    found = Text(node.path for node in filter(wanted.hold, nodes))
    shell.console.answer(found, arguments.has(JSON.name))
    walk.finish()
