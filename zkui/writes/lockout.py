"""The question before an ACL that shuts out the session that writes it."""

from zkui.connections.client import Client
from zkui.connections.digest_algorithm import find_algorithm
from zkui.connections.identity import Identity
from zkui.writes.operator import Operator
from zkui.writes.outcome import Declined
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl

_LOSSES = {
    (acls.READ,): "READ, you could not read it",
    (acls.ADMIN,): "ADMIN, you could not change its ACL again, not even by undo",
    (acls.READ, acls.ADMIN): "READ and ADMIN, you could not read it or change its ACL back",
}


def confirm_access(client: Client, path: str, acl: Acl, operator: Operator) -> None:
    """Return if the session keeps READ and ADMIN, or if the user agrees to lose them."""
    client.require_writable()
    acls.check_writable(acl)
    identity, algorithm = Identity(client), None
    own = {entry.id for entry in acl} & set(identity.digests)
    others = tuple(entry for entry in acl if entry.id not in own)
    if own and not identity.is_allowed(others, acls.READ | acls.ADMIN):
        algorithm = find_algorithm(client, paths.parent(path))
        identity = Identity(client, algorithm)
    lost = tuple(bit for bit in (acls.READ, acls.ADMIN) if not identity.is_allowed(acl, bit))
    if not lost:
        return
    question = f"This ACL would lock you out of {path}: without {_LOSSES[lost]}."
    named = {entry.id.partition(":")[0] for entry in acl if entry.scheme == "digest"}
    if own and own.isdisjoint(identity.digests):
        question += f" It has your password, but not hashed with {algorithm}, as this server does."
    elif named & set(client.users) and not own:
        question += " It names your user, but with another password than this session's."
    if not operator.confirm(f"{question} Go ahead?"):
        raise Declined
