"""Checks how full the quotas on, above and below a node are."""

from collections.abc import Iterator

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.doctor.checks import NEAR, DoctorCheck
from zkui.doctor.diagnosis import Diagnosis, DoctorCase
from zkui.job import Job
from zkui.sources.stored import StoredSource
from zkui.trees import quotas
from zkui.trees.walk import Detail, walk_each
from zkui.znodes import paths
from zkui.znodes.node import Node
from zkui.znodes.quota import (
    HARD,
    UNLIMITED,
    DamagedQuota,
    Figures,
    Limit,
    amounts,
    folder_of,
    limits_below,
    parse_figures,
)

_KINDS = {
    Limit.HARD_COUNT: (Limit.COUNT, "nodes", "-N"),
    Limit.HARD_BYTES: (Limit.BYTES, "bytes", "-B"),
    Limit.COUNT: (Limit.COUNT, "nodes", "-n"),
    Limit.BYTES: (Limit.BYTES, "bytes", "-b"),
}
"""For each limit: the figure that it limits, the unit, and the flag of `setquota`."""


def check_server_quotas(found: Diagnosis, client: Client, job: Job) -> None:
    """The usage is the server's own count, which is the one that it enforces."""
    if not client.supports(Capability.QUOTAS):
        return
    whole = paths.under(client.chroot, found.top)
    if (folders := quotas.read_folders(client, whole, job)) is None:
        found.cannot_check(f"this identity may not read {paths.QUOTAS}", DoctorCheck.QUOTAS)
        return
    for path, limits in _bearing_on(whole, limits_below(folders, paths.ROOT)):
        node = paths.join(folder_of(path), paths.QUOTA_USAGE)
        try:
            usage = parse_figures(node, folders.get(node, Node(node)).data)
        except DamagedQuota:
            found.cannot_check(f"{node} is damaged", DoctorCheck.QUOTAS)
            continue
        is_inside = paths.is_within(path, client.chroot)
        shown = paths.relative(path, client.chroot) if is_inside else paths.ROOT
        for case in _cases(shown, limits, usage):
            # `setquota` does not work under a chroot.
            found.add(DoctorCheck.QUOTAS, case if shown == path else case._replace(command=()))


def check_stored_quotas(found: Diagnosis, source: StoredSource, job: Job) -> None:
    """A file records only the limits, so the usage is counted."""
    if (known := source.provenance(source.top).quotas) is None:
        found.cannot_check("the source does not record them", DoctorCheck.QUOTAS)
        return
    by_path = {paths.under(source.top, inner): limits for inner, limits in known.items()}
    for path, limits in _bearing_on(found.top, by_path):
        count = size = 0
        for node in walk_each(source, [path], Detail.STAT, job):
            count, size = count + 1, size + (node.stat.data_length if node.stat else 0)
        for case in _cases(path, limits, {Limit.COUNT: count, Limit.BYTES: size}):
            found.add(DoctorCheck.QUOTAS, case)


def _bearing_on(top: str, limits: dict[str, Figures]) -> Iterator[tuple[str, Figures]]:
    for path, figures in limits.items():
        if paths.is_within(path, top) or paths.is_within(top, path):
            yield path, figures


def _cases(path: str, limits: Figures, usage: Figures) -> Iterator[DoctorCase]:
    for kind, (figure, unit, flag) in _KINDS.items():
        limit, used = limits.get(kind, UNLIMITED), usage[figure]
        if limit >= 0 and used > 0 and (share := used / max(limit, 1)) >= NEAR:
            is_hard = kind in HARD
            name = "hard" if is_hard else "soft"
            detail = f"{used:,} {unit}: {share:.0%} of the {name} limit of {limit:,}"
            command = "setquota", flag, str(min(2 * max(limit, used), amounts(kind)[-1])), path
            yield DoctorCase(path, detail, share, is_hard and used >= limit, command)
