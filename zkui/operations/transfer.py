"""Import and copy, which are one operation: making a subtree on a server match any source."""

from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.job import Job
from zkui.operations.destinations import (
    chroot_notes,
    default_destination,
    require_common_name,
    require_common_node,
    require_own_applications,
)
from zkui.operations.spring_profiles import has_profiles, place_profiles, placed_tops
from zkui.sources.folder.reader import FolderSource
from zkui.sources.opening import Side, open_side
from zkui.sources.source import Source, server_of
from zkui.trees.same_ensemble import in_step, share_node
from zkui.trees.subtree import Subtree
from zkui.writes.operator import Operator
from zkui.writes.outcome import Applied
from zkui.writes.plan import Plan
from zkui.writes.policy import WriteOptions, write
from zkui.writes.quota_transfer import carry_quotas
from zkui.writes.transfer_plan import TransferOptions, plan_transfer
from zkui.znodes import paths
from zkui.znodes.printable import printable


def transfer_tree(
    side: Side,
    client: Client,
    top: str | None,
    operator: Operator,
    options: TransferOptions,
    writing: WriteOptions,
    *,
    default_top: str | None = None,
) -> Applied | None:
    """Make the subtree at `top` match the side, which may be on the same client.

    With no `top`, it goes where it came from, or to `default_top` if the file does not say.
    """

    def make_plan(job: Job, _: bool) -> Plan:
        origin, root = open_side(side, job, read_once=True, max_value=client.profile.max_request)
        source = Subtree(origin, root or paths.ROOT, acls=options.keep_acls)
        given = top or (None if source.provenance.knows_root else default_top)
        target = Subtree(client, given or default_destination(source, client))
        _require_two_nodes(source, target)
        into, scope, tops = target.name, options.scope, {target.root}
        if has_profiles(source):
            source, target, scope = place_profiles(source, target, scope)
            into, tops = f"{into} and its profiles", placed_tops(source, scope)
        is_guess = not (given or source.provenance.chroot) and target.server_root == paths.ROOT
        names = origin.children(paths.ROOT) if is_guess and options.prune else None

        plan = plan_transfer(source, client, target.root, job, options._replace(scope=scope))
        if isinstance(origin, FolderSource):
            require_common_name(plan, source, target)
        carry_quotas(plan, source, target, scope, job, prune=options.prune)
        if source.provenance.is_configuration:
            require_common_node(plan, tops, source.name, into)
        if names is not None:
            require_own_applications(plan, names, source.name, client)
        if not (given and source.is_live):
            plan.notes += chroot_notes(source, target)
        verb, preposition = ("copy", "to") if source.is_live else ("import", "into")
        plan.description = f"{verb} {source.name} {preposition} {into}"
        return plan

    return write(client, make_plan, operator, writing)


def _require_two_nodes(source: Subtree[Source], target: Subtree[Client]) -> None:
    origin, whole = server_of(source.source), source.server_root
    if origin is None or whole != target.server_root:
        return
    if share_node(origin, target.source, whole) and in_step(origin, target.source):
        raise Refused(
            f"{printable(source.name)} and {printable(target.name)} are the same node, so "
            "no copy was made."
        )
