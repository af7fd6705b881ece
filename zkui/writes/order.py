"""Puts a plan's changes in an order that the ACLs allow, and checks the ACLs that it writes."""

import functools
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.connections.identity import Identity
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.sizes import needs_second_write
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl, AclError
from zkui.znodes.printable import printable

_NEEDED_MEANWHILE = acls.CREATE | acls.DELETE | acls.WRITE


class Phase(NamedTuple):
    """Changes that are sent in this order: either all of them set ACLs, or none does."""

    changes: list[Change]
    recorded: bool = True
    """False for the steps that only serve other changes."""


def in_phases(client: Client, plan: Plan) -> list[Phase]:
    """The phases that are not empty. A create that needs one is given its `temporary_acl`."""
    identity, needed_of = Identity(client), functools.cache(plan.permissions_needed)
    first_acls: list[Change] = []
    last_acls: list[Change] = []
    final_acls: list[Change] = []
    writes: list[Change] = []
    for change in plan.changes:
        if change.action is Action.SET_ACL:
            # An ACL that lets the other changes through goes before them, any other after.
            needed = needed_of().get(change.path, _NEEDED_MEANWHILE)
            opens = identity.is_allowed(_checked_acl(change), needed)
            (first_acls if opens or plan.recorded_apart else last_acls).append(change)
            continue
        writes.append(change)
        if change.action is Action.CREATE:
            acl, change.temporary_acl = _checked_acl(change), None
            if identity.is_allowed(acl, _NEEDED_MEANWHILE):
                continue
            needed = needed_of().get(change.path, 0)
            if needs_second_write(client, change):
                needed |= acls.WRITE
            if not identity.is_allowed(acl, needed):
                change.temporary_acl = _opened(identity, change.path, acl)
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


def _opened(identity: Identity, path: str, acl: Acl) -> Acl:
    if opened := identity.opened(acl):
        return opened
    raise Refused(
        f"The ACL of {printable(path)} would block creating its children, and without a login "
        "the node would be open to everyone meanwhile. Log in as any digest user."
    )


_check_writable = functools.lru_cache(maxsize=1024)(acls.check_writable)


def _checked_acl(change: Change) -> Acl:
    try:
        if change.acl is None:
            raise AclError("It would take its parent's ACL, which this session may not read.")
        return _check_writable(change.acl)
    except AclError as error:
        hint = " --acl chooses another." if not change.acl or acls.is_masked(change.acl) else ""
        if any(entry.holds_password for entry in change.acl or ()):
            hint = " In an import, a copy or an undo, --acl chooses another."
        raise AclError(f"Cannot write {printable(change.path)}. {error}{hint}") from None
