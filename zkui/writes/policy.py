"""The one way to change a server: plan, check, show, ask, apply, report.

Every rule about writes is applied here, so that no caller can skip one.
"""

import contextlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NoNode, NotEmpty, Refused
from zkui.errors import ZkuiError
from zkui.trees.job import Job
from zkui.writes import counters, preview
from zkui.writes.apply import apply
from zkui.writes.batches import Batches
from zkui.writes.exposure import note_exposure
from zkui.writes.hard_quotas import heed_hard_quotas
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied, Declined
from zkui.writes.plan import Action, Plan
from zkui.writes.undo.limits import undo_caveat
from zkui.znodes import paths

Planner = Callable[[Job, bool], Plan]
"""Reads the server and gives a plan. It is told whether what the write replaces must be read."""

_ATTEMPTS = 20
_SYSTEM_NODES = frozenset({paths.SYSTEM, f"{paths.SYSTEM}/config", paths.QUOTAS})


class WriteOptions(NamedTuple):
    dry_run: bool = False
    yes: bool = False
    """The user has agreed beforehand."""
    record: bool = True
    """Whether the journal keeps what is replaced, if the profile allows."""
    rate: float | None = None
    quiet: bool = False
    """No plan, question or report, as in zkCli. A protected profile still asks."""
    recursive: bool = False
    """Whether a quiet write may take long enough to need a progress bar."""
    retry_on_conflict: bool = False
    """Whether the write names no version, and so must not fail because of others' writes."""


def write(
    client: Client,
    planner: Plan | Planner,
    operator: Operator,
    options: WriteOptions,
    once_sent: Callable[[], None] = lambda: None,
) -> Applied | None:
    """Gives None where there was nothing to write, or for a dry run.

    `once_sent` is called while each batch is on its way, and must not raise.
    """
    if not options.dry_run:
        client.require_writable()
    profile = client.profile
    record = options.record and profile.undo
    quiet = options.quiet and not options.dry_run and (options.yes or not profile.protected)

    def job() -> AbstractContextManager[Job]:
        unseen = quiet and not options.recursive
        return contextlib.nullcontext(Job()) if unseen else operator.job(options.rate)

    def make_plan() -> Plan:
        if isinstance(planner, Plan):
            return planner
        with job() as reading:
            plan = planner(reading, record or not quiet)
            reading.advance(0)
        plan.just_read = quiet and options.retry_on_conflict and not options.recursive
        return plan

    def send(plan: Plan, batches: Batches) -> Applied:
        with job() as writing:
            return apply(client, plan, batches, writing, record=record, once_sent=once_sent)

    if quiet:
        races = (BadVersion, NoNode, NotEmpty) if options.recursive else (BadVersion,)
        attempts = _ATTEMPTS if options.retry_on_conflict else 1
        while True:
            attempts -= 1
            try:
                plan = make_plan()
                applied = send(plan, check(client, plan))
            except ZkuiError as error:
                if not attempts or not isinstance(error.__cause__ or error, races):
                    raise
            else:
                for note in () if options.recursive else plan.notes:
                    operator.notice(note)
                return applied

    plan = make_plan()
    batches = check(client, plan)
    note_exposure(client, plan)
    operator.show_plan(plan, options.dry_run)
    if options.dry_run:
        operator.notice("This was a dry run: nothing was changed.")
        return None
    if not plan.changes and plan.reverts is None:
        operator.notice("Nothing to change.")
        return None

    caveat = undo_caveat(client, plan, record=record)
    if not options.yes:
        where = f"the protected profile {profile.name}" if profile.protected else profile.name
        sentences = f"On {where}: {preview.tally(plan.counts())}.", caveat, "Go ahead?"
        if not operator.confirm(" ".join(filter(None, sentences))):
            raise Declined
    done = preview.tally(plan.counts(), done=True)
    applied = send(plan, batches)
    revertible = not caveat and applied.recorded and plan.reverts is None
    hint = f" {operator.undo_hint(profile)}" if revertible else ""
    operator.notice(f"Done: {done}.{hint}")
    return applied


def check(client: Client, plan: Plan) -> Batches:
    """Raise whatever `write` would refuse the plan for, and otherwise give its requests."""
    if client.profile.chroot == paths.ROOT:
        for change in plan.changes:
            if change.action is Action.DELETE and change.path in _SYSTEM_NODES:
                raise Refused(f"{change.path} belongs to ZooKeeper itself, and is never deleted.")
    counters.check_cost(plan)
    heed_hard_quotas(client, plan)
    return Batches(client, plan)
