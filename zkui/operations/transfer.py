"""Import and copy: making a place on a server match a file, or another place."""

from pathlib import Path

from zkui.connections.client import Client
from zkui.errors import InputError
from zkui.trees.job import Job
from zkui.trees.snapshot import Snapshot
from zkui.trees.walk import LiveSubtree
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied
from zkui.writes.plan import Plan
from zkui.writes.policy import WriteOptions, write
from zkui.writes.transfer_plan import TransferOptions, plan_transfer


def import_file(
    file: Path | None,
    client: Client,
    top: str | None,
    operator: Operator,
    transfer: TransferOptions,
    writing: WriteOptions,
) -> Applied | None:
    """With no file, stdin is read. With no `top`, the file goes back where it came from."""
    from zkui.trees.files.reader import read_snapshot

    def plan_import(job: Job, _: bool) -> Plan:
        snapshot = read_snapshot(file, job, max_value=client.profile.max_request)
        target = top or recorded_root(snapshot, client)
        plan = plan_transfer(snapshot, client, target, job, transfer)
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
    source, target = LiveSubtree(origin, root, acls=transfer.keep_acls), top or root

    def plan_copy(job: Job, _: bool) -> Plan:
        plan = plan_transfer(source, client, target, job, transfer)
        plan.description = f"copy {source.name} to {client.profile.name}:{target}"
        return plan

    return write(client, plan_copy, operator, writing)


def recorded_root(snapshot: Snapshot, client: Client) -> str:
    if not snapshot.knows_root:
        raise InputError(
            f"{snapshot.name} does not say where it belongs, as an export does. "
            f"Give a path, as in {client.profile.name}:/config/application."
        )
    return snapshot.root
