"""Prints a plan: its counts, then its diff."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import TextIO

from zkui.terminal.streams import colour_is_wanted
from zkui.writes import preview
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.preview import Line, LineStyle
from zkui.znodes import paths
from zkui.znodes.masking import MASK
from zkui.znodes.node import tree_order
from zkui.znodes.printable import printable

MOST_OF_A_KIND = 12
MOST_LINES = 8
MOST_CHARACTERS = 200
_MOST_SCANNED = 10_000

_BOLD, _WARNING = "1", "33"
_COLOURS = {
    LineStyle.CREATED: "1;32",
    LineStyle.CHANGED: "1;33",
    LineStyle.DELETED: "1;31",
    LineStyle.NEW: "32",
    LineStyle.OLD: "31",
    LineStyle.QUIET: "2",
}
# What destroys most comes last, next to the question.
_KINDS = (
    Action.CHECK,
    Action.CREATE,
    Action.ADVANCE,
    preview.RAISE_VERSION,
    Action.SET_DATA,
    Action.SET_ACL,
    Action.DELETE,
)


def print_plan(plan: Plan, stream: TextIO, *, whole: bool) -> None:
    coloured = stream.isatty() and colour_is_wanted()

    def write(colour: str, text: str) -> None:
        stream.write(f"\x1b[{colour}m{text}\x1b[0m\n" if coloured else f"{text}\n")

    write(_BOLD, f"{printable(plan.description)}: {preview.summary(plan)}")
    every = (line for change in plan.changes for line in preview.lines(change, plan))
    has_masks = False
    for style, text in every if whole else _sample(plan):
        write(_COLOURS[style], text)
        has_masks = has_masks or MASK in text
    if has_masks and plan.masking.enabled:
        write(_COLOURS[LineStyle.QUIET], "Secrets are masked; --show-secrets shows them.")
    for note in plan.notes:
        write(_WARNING, f"Note: {printable(note)}")
    stream.flush()


def _sample(plan: Plan) -> Iterator[Line]:
    """The first few changes of each kind, so that creates never hide a delete."""
    counts = preview.counts(plan)
    for kind in filter(counts.get, _KINDS):
        changes = (change for change in plan.changes if preview.kind(change) == kind)
        for change in _tops_first(list(changes)) if kind is Action.DELETE else _first(changes):
            yield from _abridged(preview.lines(change, plan))
        if (more := counts[kind] - MOST_OF_A_KIND) > 0:
            yield Line(LineStyle.QUIET, f"… and {more:,} more of this kind; --dry-run shows all")


def _first(changes: Iterator[Change]) -> list[Change]:
    return list(itertools.islice(changes, MOST_OF_A_KIND))


def _tops_first(deletes: list[Change]) -> list[Change]:
    """The deletes to show. Tops come first, so that one subtree's leaves hide no other."""
    deleted = {change.path for change in deletes}
    tops = (change for change in reversed(deletes) if paths.parent(change.path) not in deleted)
    below = (change for change in reversed(deletes) if paths.parent(change.path) in deleted)
    return sorted(_first(itertools.chain(tops, below)), key=lambda change: tree_order(change.path))


def _abridged(lines: Iterator[Line]) -> Iterator[Line]:
    yield next(lines)
    # Each side has its share too, or a value replaced whole would show only what goes.
    seen: Counter[LineStyle] = Counter()
    for style, text in itertools.islice(lines, _MOST_SCANNED):
        seen[style] += 1
        if seen[style] <= MOST_LINES:
            yield Line(
                style, text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"
            )
    if max(seen.values(), default=0) > MOST_LINES:
        yield Line(LineStyle.QUIET, "      … and more lines; --dry-run shows all")
