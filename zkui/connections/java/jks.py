"""Reads JKS, Java's key store format: a list of entries, then a SHA-1 of password and entries."""

import hashlib
import hmac
from typing import NamedTuple

MAGIC = b"\xfe\xed\xfe\xed"

_KEY, _CERTIFICATE = 1, 2
_SEAL_SALT = b"Mighty Aphrodite"
_HASH_SIZE = 20
_SEQUENCE, _OCTETS, _IDENTIFIER = 0x30, 0x04, 0x06
_SUN_KEY_PROTECTOR = bytes.fromhex("2b060104012a02110101")


class Damaged(Exception):
    pass


class WrongPassword(Exception):
    pass


class KeyEntry(NamedTuple):
    sealed: bytes
    chain: list[bytes]
    """In DER, the key's own certificate first."""


class Store(NamedTuple):
    keys: list[KeyEntry]
    certificates: list[bytes]


def read_store(content: bytes, password: str | None) -> Store:
    """Parse a store. Certificates are not encrypted: a password only checks integrity."""
    reader, store = _StoreReader(content), Store([], [])
    if reader.take(len(MAGIC)) != MAGIC or (version := reader.number(4)) not in (1, 2):
        raise Damaged

    def certificate() -> bytes:
        if version == 2 and reader.sized(2).upper() not in (b"X.509", b"X509"):
            raise Damaged
        return reader.sized(4)

    for _ in range(reader.number(4)):
        kind, _alias, _created = reader.number(4), reader.sized(2), reader.number(8)
        if kind == _KEY:
            sealed = reader.sized(4)
            store.keys.append(KeyEntry(sealed, [certificate() for _ in range(reader.number(4))]))
        elif kind == _CERTIFICATE:
            store.certificates.append(certificate())
        else:
            raise Damaged
    entries, seal = content[: reader.position], reader.take(_HASH_SIZE)
    if password is not None:
        _verify(seal, password, _SEAL_SALT + entries)
    return store


def decrypt_key(key: KeyEntry, password: str) -> bytes:
    """Decrypt a key to PKCS #8. It is stored as a salt, the key XOR hashes, and a check."""
    envelope = _StoreReader(_StoreReader(key.sealed).der(_SEQUENCE))
    if _StoreReader(envelope.der(_SEQUENCE)).der(_IDENTIFIER) != _SUN_KEY_PROTECTOR:
        raise Damaged
    parts = envelope.der(_OCTETS)
    block, hidden, check = parts[:_HASH_SIZE], parts[_HASH_SIZE:-_HASH_SIZE], parts[-_HASH_SIZE:]
    if not hidden:
        raise Damaged
    pad = bytearray()
    while len(pad) < len(hidden):
        block = _hash(password, block)
        pad += block
    plain = (int.from_bytes(hidden) ^ int.from_bytes(pad[: len(hidden)])).to_bytes(len(hidden))
    _verify(check, password, plain)
    return plain


def _hash(password: str, data: bytes) -> bytes:
    return hashlib.sha1(password.encode("utf-16-be") + data).digest()


def _verify(expected: bytes, password: str, data: bytes) -> None:
    if not hmac.compare_digest(expected, _hash(password, data)):
        raise WrongPassword


class _StoreReader:
    def __init__(self, data: bytes) -> None:
        self._data, self.position = data, 0

    def take(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        if self.position > len(self._data):
            raise Damaged
        return self._data[start : self.position]

    def number(self, width: int) -> int:
        return int.from_bytes(self.take(width))

    def sized(self, width: int) -> bytes:
        return self.take(self.number(width))

    def der(self, tag: int) -> bytes:
        """The content of the next DER element, which must be of this kind."""
        if self.number(1) != tag:
            raise Damaged
        size = self.number(1)
        return self.take(size) if size < 0x80 else self.sized(size - 0x80)
