"""The question before an ACL that shuts out the session that writes it."""

import functools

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


class LockoutCheck:
    """Tells whether ACLs at or below a path would take READ or ADMIN from the session."""

    def __init__(self, client: Client, path: str) -> None:
        self._client, self._path, self._identity = client, path, Identity(client)

    @functools.cached_property
    def _algorithm(self) -> str | None:
        return find_algorithm(self._client, paths.parent(self._path))

    @functools.cached_property
    def _exact_identity(self) -> Identity:
        return Identity(self._client, self._algorithm)

    def warning(self, path: str, acl: Acl, old: Acl | None = None) -> str | None:
        """What the session would lose, if anything. It cannot lose what `old` does not give it."""
        identity = self._identity
        had = [bit for bit in (acls.READ, acls.ADMIN) if not old or identity.is_allowed(old, bit)]
        own = {entry.id for entry in acl} & set(identity.digests)
        others = tuple(entry for entry in acl if entry.id not in own)
        if own and not identity.is_allowed(others, acls.READ | acls.ADMIN):
            identity = self._exact_identity
        lost = tuple(bit for bit in had if not identity.is_allowed(acl, bit))
        if not lost:
            return None
        text = f"This ACL would lock you out of {path}: without {_LOSSES[lost]}."
        named = {entry.id.partition(":")[0] for entry in acl if entry.scheme == "digest"}
        if own and own.isdisjoint(identity.digests):
            algorithm = self._algorithm
            text += f" It has your password, but not hashed with {algorithm}, as this server does."
        elif named & set(self._client.users) and not own:
            text += " It names your user, but with another password than this session's."
        return text


def confirm_access(client: Client, path: str, acl: Acl, operator: Operator) -> None:
    """Return if the session keeps READ and ADMIN, or if the user agrees to lose them."""
    client.require_writable()
    warning = LockoutCheck(client, path).warning(path, acls.check_writable(acl))
    if warning and not operator.confirm(f"{warning} Go ahead?"):
        raise Declined
