"""Reads key stores and trust stores: PKCS12 and JKS, told apart by their content."""

import re
import secrets
import ssl
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

from zkui.connections.errors import ConnectError, Stage
from zkui.connections.java import jks
from zkui.connections.profile import Credentials, PasswordSource, Secret, Tls
from zkui.files import read_limited
from zkui.temporary_files import temporary_file

MAX_BYTES = 16 * 1024 * 1024

_JCEKS_MAGIC = b"\xce\xce\xce\xce"
# The object identifier of an encrypted key in PKCS12. The library shows only the first key.
_KEY_BAG = bytes.fromhex("060b2a864886f70d010c0a0102")

Fetch = Callable[[PasswordSource, Literal["key", "keystore", "truststore"]], Secret]


class Locked(ConnectError):
    """The store's password is wrong or missing."""


class KeyLocked(ConnectError):
    """The store opened, and its key has another password."""


def look_up_passwords(tls: Tls, fetch: Fetch) -> Credentials:
    """The stores' passwords. One with no source is asked for only if its store needs it."""
    trust = store = key = None
    file, source = tls.truststore, tls.truststore_password
    if file and not is_pem(file):
        is_wanted = source != PasswordSource() or _failure(trusted_certificates, file) is Locked
        trust = fetch(source, "truststore") if is_wanted else None
    if tls.keystore is None:
        return Credentials(truststore_password=trust)
    if tls.key_password != PasswordSource():
        key = fetch(tls.key_password, "key")
    if is_pem(tls.keystore):
        if key is None and b"ENCRYPTED" in read_limited(tls.keystore, MAX_BYTES):
            store = fetch(tls.keystore_password, "keystore")
    else:
        has_source = tls.keystore_password != PasswordSource()
        if has_source or _failure(read_identity, tls.keystore) is Locked:
            store = fetch(tls.keystore_password, "keystore")
        if key is None and _failure(read_identity, tls.keystore, store) is KeyLocked:
            key = fetch(tls.key_password, "key")
    return Credentials(key_password=key, keystore_password=store, truststore_password=trust)


def _failure(
    read: Callable[[Path, str | None], object], file: Path, password: str | None = None
) -> type[ConnectError] | None:
    """The kind of error that opening a store gives. Connecting reports the details later."""
    try:
        read(file, password)
    except ConnectError as error:
        return type(error)
    return None


def is_pem(file: Path) -> bool:
    content = read_limited(file, MAX_BYTES)
    return b"-----BEGIN " in content and b"\0" not in content


def trusted_certificates(file: Path, password: str | None) -> bytes:
    """The certificates in DER. As in Java, a key's own is trusted, but not its chain."""
    content = read_limited(file, MAX_BYTES)
    if content.startswith(jks.MAGIC):
        store = _open_jks(file, content, password)
        found = store.certificates + [der for key in store.keys for der in key.chain[:1]]
    else:
        bundle = _open_pkcs12(file, content, password)
        entries = [bundle.cert] if bundle.cert else []
        entries += [c for c in bundle.additional_certs if not bundle.key or _has_alias(c)]
        found = [entry.certificate.public_bytes(Encoding.DER) for entry in entries]
    if not found:
        raise ConnectError(Stage.TLS, f"The trust store {file} holds no certificate.")
    return b"".join(found)


def _has_alias(entry: pkcs12.PKCS12Certificate) -> bool:
    """Whether it has its own alias. keytool names a chain's certificates by subject."""
    name = entry.friendly_name
    return name is not None and not re.match(rb"[A-Z0-9.]+=", name)  # Aliases are in lower case.


