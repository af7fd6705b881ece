"""Patterns for ACL entries, and edits that change some entries and keep the rest.

No error here quotes an id, since a password may have been typed in its place.
"""

from collections.abc import Sequence
from typing import NamedTuple

from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl, AclEntry, AclError

ANY = "*"


class EntryPattern(NamedTuple):
    """The entries for an id. A digest id with no hash stands for all of that user's."""

    scheme: str
    id: str
    permissions: int = 0
    """An entry must grant at least one of these, if any are given."""

    @classmethod
    def parse(cls, text: str) -> "EntryPattern":
        """Read `scheme:id` or `scheme:id:permissions`. The scheme and the id may be `*`."""
        scheme, _, identity = text.strip().partition(":")
        before, colon, letters = identity.rpartition(":")
        permissions = 0
        if colon and set(letters) <= acls.LETTERS.keys():
            identity, permissions = before, acls.parse_entry(text).permissions
        scheme = scheme.lower() if scheme.lower() in acls.SCHEMES else scheme
        if not scheme or not identity or scheme == "auth":
            raise AclError("An id has the form scheme:id, as in world:anyone or digest:ops.")
        if scheme == "world" and identity not in ("anyone", ANY):
            raise AclError("Write world:anyone, and then perhaps a colon and any of cdrwa.")
        if ":" in identity and AclEntry(scheme, identity, 0).holds_password:
            raise AclError(
                "A digest id is digest:USER or digest:USER:HASH, never a password. Permissions, "
                "where they are taken, follow a colon and are any of cdrwa."
            )
        return cls(scheme, identity, permissions)

    @property
    def lacks_hash(self) -> bool:
        return self.scheme == "digest" and ":" not in self.id

    def matches(self, entry: AclEntry) -> bool:
        if self.scheme not in (entry.scheme, ANY):
            return False
        if self.permissions and not self.permissions & entry.permissions:
            return False
        if self.id in (entry.id, ANY):
            return True
        if entry.scheme != "digest":
            return False
        user = entry.id.partition(":")[0]
        if entry.is_masked and self.id.startswith(f"{user}:"):
            raise AclError("Without ADMIN its digest is masked, so it cannot be compared by hash.")
        return self.id == user


class AclEdit(NamedTuple):
    """Ids are replaced first, then permissions removed, then permissions added."""

    replace: Sequence[tuple[EntryPattern, EntryPattern]] = ()
    remove: Sequence[EntryPattern] = ()
    add: Sequence[AclEntry] = ()

    def apply(self, acl: Acl) -> Acl:
        """The edited ACL. If it would grant just what it does now, it is returned as it is."""
        granted: dict[tuple[str, str], int] = {}
        for entry in acl:
            new = next((new for old, new in self.replace if old.matches(entry)), entry)
            kept = entry = AclEntry(new.scheme, new.id, entry.permissions)
            for pattern in self.remove:
                if pattern.matches(entry):
                    left = kept.permissions & ~(pattern.permissions or acls.ALL)
                    kept = kept._replace(permissions=left)
            if kept.permissions or kept is entry:
                _grant(granted, kept)
        for entry in self.add:
            _grant(granted, entry)
        before: dict[tuple[str, str], int] = {}
        for entry in acl:
            _grant(before, entry)
        if granted == before:
            return acl
        return tuple(AclEntry(*identity, permissions) for identity, permissions in granted.items())


def _grant(granted: dict[tuple[str, str], int], entry: AclEntry) -> None:
    granted[entry.scheme, entry.id] = granted.get(entry[:2], 0) | entry.permissions
