"""Export as a folder of files, which holds only names and values."""

from pathlib import Path

from zkui.sources.export.writer import ExportSummary
from zkui.sources.folder.layout import HIDDEN_GLOB
from zkui.sources.folder.writer import require_empty, write_folder
from zkui.sources.opening import Side, open_side
from zkui.trees.subtree import Subtree
from zkui.writes.operator import Operator
from zkui.writes.transfer_plan import require_readable
from zkui.znodes import paths, units
from zkui.znodes.scope import EVERYTHING, Scope

_MOST_NAMED = 10


def export_folder(
    side: Side,
    folder: Path,
    operator: Operator,
    *,
    scope: Scope = EVERYTHING,
    skip_unreadable: bool = False,
    rate: float | None = None,
) -> ExportSummary:
    """Write the side into a new or empty folder, whole or not at all."""
    require_empty(folder)
    with operator.job(rate) as job:
        opened, top = open_side(side, job, read_once=True)
        source = Subtree(opened, top or paths.ROOT, acls=False)
        nodes = source.nodes(scope.describing(source.local_root), job)
        summary = write_folder(
            folder, source.root, nodes if skip_unreadable else require_readable(nodes)
        )

    amount = f"{units.count(summary.nodes, 'node')} ({units.size(summary.bytes)})"
    operator.notice(f"Exported {amount} from {source.name} to {folder}, without ACLs.")
    if summary.ephemerals_left_out:
        operator.notice(f"Left out {units.count(summary.ephemerals_left_out, 'ephemeral node')}.")
    if unreadable := summary.unreadable:
        names = units.listed(unreadable, _MOST_NAMED)
        operator.notice(f"Left out {units.count(len(unreadable), 'unreadable subtree')}: {names}")
    if unreadable or _leaves_out(scope) or _leaves_out(source.left_out):
        operator.notice(
            "A folder does not record what was left out. To import it with --prune, leave out the "
            "same."
        )
    return summary


def _leaves_out(scope: Scope) -> bool:
    """Whether it excludes more than reading a folder does."""
    return scope.depth is not None or any(glob != HIDDEN_GLOB for glob in scope.exclude)
