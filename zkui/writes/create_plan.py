"""Plans a create, with its missing parents."""

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode
from zkui.connections.requests import Mode
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl


def plan_create(
    client: Client,
    path: str,
    data: bytes | None,
    acl: Acl,
    mode: Mode = Mode.PERSISTENT,
    ttl: int = 0,
    *,
    parents: bool = False,
) -> Plan:
    """Missing parents take the ACL of their nearest existing ancestor, not the new node's."""
    plan = Plan(f"create {path}")
    if parents:
        missing, inherited = missing_parents(client, path + "0" * mode.is_sequential)
        # An ACL that cannot be copied gives way to the one that the user chose.
        inherited = acls.or_fallback(inherited, acl)
        plan.changes += (Change(Action.CREATE, parent, b"", inherited) for parent in missing)
    plan.changes.append(Change(Action.CREATE, path, data, acl, number=ttl, mode=mode))
    return plan


def missing_parents(client: Client, path: str) -> tuple[list[str], Acl | None]:
    """The ancestors to create, topmost first, and the ACL of the one above them if readable."""
    missing: list[str] = []
    for ancestor in paths.ancestors(path):
        try:
            return missing[::-1], client.get_acl(ancestor)[0]
        except NoNode:
            missing.append(ancestor)
        except NoAuth:
            break
    return missing[::-1], None
