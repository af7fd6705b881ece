"""Import and copy: making a place on a server match a file, or another place."""

from pathlib import Path

from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.job import Job
from zkui.operations.destinations import (
    require_own_applications,
    restore_path,
    same_path,
)
from zkui.trees.same_node import in_step, share_node
from zkui.trees.subtree import LiveSubtree, Subtree
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied
from zkui.writes.plan import Plan
from zkui.writes.policy import WriteOptions, write
from zkui.writes.quota_transfer import carry_quotas
from zkui.writes.transfer_plan import TransferOptions, plan_transfer
from zkui.znodes import paths
from zkui.znodes.printable import printable


def import_file(
    file: Path | None,
    client: Client,
    top: str | None,
    operator: Operator,
    transfer: TransferOptions,
    writing: WriteOptions,
    *,
    default_top: str | None = None,
) -> Applied | None:
    """With no file, stdin is read.

    With no `top`, the file goes back where it came from, or to `default_top` if it does not say.
    """
    from zkui.sources.export.reader import read_file

    def plan_import(job: Job, _: bool) -> Plan:
        snapshot = read_file(file, job, max_value=client.profile.max_request)
        given = top or (None if snapshot.knows_root else default_top)
        target, chroot = given or restore_path(snapshot, client), client.profile.chroot
        whole = paths.under(chroot, target)
        is_guess = not given and snapshot.chroot is None and whole == paths.ROOT
        names = {paths.first_name(node.path) for node in snapshot.contents} if is_guess else set()
        plan = _plan(snapshot, LiveSubtree(client, target), job, transfer)
        if is_guess:
            require_own_applications(plan, names, snapshot.name, client)
        if snapshot.chroot not in (None, chroot):
            plan.notes.append(
                f"The file was exported from {printable(snapshot.server_root)} on its server, "
                f"and goes to {printable(whole)} on this one."
            )
        plan.description = f"import {snapshot.name} into {client.profile.name}:{target}"
        return plan

    return write(client, plan_import, operator, writing)


def copy_subtree(
    origin: Client,
    root: str,
    client: Client,
    top: str | None,
    operator: Operator,
    transfer: TransferOptions,
    writing: WriteOptions,
) -> Applied | None:
    """With no `top`, the copy has the same path. The two clients may be one."""
    source = LiveSubtree(origin, root, acls=transfer.keep_acls)
    target = LiveSubtree(client, top or same_path(origin, root, client))

    def plan_copy(job: Job, _: bool) -> Plan:
        whole = paths.under(origin.profile.chroot, root)
        same_place = whole == paths.under(client.profile.chroot, target.root)
        if same_place and share_node(origin, client, whole) and in_step(origin, client):
            raise Refused(
                f"{printable(source.name)} and {printable(target.name)} are the same node, so "
                "no copy was made."
            )
        plan = _plan(source, target, job, transfer)
        plan.description = f"copy {source.name} to {target.name}"
        return plan

    return write(client, plan_copy, operator, writing)


def _plan(source: Subtree, target: LiveSubtree, job: Job, options: TransferOptions) -> Plan:
    plan = plan_transfer(source, target.client, target.root, job, options)
    carry_quotas(plan, source, target, options.scope, job, prune=options.prune)
    return plan
