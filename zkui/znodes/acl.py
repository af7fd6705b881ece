"""Access control lists, and their text form, `scheme:id:permissions`."""

import base64
import hashlib
import re
from typing import NamedTuple

from zkui.errors import InputError

READ, WRITE, CREATE, DELETE, ADMIN = 1, 2, 4, 8, 16
ALL = 31
LETTERS = {"c": CREATE, "d": DELETE, "r": READ, "w": WRITE, "a": ADMIN}
SCHEMES = ("world", "auth", "digest", "ip", "sasl", "x509")
"""The schemes that ZooKeeper has without a plug-in."""

DEFAULT_ALGORITHM = "SHA-1"
DIGEST_ALGORITHMS = {
    "SHA-1": "sha1",
    "SHA-256": "sha256",
    "SHA3-256": "sha3_256",
    "SHA-512": "sha512",
    "SHA3-512": "sha3_512",
    "SHA-384": "sha384",
    "SHA3-384": "sha3_384",
    "SHA-224": "sha224",
    "SHA3-224": "sha3_224",
    "SHA-512/256": "sha512_256",
    "SHA-512/224": "sha512_224",
    "MD5": "md5",
}
"""What a server's `digestAlg` may be, the likeliest first, each with its name in hashlib."""

# Base64 of a digest: SHA-1 by default, longer where the server is set to another algorithm.
_DIGEST_ID = re.compile(r"[^:]*:(?=(?:.{4})+\Z)[A-Za-z0-9+/]{22,}={0,2}")


class AclError(InputError):
    """An ACL that is malformed, or that would not do what it seems to."""


class AclEntry(NamedTuple):
    scheme: str
    id: str
    permissions: int

    @property
    def letters(self) -> str:
        return "".join(letter for letter, bit in LETTERS.items() if self.permissions & bit)

    @property
    def is_masked(self) -> bool:
        """Whether the server hid the digest, as it does from readers without ADMIN."""
        return self.scheme == "digest" and self.id.endswith(":x")

    @property
    def holds_password(self) -> bool:
        """Whether a password stands where its hash belongs. The server takes it, to no effect."""
        is_digest = self.scheme.lower() == "digest"
        return is_digest and not self.is_masked and not _DIGEST_ID.fullmatch(self.id)

    @property
    def shown(self) -> str:
        """The entry as text, with a password that stands in place of a hash hidden."""
        user = self.id.partition(":")[0] if ":" in self.id else ""
        return str(self._replace(id=f"{user}:********") if self.holds_password else self)

    def __str__(self) -> str:
        return f"{self.scheme}:{self.id}:{self.letters}"


Acl = tuple[AclEntry, ...]

OPEN: Acl = (AclEntry("world", "anyone", ALL),)
CREATOR: Acl = (AclEntry("auth", "", ALL),)
"""Gives every permission to the logins of the session that writes it."""


def parse_entry(text: str) -> AclEntry:
    """Read `scheme:id:permissions`. Errors leave the id out, since it may hold a password."""
    scheme, _, rest = text.strip().partition(":")
    identity, colon, letters = rest.rpartition(":")
    if scheme == "x509" and not colon:
        raise AclError(
            "An x509 ACL entry has the form x509:SUBJECT:permissions. A comma inside one of the "
            r"subject's values needs a backslash, as in 'x509:CN=app,O=Acme\, Inc.:cdrwa'."
        )
    if not scheme or not colon:
        raise AclError("An ACL entry has the form scheme:id:permissions, as in world:anyone:r.")
    if not set(letters) <= LETTERS.keys():
        # What follows a comma in a password looks like a scheme.
        which = f"The {scheme}" if scheme in SCHEMES else "An"
        raise AclError(
            f"{which} ACL entry has an unknown permission; the letters are c, d, r, w and a."
        )
    if scheme.lower() == "auth":
        identity = ""  # The server ignores it, and tutorials put user:password there.
    return AclEntry(scheme, identity, sum(LETTERS[letter] for letter in set(letters)))


def split(text: str) -> list[str]:
    """Cut entries apart at commas. A comma inside an x509 name does not separate."""
    return re.split(r"(?<!\\),(?=\s*[\w.-]+:)", text)


def parse(text: str) -> Acl:
    return tuple(map(parse_entry, split(text)))


def spell(acl: Acl) -> str:
    return ",".join(map(str, acl))


def is_masked(acl: Acl) -> bool:
    return any(entry.is_masked for entry in acl)


def or_fallback(acl: Acl | None, fallback: Acl | None) -> Acl | None:
    """The fallback, if there is one, in the place of an ACL that is absent or cannot be set."""
    if fallback and (acl is None or any(e.is_masked or e.holds_password for e in acl)):
        return fallback
    return acl


def same(a: Acl, b: Acl) -> bool:
    """Whether two ACLs are equal in any order. A masked digest matches any of that user's."""
    if a == b:
        return True
    if is_masked(a) or is_masked(b):
        return set(masked(a)) == set(masked(b))
    return set(a) == set(b)


def masked(acl: Acl) -> Acl:
    """The ACL as the server shows it to a reader without ADMIN."""
    return tuple(
        entry._replace(id=f"{entry.id.partition(':')[0]}:x") if entry.scheme == "digest" else entry
        for entry in acl
    )


def digest_id(user: str, password: str, algorithm: str = DEFAULT_ALGORITHM) -> str:
    """The id under which `addauth digest user:password` appears in ACLs."""
    login = f"{user}:{password}".encode()
    digest = hashlib.new(DIGEST_ALGORITHMS[algorithm], login, usedforsecurity=False).digest()
    return f"{user}:{base64.b64encode(digest).decode()}"


def check_writable(acl: Acl) -> Acl:
    """Refuse the ACLs that the server would accept but that lock their owner out."""
    if not acl:
        raise AclError("An ACL needs at least one entry.")
    for entry in acl:
        user = entry.id.partition(":")[0]
        if entry.is_masked:
            raise AclError(
                f"The digest of {user} is masked (digest:{user}:x), because it was read without "
                "ADMIN permission. Applying it would lock that user out."
            )
        if entry.holds_password:
            raise AclError(
                "A digest ACL needs user:hash, not a password, or nobody can use it. "
                "The shell's `digest` command gives the hash."
            )
    return acl
