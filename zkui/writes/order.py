"""Puts a plan's changes in an order that the ACLs allow, and that shows nobody a secret.

The plan may stop after any request. At no point may anyone read a value that they could read
neither before nor after it. The same holds for the names of a node's children, where it can.
"""

import dataclasses
import functools
from enum import Enum, auto
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.connections.identity import Identity
from zkui.connections.requests import ANY_VERSION
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.sizes import needs_second_write
from zkui.znodes import access
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl, AclError
from zkui.znodes.printable import printable

_NEEDED_MEANWHILE = acls.CREATE | acls.DELETE | acls.WRITE


class Phase(NamedTuple):
    """Changes that are sent in this order: all of them set ACLs or none, except in a script."""

    changes: list[Change]
    recorded: bool = True
    """False for the step that replaces a new node's temporary ACL with its real one."""


class _When(Enum):
    """When a node's ACL is set, relative to the changes of its value and its children."""

    FIRST = auto()
    LAST = auto()


def in_phases(client: Client, plan: Plan) -> list[Phase]:
    """Sorts the changes into phases, and gives a `temporary_acl` to each create that needs one."""
    if plan.script_lines:
        # Each line does what it says, in its turn, even if that blocks the next.
        for change in plan.changes:
            if change.action in (Action.CREATE, Action.SET_ACL):
                _checked_acl(client, change)
        return [Phase(plan.changes)]
    identity, needed_of = Identity(client), functools.cache(plan.permissions_needed)
    when_for = functools.cache(functools.partial(_when_to_set, identity))
    first_acls: list[Change] = []
    last_acls: list[Change] = []
    final_acls: list[Change] = []
    writes: list[Change] = []
    for change in plan.changes:
        if change.action is Action.SET_ACL:
            acl, needed = _checked_acl(client, change), needed_of().get(change.path, 0)
            when = when_for(change.old_acl, acl, needed)
            if when is None:
                raise _login_needed(plan, change.path, "Its value and its readers both change")
            if isinstance(when, _When):
                (first_acls if when is _When.FIRST else last_acls).append(change)
            else:
                # Both steps are recorded, so that an undo knows the ACL in between.
                after = change.aversion + 1 if change.aversion != ANY_VERSION else ANY_VERSION
                first_acls.append(dataclasses.replace(change, acl=when))
                last_acls.append(dataclasses.replace(change, old_acl=when, aversion=after))
            continue
        writes.append(change)
        if change.action is Action.CREATE:
            acl, change.temporary_acl = _checked_acl(client, change), None
            if identity.is_allowed(acl, _NEEDED_MEANWHILE):
                continue
            needed = needed_of().get(change.path, 0)
            if needs_second_write(client, change):
                needed |= acls.WRITE
            if not identity.is_allowed(acl, needed):
                change.temporary_acl = identity.opened(acl, needed)
                if change.temporary_acl is None:
                    raise _login_needed(plan, change.path, "Its ACL blocks the writes after it")
                # The added entry may be what makes the value too large for the create.
                if needs_second_write(client, change):
                    change.temporary_acl = identity.opened(acl, needed | acls.WRITE)
                final_acls.append(Change(Action.SET_ACL, change.path, acl=acl, aversion=0))
    # A move's copies get their true ACLs before its originals go.
    deletes = (n for n, change in enumerate(writes) if change.action is Action.DELETE)
    split = next(deletes, len(writes)) if final_acls else len(writes)
    phases = [
        Phase(first_acls),
        Phase(writes[:split]),
        Phase(final_acls[::-1], recorded=False),
        Phase(writes[split:]),
        Phase(last_acls[::-1]),
    ]
    return [phase for phase in phases if phase.changes]


def _when_to_set(identity: Identity, old: Acl | None, new: Acl, needed: int) -> _When | Acl | None:
    """When to set the new ACL, or an ACL to have in between, or None if neither is safe.

    `needed` holds the permissions that the plan's other changes need on the node.
    """
    if not needed or old is None:
        # Of a subtree, the top is opened first and locked last.
        opens = identity.is_allowed(new, needed or _NEEDED_MEANWHILE)
        return _When.FIRST if opens else _When.LAST
    removes, adds = needed & (acls.WRITE | acls.DELETE), needed & (acls.WRITE | acls.CREATE)
    first_is_safe = not removes or access.is_within(new, old, acls.READ)
    last_is_safe = not adds or access.is_within(old, new, acls.READ)
    if first_is_safe and identity.is_allowed(new, needed):
        return _When.FIRST
    if last_is_safe and identity.is_allowed(old, needed):
        return _When.LAST
    shared = access.intersection(old, new)
    if identity.is_allowed(shared, needed | acls.READ | acls.ADMIN):
        return shared
    if opened := identity.opened(shared, needed):
        return opened
    # No ACL entry can name this session, but it may have rights that it cannot see: let the
    # server decide.
    if not needed & acls.WRITE:
        return _When.FIRST if identity.is_allowed(new, needed) else _When.LAST
    return _When.LAST if last_is_safe else None


def _login_needed(plan: Plan, path: str, reason: str) -> Refused:
    advanced = any(c.action is Action.ADVANCE and c.path == path for c in plan.changes)
    hint = ", or leave its counter out with --skip-counter" if advanced else ""
    return Refused(
        f"Cannot write {printable(path)} safely. {reason}, so it needs an ACL for this session "
        "meanwhile, and without a login that would be one for everyone. Log in as any digest "
        f"user{hint}."
    )


def _checked_acl(client: Client, change: Change) -> Acl:
    """Refuses an ACL that the server would accept, but that would lock someone out."""
    try:
        if change.acl is None:
            raise AclError("It would take its parent's ACL, which this session may not read.")
        if (scheme := _scheme_unknown_to_keeper(change.acl)) and client.is_keeper:
            raise AclError(
                f"ClickHouse Keeper has no {printable(scheme)}: ACLs, and would drop that entry. "
                "In an import or a copy, --no-acl leaves ACLs out."
            )
        return _check_writable(change.acl)
    except AclError as error:
        hint = " --acl chooses another." if not change.acl or acls.is_masked(change.acl) else ""
        if any(entry.holds_password for entry in change.acl or ()):
            hint = " In an import, a copy or an undo, --acl chooses another."
        raise AclError(f"Cannot write {printable(change.path)}. {error}{hint}") from None


_check_writable = functools.lru_cache(maxsize=1024)(acls.check_writable)


@functools.lru_cache(maxsize=1024)
def _scheme_unknown_to_keeper(acl: Acl) -> str | None:
    return next((e.scheme for e in acl if e.scheme not in ("world", "auth", "digest")), None)
