"""Keeps a plan from passing a hard quota.

A server holds each part of a `multi` to the usage from before it, so a whole batch would get by.
A plan that can be split goes one write at a time, which the server stops if it enforces quotas.
An atomic plan is refused, unless the server is known not to. A quota that may not be read is
treated as one that would be passed.
"""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NodeExists, NoNode, Refused, ServerError
from zkui.writes import sizes
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.quota import (
    HARD,
    LIMITS_NODE,
    UNLIMITED,
    DamagedQuota,
    Limit,
    Quota,
    folder_of,
    parse_figures,
)

_LIMITS = (Limit.COUNT, Limit.HARD_COUNT, "nodes"), (Limit.BYTES, Limit.HARD_BYTES, "bytes")
_PROBE_CHILD = "zkui-testing-the-quota"


def heed_hard_quotas(client: Client, plan: Plan) -> None:
    """A batch of separate writes is left alone: `sizes.fitting` has kept it clear of quotas."""
    if plan.recorded_apart:
        return
    hard = _hard_quotas(client, plan)
    for path in (path for path, quota in hard.items() if quota is None):
        _heed_unreadable(client, plan, path)
    for quota, excess in _passed(client, plan, {p: q for p, q in hard.items() if q}):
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


def _heed_unreadable(client: Client, plan: Plan, path: str) -> None:
    chroot = client.profile.chroot
    growth: Counter[Limit] = Counter()
    for change in plan.changes:
        if paths.is_within(paths.on_server(chroot, change.path), path):
            growth.update(_growth(change))
    if plan.atomic and max(growth.values(), default=0) <= 0:
        return
    if not client.supports(Capability.HARD_QUOTAS):
        return
    unknown = f"{printable(path)} has a quota that this session may not read."
    if plan.atomic:
        raise Refused(
            f"{unknown} A server does not hold a transaction to its quota, so this could pass "
            "it. Log in as a user who may read it, or make the writes one by one."
        )
    plan.one_at_a_time = True
    note = f"{unknown} The writes go one at a time, so that the server can enforce it."
    if note not in plan.notes:
        plan.notes.append(note)


def _passed(client: Client, plan: Plan, hard: dict[str, Quota]) -> Iterator[tuple[Quota, str]]:
    """Each hard limit that the plan would pass, and by how much in words."""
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


def _hard_quotas(client: Client, plan: Plan) -> dict[str, Quota | None]:
    """Those on or above the nodes that the plan adds to, with None for an unreadable quota.

    The server checks a lone write itself.
    """
    found: dict[str, Quota | None] = {}
    if len(plan.changes) <= 1 or not any(change.action in sizes.GROWING for change in plan.changes):
        return found
    chroot = client.profile.chroot
    grown = (paths.on_server(chroot, c.path) for c in plan.changes if c.action in sizes.GROWING)
    for path in _paths_with_quotas(client, grown):
        folder = paths.outside(chroot, folder_of(path))
        nodes = (paths.join(folder, name) for name in (LIMITS_NODE, paths.QUOTA_USAGE))
        try:
            with contextlib.suppress(NoNode, DamagedQuota):
                quota = Quota(path, *(parse_figures(n, client.get(n)[0]) for n in nodes))
                if any(quota.limits.get(limit, UNLIMITED) >= 0 for limit in HARD):
                    found[path] = quota
        except NoAuth:
            found[path] = None
    return found


def _paths_with_quotas(client: Client, wanted: Iterable[str]) -> Iterator[str]:
    """Of these whole paths and their ancestors."""
    stack = [(paths.ROOT, wanted)]
    while stack:
        top, within = stack.pop()
        folder = paths.outside(client.profile.chroot, folder_of(top))
        (listing,) = client.send([requests.children(folder)])()
        if not isinstance(listing, NoAuth) and (isinstance(listing, ServerError) or not listing[0]):
            continue
        below = defaultdict(list)
        for path in within:
            if path != top:
                below[paths.first_name(paths.relative(path, top))].append(path)
        if isinstance(listing, NoAuth):
            # A server says that a node is missing before it looks at any ACL.
            asked = [LIMITS_NODE, *below]
            stats = client.stats([paths.join(folder, name) for name in asked])
            names = {
                n for n, stat in zip(asked, stats, strict=True) if not isinstance(stat, NoNode)
            }
        else:
            names = set(listing[0])
        if LIMITS_NODE in names:
            yield top
        stack += ((paths.join(top, name), below[name]) for name in sorted(names & below.keys()))
