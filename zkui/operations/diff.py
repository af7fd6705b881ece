"""Diff: what would turn one file or place into another."""

from pathlib import Path
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.errors import InputError
from zkui.job import Job
from zkui.operations.destinations import recorded_root
from zkui.sources.export.contents import FileContents
from zkui.trees.subtree import LiveSubtree, Subtree
from zkui.writes.differences import Differences, diff_scope, differences
from zkui.writes.operator import Operator
from zkui.writes.quota_transfer import quota_differences
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.scope import EVERYTHING, Scope

_MOST_NAMED = 20


class Place(NamedTuple):
    client: Client
    path: str | None
    """None for the path of the other side."""


Side = Place | Path | None
"""A place on a server, a file, or stdin."""


def compare(
    a: Side,
    b: Side,
    operator: Operator,
    *,
    scope: Scope = EVERYTHING,
    acls: bool = True,
    skip_unreadable: bool = False,
    rate: float | None = None,
) -> Differences:
    """The plan's paths are relative to the two tops. It is for showing, not for applying."""
    if a is None and b is None:
        raise InputError("Only one side can come from stdin.")
    with operator.job(rate) as job:
        left, right = _read(a, job), _read(b, job)
        old, new = _subtree(left, right, acls), _subtree(right, left, acls)
        plan = differences(old, new, scope, job, acls=acls, skip_unreadable=skip_unreadable)
        plan.quotas = quota_differences(old, new, diff_scope(old, new, scope), job)
        job.advance(0)
    plan.notes += _state_notes(plan)
    plan.description = f"from {old.name} to {new.name}"
    return plan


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


def _read(side: Side, job: Job) -> Place | FileContents:
    if isinstance(side, Place):
        return side

    from zkui.sources.export.reader import read_file

    return read_file(side, job)


def _subtree(side: Place | FileContents, other: Place | FileContents, acls: bool) -> Subtree:
    if isinstance(side, FileContents):
        return side
    root = side.path or (
        recorded_root(other, side.client) if isinstance(other, FileContents) else other.path
    )
    return LiveSubtree(side.client, root or paths.ROOT, acls=acls)
