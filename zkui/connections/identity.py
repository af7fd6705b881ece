"""`Identity`: works out what an ACL allows this session, as far as a client can tell."""

import functools

from zkui.connections.client import Client
from zkui.znodes import acl as acls
from zkui.znodes.access import is_in_network
from zkui.znodes.acl import ALL, OPEN, READ, WRITE, Acl, AclEntry

TEMPORARY = acls.CREATE | acls.DELETE | acls.ADMIN
"""The permissions of every temporary entry. A session that has them never needs such an entry,
which is how an undo tells a leftover entry from a real one."""


class Identity:
    """A session's ids. Before 3.7 a server does not report them, so only logins are known.

    Unless the server's digest `algorithm` is given, a login matches its id by any algorithm.
    """

    def __init__(self, client: Client, algorithm: str | None = None) -> None:
        self._client = client
        self.digests = [
            acls.digest_id(user, password, each)
            for user, password in client.digest_logins
            for each in ([algorithm] if algorithm else acls.DIGEST_ALGORITHMS)
        ]
        """The ids that its digest logins may have in ACLs. They are for comparing, not writing."""
        self._verdicts: dict[tuple[Acl, int], bool] = {}

    def is_allowed(self, acl: Acl, needed: int) -> bool:
        """Whether the ACL grants the permission. False if unsure, even for a super user."""
        if (acl, needed) not in self._verdicts:
            granted = 0
            for entry in acl:
                if entry.permissions & needed & ~granted and self._is_me(entry):
                    granted |= entry.permissions
            self._verdicts[acl, needed] = granted & needed == needed
        return self._verdicts[acl, needed]

    def entry(self) -> AclEntry | None:
        """An entry that gives everything to this session, and to as few others as can be."""
        if self.digests:
            # The server puts the right ids in its place, whatever its algorithm.
            return acls.CREATOR[0]
        narrowest = sorted(self._reported, key=lambda identity: identity[0] == "ip")
        return AclEntry(*narrowest[0], ALL) if narrowest else None

    def opened(self, acl: Acl, needed: int) -> Acl | None:
        """The ACL with a temporary entry for this session, or None if it cannot be named in one.

        Only a login gains READ, which an undo needs after a failure: others share an address.
        A session with no entry of its own gets the world's, where it may read already.
        """
        may_read = self.is_allowed(acl, READ)
        entry = self.entry() or (OPEN[0] if may_read else None)
        if entry is None:
            return None
        read = 0 if may_read or entry.scheme == "ip" else READ
        return (*acl, entry._replace(permissions=TEMPORARY | needed & WRITE | read))

    def is_own(self, entry: AclEntry) -> bool:
        """Whether the entry is one that `opened` could have added, as sent or as stored."""
        own = self.entry() or OPEN[0]
        return entry[:2] == own[:2] or (own.scheme == "auth" and self._is_login(entry))

    def as_stored(self, sent: Acl, stored: Acl) -> Acl:
        """`sent`, with each `auth` entry replaced by the ids that the session has in `stored`."""
        granted = [entry.permissions for entry in sent if entry.scheme == "auth"]
        own = [
            entry._replace(permissions=permissions)
            for permissions in granted
            for entry in stored
            if self._is_login(entry)
        ]
        return (*(entry for entry in sent if entry.scheme != "auth"), *own) if own else sent

    @functools.cached_property
    def _reported(self) -> list[tuple[str, str]]:
        if (identities := self._client.who_am_i()) is not None:
            return [found for found in identities if found.scheme in ("ip", "sasl", "x509")]
        # The server's own rules may shorten a name with a host or a realm.
        user = self._client.sasl_user
        return [("sasl", user)] if user and not set(user) & set("/@") else []

    def _is_login(self, entry: AclEntry) -> bool:
        if entry.scheme == "digest":
            return entry.id in self.digests
        return entry.scheme in ("sasl", "x509") and entry[:2] in self._reported

    def _is_me(self, entry: AclEntry) -> bool:
        if entry.scheme == "ip":
            addresses = (id for scheme, id in self._reported if scheme == "ip")
            return any(is_in_network(address, entry.id) for address in addresses)
        return entry.scheme == "auth" or entry[:2] == OPEN[0][:2] or self._is_login(entry)
