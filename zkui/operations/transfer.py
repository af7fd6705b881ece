"""Import and copy: making a place on a server match a file, or another place."""

from pathlib import Path

from zkui.connections.client import Client
from zkui.errors import InputError
from zkui.operations.operator import Operator
from zkui.operations.over_quota import heed_hard_quotas
from zkui.operations.writing import WriteOptions, carry_out, refuse_early
from zkui.subtrees.apply import Applied
from zkui.subtrees.planning import TransferOptions, plan_transfer
from zkui.subtrees.snapshot import Snapshot
from zkui.subtrees.walk import LiveSubtree


def import_file(
    file: Path | None,
    client: Client,
    top: str | None,
    operator: Operator,
    transfer: TransferOptions,
    writing: WriteOptions,
) -> Applied | None:
    """With no file, stdin is read. With no `top`, the file goes back where it came from."""
    from zkui.subtrees.files.reader import read_snapshot

    refuse_early(client, writing)
    with operator.job(writing.rate) as job:
        snapshot = read_snapshot(file, job, max_value=client.profile.max_request)
        top = top or recorded_root(snapshot, client)
        plan = plan_transfer(snapshot, client, top, job, transfer)
        job.advance(0)
    plan.description = f"import {snapshot.name} into {client.profile.name}:{top}"
    heed_hard_quotas(client, plan)
    return carry_out(client, plan, operator, writing)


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
    refuse_early(client, writing)
    source, top = LiveSubtree(origin, root, acls=transfer.keep_acls), top or root
    with operator.job(writing.rate) as job:
        plan = plan_transfer(source, client, top, job, transfer)
        job.advance(0)
    plan.description = f"copy {source.name} to {client.profile.name}:{top}"
    heed_hard_quotas(client, plan)
    return carry_out(client, plan, operator, writing)


def recorded_root(snapshot: Snapshot, client: Client) -> str:
    if not snapshot.knows_root:
        raise InputError(
            f"{snapshot.name} does not say where it belongs, as an export does. "
            f"Give a path, as in {client.profile.name}:/config/application."
        )
    return snapshot.root
