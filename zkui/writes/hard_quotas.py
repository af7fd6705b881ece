"""Keeps a plan from passing a hard quota.

A server compares each part of a `multi` with the usage from before the `multi`, so a batch can
exceed any limit. A plan that can be split therefore goes one write at a time. An atomic plan is
refused, unless the server is known not to enforce quotas. An unreadable quota counts as passed.
"""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NodeExists, NoNode, Refused, ServerError
from zkui.writes import sizes
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.quota import HARD, LIMITS_NODE, UNLIMITED, DamagedQuota, Limit, Quota, folder_of

_LIMITS = (Limit.COUNT, Limit.HARD_COUNT, "nodes"), (Limit.BYTES, Limit.HARD_BYTES, "bytes")
_GROWING = (Action.CREATE, Action.SET_DATA)
_PROBE_CHILD = "zkui-testing-the-quota"


def check_hard_quotas(client: Client, plan: Plan) -> bool:
    """Returns whether the writes must go one at a time, and adds a note for each quota at risk.

    A batch of a script's lines is not checked: `count_before_quota` has kept it clear of quotas.
    """
    at_risk = [] if plan.script_lines else list(_at_risk(client, plan))
    for quota, risk in at_risk:
        if not plan.atomic:
            note = f"{risk} The writes go one at a time, and stop there if the server enforces it."
        elif quota is None:
            raise Refused(
                f"{risk} A server does not hold a transaction to its quota, so this could pass "
                "it. Log in as a user who may read it, or make the writes one by one."
            )
        elif _may_enforce(client, quota):
            raise Refused(
                f"{risk} A server does not hold a transaction to its quota, so zkui does. "
                "`setquota` raises the limit, and `delquota` removes it."
            )
        else:
            note = f"{risk} The server does not enforce it."
        if note not in plan.notes:
            plan.notes.append(note)
    return bool(at_risk) and not plan.atomic


def count_before_quota(client: Client, changes: Sequence[Change]) -> int:
    """How many of a script's leading changes can share a `multi` without evading a quota."""
    if not any(change.action in _GROWING for change in changes[1:]):
        return len(changes)
    (tops,) = client.send([requests.quota_tops()])()
    if isinstance(tops, ServerError):
        return len(changes) if isinstance(tops, NoNode) else 1
    for index, change in enumerate(changes):
        top = paths.first_name(paths.on_server(client.chroot, change.path))
        if index and change.action in _GROWING and top in tops:
            return index
        if top == paths.name(paths.SYSTEM):
            # A quota is made of ordinary nodes, so this very write may set one.
            return index + 1
    return len(changes)


def _at_risk(client: Client, plan: Plan) -> Iterator[tuple[Quota | None, str]]:
    """Each quota that the plan may pass (None if it is unreadable), with a sentence about it."""
    if not (hard := _hard_quotas(client, plan)):
        return
    growth: Counter[tuple[str, Limit]] = Counter()
    peak: Counter[tuple[str, Limit]] = Counter()
    for change in plan.changes:
        whole = paths.on_server(client.chroot, change.path)
        for path in hard.keys() & {whole, *paths.ancestors(whole)}:
            for usage, amount in _growth(change).items():
                growth[path, usage] += amount
                peak[path, usage] = max(peak[path, usage], growth[path, usage])
    # In one request only the end counts. Otherwise the plan may stop at any point.
    is_one_request = plan.atomic or sizes.multi_size(client, plan.changes).is_accepted(client)
    added = growth if is_one_request else peak
    for path, quota in hard.items():
        grown = [each for each in _LIMITS if added[path, each[0]] > 0]
        if quota is None:
            if grown and client.supports(Capability.HARD_QUOTAS):
                yield None, f"{printable(path)} has a quota that this session may not read."
            continue
        for usage, limit, unit in grown:
            total = quota.usage[usage] + added[path, usage]
            if 0 <= (allowed := quota.limits.get(limit, UNLIMITED)) < total:
                excess = f"to {total:,} {unit}, past its hard quota of {allowed:,}."
                yield quota, f"This would take {printable(path)} {excess}"


def _growth(change: Change) -> dict[Limit, int]:
    count = {Action.CREATE: 1, Action.DELETE: -1, Action.SET_DATA: 0}.get(change.action)
    if count is None:
        return {}
    return {Limit.COUNT: count, Limit.BYTES: len(change.data or b"") - len(change.old_data or b"")}


def _may_enforce(client: Client, quota: Quota) -> bool:
    """Returns False only if the server is shown not to enforce quotas, which none reports.

    The test is a `multi` that is bound to fail, with a create that passes a limit by itself. A
    count limit with room left cannot be tested so.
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
    child = paths.outside(client.chroot, paths.join(quota.path, _PROBE_CHILD))
    creates = [Change(Action.CREATE, child, value, acls.OPEN) for value in (data, b"")]
    if client.profile.read_only or not sizes.multi_size(client, creates).is_accepted(client):
        return True
    # The second create fails if the first gets by, so nothing is ever made.
    probe = requests.multi([requests.create(child, each.data, acls.OPEN) for each in creates])
    (answer,) = client.send([probe])()
    return not (isinstance(answer, NodeExists) and answer.index == 1)


def _hard_quotas(client: Client, plan: Plan) -> dict[str, Quota | None]:
    """The hard quotas on or above the nodes that the plan adds to. An unreadable one is None.

    The server checks a lone write itself.
    """
    found: dict[str, Quota | None] = {}
    if len(plan.changes) <= 1 or not any(change.action in _GROWING for change in plan.changes):
        return found
    chroot = client.chroot
    grown = (paths.on_server(chroot, c.path) for c in plan.changes if c.action in _GROWING)
    for path in _paths_with_quotas(client, grown):
        try:
            with contextlib.suppress(NoNode, DamagedQuota):
                quota = Quota.parse(path, lambda node: client.get(paths.outside(chroot, node))[0])
                if any(quota.limits.get(limit, UNLIMITED) >= 0 for limit in HARD):
                    found[path] = quota
        except NoAuth:
            found[path] = None
    return found


def _paths_with_quotas(client: Client, wanted: Iterable[str]) -> Iterator[str]:
    """The paths that have a quota, among these whole paths and their ancestors."""
    stack = [(paths.ROOT, wanted)]
    while stack:
        top, within = stack.pop()
        folder = paths.outside(client.chroot, folder_of(top))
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
