"""Lets the server enforce a hard quota that a plan would pass.

It holds each part of a `multi` to the usage from before it, so a whole batch would get by. No
client can tell whether it enforces quotas at all, so the plan cannot just be refused.
"""

import contextlib
from collections import Counter

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError
from zkui.trees import quotas
from zkui.trees.job import Job
from zkui.trees.quotas import UNLIMITED, Limit, Quota
from zkui.writes.plan import Action, Plan
from zkui.znodes import paths
from zkui.znodes.printable import printable

_LIMITS = (Limit.COUNT, Limit.HARD_COUNT, "nodes"), (Limit.BYTES, Limit.HARD_BYTES, "bytes")


def heed_hard_quotas(client: Client, plan: Plan) -> None:
    hard = _hard_quotas(client, plan)
    growth: Counter[tuple[str, Limit]] = Counter()
    for change in plan.changes if hard else ():
        whole = paths.under(client.profile.chroot, change.path)
        for path in hard.keys() & {whole, *paths.ancestors(whole)}:
            growth[path, Limit.COUNT] += change.action is Action.CREATE
            growth[path, Limit.COUNT] -= change.action is Action.DELETE
            growth[path, Limit.BYTES] += len(change.data or b"") - len(change.old_data or b"")
    for path, quota in hard.items():
        for usage, limit, unit in _LIMITS:
            total = quota.usage[usage] + growth[path, usage]
            if growth[path, usage] > 0 and 0 <= quota.limits.get(limit, UNLIMITED) < total:
                plan.one_at_a_time = True
                plan.notes.append(
                    f"This takes {printable(path)} to {total:,} {unit}, past its hard quota of "
                    f"{quota.limits[limit]:,}. The writes go one at a time, and stop there if the "
                    "server enforces it."
                )


def _hard_quotas(client: Client, plan: Plan) -> dict[str, Quota]:
    chroot = client.profile.chroot
    with contextlib.suppress(ServerError):
        tops = set(client.call(requests.quota_tops())) if len(plan.changes) > 1 else ()
        if tops and any(
            paths.first_name(paths.under(chroot, c.path)) in tops for c in plan.changes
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
