"""Diff: what would turn one file or place into another."""

from collections.abc import Sequence

from zkui.errors import InputError
from zkui.operations.destinations import matching_path
from zkui.operations.spring_profiles import align_profiles
from zkui.sources.location import DiskLocation
from zkui.sources.opening import Place, Side, open_both
from zkui.sources.source import Source
from zkui.trees.subtree import Subtree
from zkui.writes.differences import Differences, diff_scope, differences
from zkui.writes.operator import Operator
from zkui.writes.quota_transfer import quota_differences
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.scope import EVERYTHING, Scope

_MOST_NAMED = 20


def compare(
    a: Side,
    b: Side,
    operator: Operator,
    *,
    scope: Scope = EVERYTHING,
    acls: bool = True,
    skip_unreadable: bool = False,
    rate: float | None = None,
    typed: Sequence[str] = (),
) -> Differences:
    """Find what would turn `a` into `b`. An ensemble with no path takes the other side's.

    The plan's paths are relative to the two tops. It is for showing, not for applying. It calls
    the sides what the user `typed`, if that is given.
    """
    if all(isinstance(side, DiskLocation) and side.file is None for side in (a, b)):
        raise InputError("Only one side can come from stdin.")
    with operator.job(rate) as job:
        left, right = open_both(a, b, job)
        if isinstance(a, DiskLocation) and isinstance(b, DiskLocation):
            left, right = _at_one_path(left, right, a.path, b.path)
        old, new = _subtree(left, right, acls), _subtree(right, left, acls)
        old, new, scope = align_profiles(old, new, scope)
        plan = differences(old, new, scope, job, acls=acls, skip_unreadable=skip_unreadable)
        plan.quotas = quota_differences(old, new, diff_scope(old, new, scope), job)
        job.advance(0)
    plan.notes += _state_notes(plan)
    _name_sides(plan, old, new, typed or (old.name, new.name))
    for side in old, new:
        plan.masking = plan.masking.with_alias(paths.ROOT, side.named_root)
    return plan


def _name_sides(
    plan: Differences, old: Subtree[Source], new: Subtree[Source], names: Sequence[str]
) -> None:
    a, b = ("stdin" if name == "-" else name for name in names)
    plan.description = f"{a} (-) and {b} (+)"
    plan.sides = f"{'on' if old.is_live else 'in'} {a}", f"{'on' if new.is_live else 'in'} {b}"


def show_differences(plan: Differences, operator: Operator) -> None:
    if plan.changes:
        operator.show_plan(plan, True)
        return
    state = [
        name for name, found in (("counters", plan.counters), ("quotas", plan.quotas)) if found
    ]
    verdict = (
        f"The nodes and their values match, but their {' and '.join(state)} differ."
        if state
        else "No differences."
    )
    operator.notice("\n".join([verdict, *(f"Note: {note}" for note in plan.notes)]))


def _state_notes(plan: Differences) -> list[str]:
    notes = [
        f"The {kind} of {printable(path)} differs: {old:,} → {new:,}."
        for path, kind, old, new in plan.counters[:_MOST_NAMED]
    ]
    if (more := len(plan.counters) - _MOST_NAMED) > 0:
        notes.append(f"… and {more:,} more; --json lists every counter that differs.")
    return notes + plan.quotas


def _at_one_path(left: Place, right: Place, *given: str | None) -> tuple[Place, Place]:
    """Two files at the path that only one was given. Plain YAML's paths are not an export's."""
    named = [path for path in given if path]
    kinds = {
        Subtree(each.source, each.path or paths.ROOT).provenance.knows_root
        for each in (left, right)
    }
    if len(named) != 1 or len(kinds) != 1:
        return left, right
    return Place(left.source, named[0]), Place(right.source, named[0])


def _subtree(place: Place, other: Place, acls: bool) -> Subtree[Source]:
    root = place.path
    if root is None and other.path:
        root = matching_path(Subtree(other.source, other.path), place.source)
    return Subtree(place.source, root or paths.ROOT, acls=acls)
