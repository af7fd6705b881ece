"""Keeps a plan from passing a hard quota.

A server holds each part of a `multi` to the usage from before it, so a whole batch would get by.
A plan that can be split goes one write at a time, which the server stops if it enforces quotas.
An atomic plan is refused, unless the server is known not to.
"""

import contextlib
from collections import Counter
from collections.abc import Iterator

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NodeExists, Refused, ServerError
from zkui.job import Job
from zkui.trees import quotas
from zkui.writes import sizes
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.quota import UNLIMITED, Limit, Quota

_LIMITS = (Limit.COUNT, Limit.HARD_COUNT, "nodes"), (Limit.BYTES, Limit.HARD_BYTES, "bytes")
_PROBE_CHILD = "zkui-testing-the-quota"


def heed_hard_quotas(client: Client, plan: Plan) -> None:
    """A batch of separate writes is left alone: `sizes.fitting` has kept it clear of quotas."""
    if plan.recorded_apart:
        return
    for quota, excess in _passed(client, plan):
        if not plan.atomic:
            note = f"This takes {excess} The writes go one at a time, and stop there if the server "
            note += "enforces it."
            plan.one_at_a_time = True
        elif _may_enforce(client, quota):
            raise Refused(
                f"This would take {excess} A server does not hold a transaction to its quota, so "
                "zkui does. `setquota` raises the limit, and `delquota` removes it."
            )
        else:
            note = f"This takes {excess} The server does not enforce it."
        if note not in plan.notes:
            plan.notes.append(note)


def _passed(client: Client, plan: Plan) -> Iterator[tuple[Quota, str]]:
    """Each hard limit that the plan would pass, and by how much in words."""
    hard = _hard_quotas(client, plan)
    if not hard:
        return
    growth: Counter[tuple[str, Limit]] = Counter()
    peak: Counter[tuple[str, Limit]] = Counter()
    for change in plan.changes:
        whole = paths.on_server(client.profile.chroot, change.path)
        for path in hard.keys() & {whole, *paths.ancestors(whole)}:
            for usage, amount in _growth(change).items():
                growth[path, usage] += amount
                peak[path, usage] = max(peak[path, usage], growth[path, usage])
    # In one request only the end counts. Otherwise the plan may stop at any point.
    is_one_request = plan.atomic or sizes.multi_size(client, plan.changes).is_accepted(client)
    for path, quota in hard.items():
        for usage, limit, unit in _LIMITS:
            most = (growth if is_one_request else peak)[path, usage]
            total, allowed = quota.usage[usage] + most, quota.limits.get(limit, UNLIMITED)
            if most > 0 and 0 <= allowed < total:
                excess = f"to {total:,} {unit}, past its hard quota of {allowed:,}."
                yield quota, f"{printable(path)} {excess}"


def _growth(change: Change) -> dict[Limit, int]:
    count = {Action.CREATE: 1, Action.DELETE: -1, Action.SET_DATA: 0}.get(change.action)
    if count is None:
        return {}
    return {Limit.COUNT: count, Limit.BYTES: len(change.data or b"") - len(change.old_data or b"")}


def _may_enforce(client: Client, quota: Quota) -> bool:
    """No server tells whether enforceQuota is on, but a `multi` that is bound to fail may show it.

    That takes one create that passes a limit by itself, which a count with room left rules out.
    """
    if not client.supports(Capability.HARD_QUOTAS):
        return False
    most_nodes, most_bytes = (quota.limits.get(limit, UNLIMITED) for _, limit, _ in _LIMITS)
    room = max(most_bytes - quota.usage[Limit.BYTES], 0)
    if 0 <= most_nodes <= quota.usage[Limit.COUNT]:
        data = b""
    elif most_bytes >= 0 and room < client.profile.max_request:
        data = bytes(room + 1)
    else:
        return True
    child = paths.outside(client.profile.chroot, paths.join(quota.path, _PROBE_CHILD))
    creates = [Change(Action.CREATE, child, value, acls.OPEN) for value in (data, b"")]
    if client.profile.read_only or not sizes.multi_size(client, creates).is_accepted(client):
        return True
    # The second create fails if the first gets by, so nothing is ever made.
    probe = requests.multi([requests.create(child, each.data, acls.OPEN) for each in creates])
    (answer,) = client.send([probe])()
    return not (isinstance(answer, NodeExists) and answer.index == 1)


def _hard_quotas(client: Client, plan: Plan) -> dict[str, Quota]:
    """A plan that adds nothing cannot pass one, and the server checks a lone write itself."""
    chroot = client.profile.chroot
    if len(plan.changes) <= 1 or not any(change.action in sizes.GROWING for change in plan.changes):
        return {}
    with contextlib.suppress(ServerError):
        tops = set(client.call(requests.quota_tops()))
        if tops and any(
            paths.first_name(paths.on_server(chroot, c.path)) in tops for c in plan.changes
        ):
            return {
                quota.path: quota
                for quota in _all_quotas(client)
                if any(quota.limits.get(limit, UNLIMITED) >= 0 for _, limit, _ in _LIMITS)
            }
    return {}


def _all_quotas(client: Client) -> list[Quota]:
    if client.profile.chroot == paths.ROOT:
        return quotas.read_all(client, Job())[0]
    with client.twin(chroot=paths.ROOT) as outside:
        return _all_quotas(outside)
