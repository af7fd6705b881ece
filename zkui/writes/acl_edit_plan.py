"""The plan of `setAcl --add`, `--remove` and `--replace-id`."""

from collections.abc import Iterable

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, Refused
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.system_nodes import keeps_its_acl
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl, AclError
from zkui.znodes.acl_edits import AclEdit
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable


def plan_acl_edit(client: Client, description: str, nodes: Iterable[Node], edit: AclEdit) -> Plan:
    """Plans each node's edited ACL. Each change depends on the ACL version that was read."""
    plan = Plan(description, skips_missing=True)
    edited: dict[Acl, Acl] = {}
    for node in nodes:
        if node.presence is Presence.UNREADABLE:
            raise Refused(f"{client.error(NoAuth.code, node.path)} --exclude leaves a subtree out.")
        if not node.stat or keeps_its_acl(client, node.path):
            continue
        old = node.acl or acls.OPEN
        if old not in edited:
            edited[old] = _edited(node.path, old, edit)
        if edited[old] == old:
            plan.unchanged += 1
        else:
            plan.changes.append(Change.of(Action.SET_ACL, node, acl=edited[old]))
    _check_ids(edit, edited)
    return plan


def _edited(path: str, old: Acl, edit: AclEdit) -> Acl:
    try:
        new = edit.apply(old)
        if new != old and acls.is_masked(old):
            raise AclError("This session lacks ADMIN on it.")
        if not new:
            raise AclError("No entry would be left. Give another with --add.")
        if new != old and any(entry.holds_password for entry in new):
            raise AclError(
                "It has a digest entry with a password in place of a hash, which lets nobody in. "
                "Repair that with --replace-id digest:USER, or --remove it."
            )
    except AclError as error:
        raise AclError(f"Cannot change the ACL of {printable(path)}. {error}") from None
    return new


def _check_ids(edit: AclEdit, found: Iterable[Acl]) -> None:
    """Refuses what can only be a typing mistake."""
    entries = {entry for acl in found for entry in acl}
    # `user:password` reads as an id of a plug-in's scheme, and must not be shown or recorded.
    schemes = {*acls.SCHEMES, *(entry.scheme for entry in entries)}
    given = {entry.scheme for entry in edit.add} | {new.scheme for _, new in edit.replace}
    if not given <= schemes:
        raise AclError(
            f"A new id's scheme is one of {', '.join(acls.SCHEMES)}, or one that these ACLs have."
        )
    for old, new in edit.replace:
        # The new id alone shows a job that was finished before.
        if not any(old.matches(entry) or new.matches(entry) for entry in entries):
            raise AclError("No ACL here has the id to replace. `getAcl -R` lists the ids.")
