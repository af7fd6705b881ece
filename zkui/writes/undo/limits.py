"""Tells beforehand what an undo will not be able to restore."""

import contextlib
from collections import defaultdict

from zkui.connections.client import Client
from zkui.connections.identity import Identity
from zkui.connections.requests import Mode
from zkui.errors import ZkuiError
from zkui.writes import counters
from zkui.writes.exposure import read_acls
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.undo.recorder import worth_recording
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl

_NAMES = {acls.CREATE: "CREATE", acls.DELETE: "DELETE", acls.READ: "READ", acls.ADMIN: "ADMIN"}


def undo_caveat(client: Client, plan: Plan, *, record: bool) -> str:
    """Says what an undo will not restore. It is empty if a plain undo will revert the whole plan.

    It may read the ACLs of a few parents, but never raises.
    """
    if record and plan.reverts:
        return ""
    changes = worth_recording(plan.changes)
    restorable = [c for c in changes if c.reversible and not _is_lost_ephemeral(c)]
    if not (record and restorable):
        return "It cannot be undone."
    sentences = []
    if unread := [change.path for change in changes if not change.reversible]:
        sentences.append(
            f"Undo cannot restore {units.listed(unread)}, which this session may not read, and "
            "will need --skip-changed."
        )
    if ephemerals := sum(map(_is_lost_ephemeral, changes)):
        sentences.append(f"Undo cannot restore {units.count(ephemerals, 'ephemeral node')}.")
    if unusable := [change.path for change in restorable if _cannot_be_set(change.old_acl)]:
        sentences.append(
            f"Undo cannot restore the ACL of {units.listed(unusable)}, whose digest is hidden "
            "without ADMIN or is no hash, and will refuse unless --acl gives another."
        )
    deletes = [change for change in restorable if change.action is Action.DELETE]
    # Each node but the top takes a step of its parent's counter as it is restored.
    steps = sum(change.number + change.state_version - 1 for change in deletes) + 1
    if steps > counters.LONGEST_ADVANCE:
        sentences.append("The counters are too high for undo, which will need --skip-counter.")
    with contextlib.suppress(ZkuiError):
        sentences += (
            f"This session cannot undo it: that needs {_NAMES[bit]} on {units.listed(where)}."
            for bit, where in _lacking(client, restorable).items()
        )
    return " ".join(sentences)


def _is_lost_ephemeral(change: Change) -> bool:
    return change.action is Action.DELETE and change.mode is Mode.EPHEMERAL


def _cannot_be_set(acl: Acl | None) -> bool:
    return acl not in (None, acls.OPEN) and any(e.is_masked or e.holds_password for e in acl or ())


def _lacking(client: Client, changes: list[Change]) -> dict[int, list[str]]:
    """Each permission that the undo will need and not have, with the nodes that refuse it."""
    identity, lacking = Identity(client), defaultdict[int, list[str]](list)
    left: dict[str, Acl] = {}
    restored: dict[str, Acl] = {}
    needed: dict[tuple[str, int], None] = {}
    for change in changes:
        path = change.path
        if change.action is Action.DELETE:
            restored[path] = change.old_acl or acls.OPEN
            needed[paths.parent(path), acls.CREATE] = None
        elif change.action is Action.CREATE:
            needed[paths.parent(path), acls.DELETE] = None
        if change.acl:
            left[path] = change.acl
            bits = (acls.READ, acls.ADMIN) if change.action is Action.SET_ACL else (acls.READ,)
            for bit in bits:
                if not identity.is_allowed(change.acl, bit):
                    lacking[bit].append(path)
    old_acls = {c.path: c.old_acl for c in changes if c.action is Action.SET_ACL and c.old_acl}
    untouched = list({path for path, _ in needed} - left.keys() - restored.keys())
    left |= read_acls(client, untouched)
    for path, bit in needed:
        acl = restored.get(path) or left.get(path, acls.OPEN)
        if any(identity.is_allowed(each, bit) for each in (acl, old_acls.get(path, ()))):
            continue
        # Undo opens a parent for a while: one that it creates, or one whose ACL it may change.
        may_open = path in restored or identity.is_allowed(acl, acls.ADMIN)
        if not (may_open and identity.opened(acl, bit)):
            lacking[bit].append(path)
    return lacking
