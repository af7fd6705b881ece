"""Carries the quotas of a subtree along with it, and compares them.

Only the limits travel: the server counts the usage. A quota that the target cannot take is named
in the plan's notes, and does not hold up the data.
"""

import contextlib
from collections.abc import Callable, Mapping

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, Refused
from zkui.connections.identity import Identity
from zkui.job import Job
from zkui.sources.source import Source
from zkui.trees.quotas import read_folders
from zkui.trees.subtree import Subtree
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.quota_plans import QuotaEditor
from zkui.writes.transfer_plan import transfer_scope
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.quota import (
    HARD,
    UNLIMITED,
    DamagedQuota,
    Figures,
    Limit,
    amounts,
    folder_of,
    limits_below,
    limits_path,
)
from zkui.znodes.scope import Scope

Quotas = Mapping[str, Figures]
"""Limits by paths relative to the top of a subtree."""


def quotas_of(source: Subtree[Source], scope: Scope, job: Job) -> Quotas | None:
    """The source's quotas within the scope, or None where it cannot say."""
    found = source.quotas(job)
    if found is None:
        return None
    covers = _coverage(scope, source.local_root)
    return {path: limits for path, limits in found.items() if covers(path)}


def quota_differences(a: Subtree[Source], b: Subtree[Source], scope: Scope, job: Job) -> list[str]:
    """A sentence for each quota that differs. There are none where a side cannot say."""
    old, new = quotas_of(a, scope, job), quotas_of(b, scope, job)
    if old is None or new is None:
        return []
    return [
        f"The quota of {printable(path)} differs: {_spell(old.get(path))} in {printable(a.name)}, "
        f"{_spell(new.get(path))} in {printable(b.name)}."
        for path in sorted(old.keys() | new.keys())
        if old.get(path) != new.get(path)
    ]


def carry_quotas(
    plan: Plan,
    source: Subtree[Source],
    target: Subtree[Client],
    scope: Scope,
    job: Job,
    *,
    prune: bool,
) -> None:
    """Adds the changes that give the target the source's quotas to an import or a copy."""
    covered = transfer_scope(source, target.root, scope)
    wanted = quotas_of(source, covered, job)
    if wanted is None and source.keeps_quotas:
        plan.notes.append(f"The quotas of {printable(source.name)} cannot be read, if it has any.")
    if wanted is None or not (wanted or prune):
        return
    quotas = SubtreeQuotas(plan, target, job)
    if prune:
        in_target = Scope(tuple(glob for glob in scope.exclude if glob.startswith("/")))
        covers = _coverage(covered.joined(in_target), target.root)
        for path in filter(covers, sorted(quotas.present.keys() - wanted.keys())):
            quotas.remove(path)
    for path in sorted(wanted):
        quotas.set(path, wanted[path])
    quotas.finish()


class SubtreeQuotas:
    """The quotas of a subtree on a server. Changes to them are added to a plan."""

    def __init__(self, plan: Plan, subtree: Subtree[Client], job: Job) -> None:
        self._plan, self._client, self._top = plan, subtree.source, subtree.server_root
        folders = read_folders(self._client, self._top, job) if subtree.keeps_quotas else {}
        self.readable = folders is not None
        self.present: Quotas = limits_below(folders or {}, self._top)
        self._editor = QuotaEditor(self._client, folders or {})
        self._identity = Identity(self._client)
        self._before_data: list[Change] = []
        self._after_data: list[Change] = []

    def set(self, path: str, limits: Figures) -> None:
        whole, old = paths.under(self._top, path), self.present.get(path)
        if limits == old:
            return
        try:
            self._client.require(Capability.QUOTAS)
            if not self.readable:
                raise Refused(f"{paths.QUOTAS} is missing there, or may not be read")
            self._editor.require_possible(whole)
            if (limits := self._supported(whole, limits)) == old:
                return
            self._require_permission(whole)
            changes = self._editor.set(
                whole, dict.fromkeys(map(str, Limit), UNLIMITED) | {**limits}
            )
        except (Refused, DamagedQuota) as error:
            reason = str(error).removesuffix(".")
            self._plan.notes.append(
                f"Not set: the quota of {printable(whole)} ({_spell(limits)}): {reason}."
            )
            return
        # A hard limit that is about to be raised must not stop the data either.
        raises = old is not None and all(
            key not in limits or limits[key] >= old.get(key, 2**63) for key in HARD
        )
        (self._before_data if raises else self._after_data).extend(changes)

    def remove(self, path: str) -> None:
        whole = paths.under(self._top, path)
        try:
            self._require_permission(whole)
        except Refused as error:
            self._plan.notes.append(f"Not removed: the quota of {printable(whole)}: {error}.")
        else:
            self._after_data += self._editor.remove(whole)

    def finish(self, keep: str = paths.ROOT) -> None:
        """Put the changes in the plan. The folders that lead to the whole path `keep` stay.

        They go after its other writes, which they might block, and before its deletes, so that a
        move that stops has not lost a quota.
        """
        changes = self._plan.changes
        ours = self._after_data + self._editor.remove_empty_folders(keep)
        first_delete = next(
            (n for n, change in enumerate(changes) if change.action is Action.DELETE), len(changes)
        )
        changes[first_delete:first_delete] = sorted(ours, key=lambda c: c.action is Action.DELETE)
        changes[:0] = self._before_data

    def _supported(self, whole: str, limits: Figures) -> Figures:
        """The limits that the server takes. Before 3.7: no hard one, and no count over 32 bits."""
        newer = {
            key: amount
            for key, amount in limits.items()
            if key in HARD or amount >= amounts(Limit(key)).stop
        }
        if not newer or self._client.supports(Capability.HARD_QUOTAS):
            return limits
        self._plan.notes.append(
            f"Not set: {_spell(newer)} on {printable(whole)}, which needs ZooKeeper 3.7 or later."
        )
        return {key: amount for key, amount in limits.items() if key not in newer}

    def _require_permission(self, whole: str) -> None:
        """Refuses now what the server would refuse only after the data was written."""
        nodes = [limits_path(whole), *map(folder_of, (whole, *paths.ancestors(whole)))]
        nearest = next(
            node for node in nodes if node in self._editor.folders or node == paths.QUOTAS
        )
        acl = None
        if nearest in self._editor.folders:
            acl = self._editor.folders[nearest].acl
        else:
            with contextlib.suppress(NoAuth):
                acl = self._client.get_acl(paths.outside(self._client.chroot, nearest))[0]
        if not self._identity.is_allowed(acl or (), acls.CREATE | acls.DELETE | acls.WRITE):
            raise Refused(f"this session may not change {printable(nearest)}")


def _coverage(scope: Scope, top: str) -> Callable[[str], bool]:
    """A test for whether a job covers a path, which is relative to the top."""
    is_excluded = scope.excluder(top)

    def covers(path: str) -> bool:
        chain = (paths.under(top, each) for each in (path, *paths.ancestors(path)))
        return not (is_excluded and any(map(is_excluded, chain)))

    return covers


def _spell(limits: Figures | None) -> str:
    if limits is None:
        return "none"
    return ",".join(f"{key}={amount}" for key, amount in sorted(limits.items())) or "no limits"
