"""The one way to change a server's nodes. Every rule is applied here, so no caller can skip one.

1. Read-only: refused before anything is read (`guards`).
2. Plan: the caller's planner reads the server, which has first caught up with its leader.
3. Check: the cost of counters, the server's own nodes, hard quotas, the order of ACL changes and
   the size of each request. A plan that fails any of these is refused whole.
4. Show and ask, unless the write is quiet. A protected profile asks even then.
5. Apply: each batch goes into the undo journal, and then to the server (`sender`). A batch whose
   reply is lost is never resent, and stays on record as in doubt. One that meets someone else's
   write stops the plan, unless the user named no version (`retry`).
6. Report.
"""

import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.job import Job
from zkui.writes import counters, guards, preview
from zkui.writes.apply import apply
from zkui.writes.exposure import note_exposure
from zkui.writes.hard_quotas import check_hard_quotas
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied, Declined
from zkui.writes.plan import Plan, ReadAge
from zkui.writes.request_batches import Batches
from zkui.writes.system_nodes import check_system_nodes
from zkui.writes.undo.limits import undo_caveat
from zkui.znodes import paths, units

Planner = Callable[[Job, bool], Plan]
"""Reads the server and returns a plan. The flag says whether to read what the write replaces."""


class WriteOptions(NamedTuple):
    dry_run: bool = False
    as_json: bool = False
    """Whether the plan is given as JSON: in place of a dry run's text, or once it is applied."""
    show_secrets: bool = False
    yes: bool = False
    """The user has agreed beforehand."""
    record: bool = True
    """Whether the journal keeps what is replaced, if the profile allows."""
    rate: float | None = None
    quiet: bool = False
    """No plan, question or report, as in zkCli. A protected profile still asks."""
    recursive: bool = False
    """Whether a quiet write may take long enough to need a progress bar."""
    at_prompt: bool = False
    """Whether a person reads what a quiet write prints, and so is given every note."""
    skip_counters: tuple[str, ...] = ()
    """Paths or globs of the nodes whose counters need not be restored."""


def write(
    client: Client,
    planner: Plan | Planner,
    operator: Operator,
    options: WriteOptions,
    once_sent: Callable[[], None] = lambda: None,
) -> Applied | None:
    """Plans, checks, confirms and applies a write. Returns None for a dry run or an empty plan.

    `once_sent` is called while each batch is on its way, and must not raise.
    """
    profile = client.profile
    if not options.dry_run:
        client.require_writable()
    record = options.record and profile.undo
    quiet = options.quiet and not options.dry_run and (options.yes or not profile.protected)
    everyday = quiet and not options.recursive

    def job() -> AbstractContextManager[Job]:
        return contextlib.nullcontext(Job()) if everyday else operator.job(options.rate)

    if isinstance(planner, Plan):
        plan = planner
    else:
        with job() as reading:
            # An everyday write spares the round trip: the server refuses it if it read old data.
            if not everyday:
                client.sync()
            plan = planner(reading, record or options.as_json or not quiet)
            reading.advance(0)
        if everyday and plan.any_version:
            plan.age = ReadAge.JUST_READ

    plan.masking = plan.masking.with_alias(paths.ROOT, client.chroot)
    if options.show_secrets:
        plan.masking = plan.masking._replace(enabled=False)
    counters.limit_cost(plan, options.skip_counters, operator.waives_counters)
    batches = check(client, plan)
    if options.at_prompt or not quiet:
        note_exposure(client, plan)
    caveat = ""
    if not quiet:
        if not _show(plan, operator, options):
            return None
        caveat = undo_caveat(client, plan, record=record)
        question = guards.question(profile, preview.tally(preview.counts(plan)), caveat)
        if not options.yes:
            if not operator.confirm(question):
                raise Declined
            plan.age = ReadAge.BEFORE_QUESTION

    guards.require_consent(profile, confirmed=options.yes or not quiet)
    with job() as writing:
        applied = apply(client, plan, batches, writing, record=record, once_sent=once_sent)

    if options.as_json:
        _show_json(plan, operator, dry_run=False, applied=True)
    if not quiet:
        sentences = [_done(plan, applied), *_surprises(applied)]
        if caveat and options.yes:
            sentences.append(caveat)
        elif not caveat and applied.recorded and not plan.reverts:
            sentences.append(operator.undo_hint(profile))
        operator.notice(" ".join(sentences))
    elif options.at_prompt or everyday:
        for note in (*plan.notes, *(_surprises(applied) if options.at_prompt else ())):
            operator.notice(note)
    return applied


def check(client: Client, plan: Plan) -> Batches:
    """Returns the plan's requests, or raises if this server must not be sent them."""
    check_system_nodes(client, plan)
    return Batches(client, plan, one_at_a_time=check_hard_quotas(client, plan))


def _show(plan: Plan, operator: Operator, options: WriteOptions) -> bool:
    """Shows the plan, and returns whether there is anything to go ahead with."""
    if plan.expected_error:
        raise plan.expected_error
    if not (options.dry_run and options.as_json):
        operator.show_plan(plan, options.dry_run)
    if not options.dry_run and (plan.changes or plan.reverts):
        return True
    if options.as_json:
        _show_json(plan, operator, dry_run=options.dry_run, applied=False)
    operator.notice(
        "This was a dry run: nothing was changed." if options.dry_run else "Nothing to change."
    )
    return False


def _show_json(plan: Plan, operator: Operator, *, dry_run: bool, applied: bool) -> None:
    from zkui.writes.plan_json import json_lines, plan_head

    operator.show_json(json_lines(plan_head(plan, dry_run=dry_run, applied=applied), plan))


def _done(plan: Plan, applied: Applied) -> str:
    counts = dict(preview.counts(plan))
    if plan.any_version or plan.skips_missing:
        # Nodes may have come and gone since the plan.
        counts[plan.changes[0].action] = applied.count
    return f"Done: {preview.tally(counts, done=True)}."


def _surprises(applied: Applied) -> Iterator[str]:
    """Sentences on how other clients' writes made the result differ from the plan."""
    if applied.appeared:
        yield f"The deletion took in {units.count(applied.appeared, 'node')} created meanwhile."
    if applied.inexact:
        named = units.listed(applied.inexact)
        yield f"Others were writing to {named}: undo has what was read last, and may miss a write."
    if applied.replaced:
        named = units.listed(applied.replaced)
        yield (
            f"Someone deleted {named} and made it again just before the write. What they stored "
            "was overwritten, and undo cannot restore it."
        )
