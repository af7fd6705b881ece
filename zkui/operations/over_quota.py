"""Tells when a plan would pass a hard quota, which the server may not notice.

A server holds each part of a `multi` to the usage from before it, so a whole batch gets by.
"""

import contextlib
from collections import Counter

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError
from zkui.ensemble import quotas
from zkui.ensemble.quotas import UNLIMITED, Limit, Quota
from zkui.subtrees.job import Job
from zkui.subtrees.plan import Action, Plan
from zkui.znodes import paths
from zkui.znodes.printable import printable

_LIMITS = (Limit.COUNT, Limit.HARD_COUNT, "nodes"), (Limit.BYTES, Limit.HARD_BYTES, "bytes")


def note_hard_quotas(client: Client, plan: Plan) -> None:
    hard = _hard_quotas(client, plan)
    growth: Counter[tuple[str, Limit]] = Counter()
    for change in plan.changes if hard else ():
        for path in hard.keys() & {change.path, *paths.ancestors(change.path)}:
            growth[path, Limit.COUNT] += change.action is Action.CREATE
            growth[path, Limit.COUNT] -= change.action is Action.DELETE
            growth[path, Limit.BYTES] += len(change.data or b"") - len(change.old_data or b"")
    for path, quota in hard.items():
        for usage, limit, unit in _LIMITS:
            total = quota.usage[usage] + growth[path, usage]
            if growth[path, usage] > 0 and 0 <= quota.limits.get(limit, UNLIMITED) < total:
                plan.notes.append(
                    f"This takes {printable(path)} to {total:,} {unit}, past its hard quota of "
                    f"{quota.limits[limit]:,}. A server that enforces it may let this through, "
                    "and then refuse the application's own writes."
                )


def _hard_quotas(client: Client, plan: Plan) -> dict[str, Quota]:
    # Quotas are kept outside any chroot.
    if len(plan.changes) < 2 or client.profile.chroot != paths.ROOT:
        return {}
    with contextlib.suppress(ServerError):
        tops = set(client.call(requests.quota_tops()))
        if tops and any(change.path.split("/", 2)[1] in tops for change in plan.changes):
            return {
                quota.path: quota
                for quota in quotas.read_all(client, Job())[0]
                if any(quota.limits.get(limit, UNLIMITED) >= 0 for _, limit, _ in _LIMITS)
            }
    return {}