def read_identity(
    file: Path, password: str | None, key_password: str | None = None
) -> tuple[PrivateKeyTypes, list[bytes]]:
    """The store's one key, and its chain of certificates in DER."""
    content = read_limited(file, MAX_BYTES)
    if content.startswith(jks.MAGIC):
        return _jks_identity(file, content, password, key_password)
    bundle = _open_pkcs12(file, content, password)
    _expect_one_key(file, max(content.count(_KEY_BAG), bool(bundle.key)))
    if not bundle.key or not bundle.cert:
        raise ConnectError(Stage.TLS, f"The key store {file} holds no key with a certificate.")
    others = {entry.certificate.subject: entry.certificate for entry in bundle.additional_certs}
    chain: list[x509.Certificate] = [bundle.cert.certificate]
    while issuer := others.pop(chain[-1].issuer, None):
        chain.append(issuer)
    return bundle.key, [certificate.public_bytes(Encoding.DER) for certificate in chain]


def load_identity(
    context: ssl.SSLContext, file: Path, password: str | None, key_password: str | None
) -> None:
    """Load the key into the context, through a file encrypted with a throwaway password."""
    key, chain = read_identity(file, password, key_password)
    throwaway = secrets.token_hex(32).encode()
    encryption = serialization.BestAvailableEncryption(throwaway)
    try:
        with temporary_file(Path(tempfile.gettempdir())) as draft:
            draft.stream.write(
                key.private_bytes(Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)
            )
            draft.stream.write("".join(map(ssl.DER_cert_to_PEM_cert, chain)).encode())
            context.load_cert_chain(draft.named(), password=throwaway)
    except OSError as error:
        raise ConnectError(Stage.TLS, f"Cannot use the key in {file}: {error.strerror}.") from None


def _expect_one_key(file: Path, count: int) -> None:
    if count == 0:
        raise ConnectError(Stage.TLS, f"The key store {file} holds no key. Is it a trust store?")
    if count > 1:
        raise ConnectError(
            Stage.TLS,
            f"The key store {file} holds {count} keys, and zkui will not guess who you are. "
            "Copy one to a store of its own with `keytool -importkeystore -srcalias ALIAS`.",
        )


def _jks_identity(
    file: Path, content: bytes, password: str | None, key_password: str | None
) -> tuple[PrivateKeyTypes, list[bytes]]:
    if password is None:
        raise _locked(file, password)
    keys = _open_jks(file, content, password).keys
    _expect_one_key(file, len(keys))
    with _damage(file):
        try:
            pkcs8 = jks.decrypt_key(keys[0], key_password or password)
        except jks.WrongPassword:
            fault = "is wrong" if key_password else "differs from the store's"
            raise KeyLocked(
                Stage.TLS, f"The password of the key in {file} {fault} (tls.key_password)."
            ) from None
        return serialization.load_der_private_key(pkcs8, None), keys[0].chain


def _open_jks(file: Path, content: bytes, password: str | None) -> jks.Store:
    with _damage(file):
        try:
            return jks.read_store(content, password)
        except jks.WrongPassword:
            raise _locked(file, password) from None


def _open_pkcs12(
    file: Path, content: bytes, password: str | None
) -> pkcs12.PKCS12KeyAndCertificates:
    if content.startswith(_JCEKS_MAGIC):
        raise ConnectError(
            Stage.TLS,
            f"{file} is a JCEKS store, which zkui does not read. "
            "Convert it with `keytool -importkeystore -deststoretype PKCS12`.",
        )
    with _damage(file), warnings.catch_warnings(action="ignore"):  # Of BER, which Java may write.
        try:
            return pkcs12.load_pkcs12(content, password.encode() if password else None)
        except ValueError as error:
            if "password" in str(error):
                raise _locked(file, password) from None
            raise


def _locked(file: Path, password: str | None) -> Locked:
    return Locked(Stage.TLS, f"The password of {file} is {'wrong' if password else 'missing'}.")


@contextmanager
def _damage(file: Path) -> Iterator[None]:
    try:
        yield
    except ConnectError:
        raise
    except UnsupportedAlgorithm:
        raise ConnectError(Stage.TLS, f"{file} uses an algorithm that zkui lacks.") from None
    except Exception:  # noqa: BLE001 - cryptography's parsers share no error.
        raise ConnectError(
            Stage.TLS, f"{file} is not a PKCS12, JKS or PEM store, or it is damaged."
        ) from None
