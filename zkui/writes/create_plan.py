"""Plans a create, with its missing parents."""

from collections.abc import Callable

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode, Refused
from zkui.connections.requests import Mode
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable


class InheritingCreate(Plan):
    """A create whose node takes its ACL from above, as its missing parents do."""


def plan_create(
    client: Client,
    path: str,
    data: bytes | None,
    acl: Acl | None,
    mode: Mode = Mode.PERSISTENT,
    ttl: int = 0,
    *,
    parents: bool = False,
    acl_of: Callable[[str], Acl] | None = None,
) -> Plan:
    """Plans a create. Missing parents take their nearest existing ancestor's ACL.

    With no `acl`, the node takes that one too if `parents` is on, and else is open, as in zkCli.
    """
    plan = (InheritingCreate if parents and not acl else Plan)(f"create {path}")
    if parents:
        named = f"{path}0" if mode.is_sequential else path
        missing, inherited = missing_parents(client, named, acl_of)
        if not (acl := acl or default_acl(client, inherited)):
            raise Refused(
                f"The ACL above {printable(path)} is hidden from this session, so it cannot be "
                "copied. Give the node's ACL, or log in."
            )
        # An ACL that cannot be copied gives way to the one that the user chose.
        inherited = acls.or_fallback(inherited, acl)
        plan.changes += (Change(Action.CREATE, parent, b"", inherited) for parent in missing)
    plan.changes.append(Change(Action.CREATE, path, data, acl or acls.OPEN, number=ttl, mode=mode))
    return plan


def default_acl(client: Client, inherited: Acl | None) -> Acl:
    """The ACL for a new node: its parent's, else this login's alone, else empty. Never wider."""
    if inherited and not any(entry.is_masked or entry.holds_password for entry in inherited):
        return inherited
    return acls.CREATOR if client.users or client.sasl_user else ()


def missing_parents(
    client: Client, path: str, acl_of: Callable[[str], Acl] | None = None
) -> tuple[list[str], Acl | None]:
    """The ancestors to create, topmost first, and the ACL of the one above them if readable.

    `acl_of` answers in the server's place.
    """
    missing: list[str] = []
    for ancestor in paths.ancestors(path):
        try:
            return missing[::-1], acl_of(ancestor) if acl_of else client.get_acl(ancestor)[0]
        except NoNode:
            missing.append(ancestor)
        except NoAuth:
            break
    return missing[::-1], None
