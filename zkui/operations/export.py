"""Export: a subtree of any source, written to a file or a stream."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from zkui.errors import InputError
from zkui.sources.export.writer import ExportSummary, Origin, export_file, write_export
from zkui.sources.location import DiskLocation
from zkui.sources.opening import Side, open_side
from zkui.trees.counters import without_implied_counters
from zkui.trees.subtree import Subtree
from zkui.writes.operator import Operator
from zkui.writes.quota_transfer import quotas_of
from zkui.writes.transfer_plan import moved, require_readable
from zkui.znodes import paths, units
from zkui.znodes.printable import printable
from zkui.znodes.scope import EVERYTHING, Scope

_MOST_NAMED = 10


def export_tree(
    side: Side,
    output: Path | BinaryIO,
    operator: Operator,
    *,
    scope: Scope = EVERYTHING,
    acls: bool = True,
    ephemeral: bool = False,
    skip_unreadable: bool = False,
    rate: float | None = None,
    deliver: Callable[[ExportSummary], None] | None = None,
) -> ExportSummary:
    """Write the side as an export.

    If that fails, a file stays as it was, and a stream is never marked complete.
    Where `output` is only a buffer, `deliver` passes it on before success is reported.
    """
    if isinstance(side, DiskLocation) and isinstance(output, Path):
        _require_another_file(side, output)
    with operator.job(rate) as job:
        opened, top = open_side(side, job)
        source = Subtree(opened, top or paths.ROOT, acls=acls)
        root, known = source.server_root, source.provenance
        # The new file must record what an exported file already lacked, or --prune would delete it.
        exclude = known.scope.exclude + scope.exclude
        scope = Scope(exclude, scope.joined(known.scope).depth, tops=(source.local_root,))
        origin = Origin(known.chroot, quotas_of(source, scope, job), known.knows_root)
        nodes = without_implied_counters(moved(source.nodes(scope, job), source.root, root))
        if source.is_live and not skip_unreadable:
            nodes = require_readable(nodes)
        with export_file(output) if isinstance(output, Path) else nullcontext(output) as stream:
            summary = write_export(stream, root, nodes, scope, ephemeral=ephemeral, origin=origin)
        if not isinstance(output, Path):
            output.flush()
    if deliver:
        deliver(summary)

    amount = f"{units.count(summary.nodes, 'node')} ({units.size(summary.bytes)})"
    destination = f" to {output}" if isinstance(output, Path) else ""
    operator.notice(f"Exported {amount} from {source.name}{destination}.")
    if summary.ephemerals_left_out:
        operator.notice(f"Left out {units.count(summary.ephemerals_left_out, 'ephemeral node')}.")
    if origin.quotas is None and source.keeps_quotas:
        operator.notice("Left out any quotas, as the file records: they cannot be read.")
    if unreadable := summary.unreadable:
        names = units.listed(unreadable, _MOST_NAMED)
        count = units.count(len(unreadable), "unreadable subtree")
        operator.notice(f"Left out {count}, as the file records: {names}")
    return summary


def _require_another_file(source: DiskLocation, output: Path) -> None:
    with suppress(OSError):  # Whichever is missing or unreadable is reported when it is opened.
        if source.file and source.file.samefile(output):
            raise InputError(
                f"The export would replace {printable(str(output))}, which it reads. "
                "Write it to another file."
            )
