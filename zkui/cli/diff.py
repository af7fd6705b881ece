"""`zkui diff`."""

import sys

from zkui.cli.quick import Quick
from zkui.cli.sides import file_or_location
from zkui.connections.locations import Location
from zkui.shell import subtree_flags as flags
from zkui.shell.grammar import JSON, Arguments

SAME, DIFFERENT, TROUBLE = 0, 1, 2


def _diff(arguments: Arguments) -> int:
    from zkui.cli.bulk import connections
    from zkui.operations.diff import Place, compare, show_differences
    from zkui.terminal.operator import TerminalOperator
    from zkui.terminal.plans import print_json

    scope, rate = flags.scope(arguments), flags.rate(arguments)
    sides, operator = list(map(file_or_location, arguments.words)), TerminalOperator()
    with connections() as connect:
        old, new = (
            Place(connect(side.profile), side.path) if isinstance(side, Location) else side
            for side in sides
        )
        plan = compare(
            old,
            new,
            operator,
            scope=scope,
            acls=not arguments.has("--no-acl"),
            skip_unreadable=arguments.has("--skip-unreadable"),
            rate=rate,
        )
    if arguments.has(JSON.name):
        print_json(plan, sys.stdout)
    else:
        show_differences(plan, operator)
    return DIFFERENT if plan.changes else SAME


DIFF = Quick(
    "Show what turns A into B. Exits 0 if nodes, data and ACLs match, 1 if not, 2 on trouble.",
    {"A": "A LOCATION, a file, or - for stdin.", "B": "The same."},
    (JSON, *flags.READING, flags.RATE),
    _diff,
    failed=TROUBLE,
)
