"""Checks what a client with no login may do: read a secret, or write below a protected node."""

import functools

from zkui.connections.errors import NoAuth, ServerError
from zkui.doctor.checks import DoctorCheck
from zkui.doctor.diagnosis import Diagnosis, DoctorCase
from zkui.doctor.secrets import LikelySecrets
from zkui.sources.source import Source, server_of
from zkui.znodes import access, paths, units
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl, AclEntry
from zkui.znodes.node import Node

_EVERY_ADDRESS = AclEntry("ip", "0.0.0.0/0", acls.ALL)
# With ADMIN, a client can grant itself the rest.
_READS, _WRITES = acls.READ | acls.ADMIN, acls.ALL & ~acls.READ
_OWN_LOGINS = "--add", acls.spell(acls.CREATOR)


class OpenNodes:
    """Takes nodes in tree order.

    A tree that is open from its root down is ZooKeeper's default, so that is only counted.
    """

    def __init__(self, found: Diagnosis, source: Source) -> None:
        self._found, self._secrets = found, LikelySecrets(source.chroot)
        self._wants_secrets = found.wants(DoctorCheck.SECRETS)
        # Keeper gives an open node an empty ACL.
        self._default_acl = acls.OPEN if server_of(source) else None
        self._protected = self._protected_ancestor(source, found.top)
        """The highest node above this one that not everyone can write."""
        self._opening: Node | None = None
        """The top of the open subtree that is being counted, below the protected node."""
        self._in_opening = self._open_by_default = self._without_acl = 0

    def visit(self, node: Node) -> None:
        path, acl = node.path, node.acl or self._default_acl
        if acl is None:
            self._without_acl += 1
            return
        if self._opening and not paths.is_within(path, self._opening.path):
            self._end_opening()
        if self._protected and not paths.is_within(path, self._protected):
            self._protected = None
        allowed = _granted_to_anyone(acl)
        if not allowed & _WRITES:
            self._protected = self._protected or path
        elif self._protected:
            self._opening = self._opening or node
            self._in_opening += 1
        else:
            self._open_by_default += 1
        if self._wants_secrets:
            self._secrets.enter(node)
            if allowed & _READS and (evidence := self._secrets.evidence(node)):
                command = "setAcl", path, *_OWN_LOGINS, *_removals(acl, "")
                self._found.add(DoctorCheck.SECRETS, DoctorCase(path, evidence, command=command))

    def finish(self) -> None:
        self._end_opening()
        if self._without_acl:
            reason = f"the source has no ACL for {units.count(self._without_acl, 'node')}"
            self._found.cannot_check(reason, DoctorCheck.SECRETS, DoctorCheck.ACLS)
        if self._open_by_default and self._found.wants(DoctorCheck.ACLS):
            self._found.notes.append(
                f"Anyone who can connect can write {units.count(self._open_by_default, 'node')} "
                "with no protected node above. That is the default, and no finding."
            )

    def _protected_ancestor(self, source: Source, top: str) -> str | None:
        above = sorted(paths.ancestors(top), key=len)
        for path, answer in zip(above, list(source.acls(above)), strict=True):
            if isinstance(answer, NoAuth):
                return path
            acl = None if isinstance(answer, ServerError) else answer[0]
            if acl and not _granted_to_anyone(acl) & _WRITES:
                return path
        return None

    def _end_opening(self) -> None:
        if node := self._opening:
            below = self._in_opening - 1
            detail = f"below {self._protected}" + (f", with {below:,} more in it" if below else "")
            removals = _removals(node.acl or acls.OPEN, ":cdwa")
            command = "setAcl", "-R", node.path, *_OWN_LOGINS, *removals
            self._found.add(DoctorCheck.ACLS, DoctorCase(node.path, detail, below, command=command))
        self._opening, self._in_opening = None, 0


@functools.lru_cache(maxsize=1024)
def _granted_to_anyone(acl: Acl) -> int:
    return access.granted(acl, _EVERY_ADDRESS)


def _removals(acl: Acl, letters: str) -> list[str]:
    """The flags of `setAcl` that take these permissions, or all, from the entries for anyone."""
    entries = (entry for entry in acl if _granted_to_anyone((entry,)))
    return [word for e in entries for word in ("--remove", f"{e.scheme}:{e.id}{letters}")]
