import hashlib
import ssl
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from hypothesis import given
from hypothesis import strategies as st

from tests.support.keytool import KEY_PASSWORD, PASSWORD, keytool, stores_of
from tests.support.mutations import mutated
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectError
from zkui.connections.java import jks
from zkui.connections.java.stores import read_identity
from zkui.connections.profile import Credentials, PasswordSource, Profile, Secret, Tls
from zkui.connections.profiles.secrets import look_up
from zkui.connections.tls import tls_context

each_kind = pytest.mark.parametrize("kind", ["PKCS12", "JKS"])
GIVEN = PasswordSource(Secret(PASSWORD))


@pytest.fixture
def stores(certificates):
    return stores_of(certificates)


def users(server, tls, *typed):
    """Whom the server sees. Exactly the `typed` passwords must be asked for."""
    answers = list(typed)
    profile = Profile("test", (server.secure_endpoint,), tls=tls, connect_timeout=30)
    credentials = look_up(profile, lambda _: answers.pop(0))
    assert not answers
    with Client(profile, credentials) as client:
        return " ".join(each.user for each in client.call(requests.who_am_i()))


def failure(**settings):
    profile = Profile("test", (), tls=Tls(**settings))
    with pytest.raises(ConnectError) as raised:
        tls_context(profile.tls, look_up(profile, pytest.fail))
    assert "sesame" not in str(raised.value)
    return str(raised.value)


@each_kind
@pytest.mark.parametrize("version", [None, "1.2"])
def test_stores_give_mutual_tls(mutual_tls_server, stores, kind, version):
    tls = Tls(keystore=stores.key(kind), truststore=stores.trust(kind), version=version)
    tls = tls._replace(truststore_password=GIVEN)
    assert "CN=ops" in users(mutual_tls_server, tls, PASSWORD)


def test_a_key_password_that_differs_is_asked_for(mutual_tls_server, stores):
    tls = Tls(keystore=stores.key("JKS", "KEY"), truststore=stores.trust("JKS"))
    assert "CN=ops" in users(mutual_tls_server, tls, PASSWORD, KEY_PASSWORD)
    message = failure(keystore=tls.keystore, keystore_password=GIVEN, key_password=GIVEN)
    assert "password of the key" in message


@each_kind
def test_a_wrong_password_is_named(stores, kind):
    wrong = PasswordSource(Secret("not-sesame"))
    assert "is wrong" in failure(keystore=stores.key(kind), keystore_password=wrong)
    assert "is wrong" in failure(truststore=stores.trust(kind), truststore_password=wrong)


@each_kind
def test_a_key_store_must_hold_one_key(stores, kind):
    assert "holds 2 keys" in failure(keystore=stores.two_keys(kind), keystore_password=GIVEN)
    assert "holds no key" in failure(keystore=stores.trust(kind), keystore_password=GIVEN)


@each_kind
def test_a_store_that_was_cut_short_is_called_damaged(stores, kind, tmp_path):
    for length in 0, 3, 40, 400:
        (tmp_path / "cut").write_bytes(stores.key(kind).read_bytes()[:length])
        assert "damaged" in failure(keystore=tmp_path / "cut", keystore_password=GIVEN)


@pytest.mark.parametrize("algorithm", ["RSA", "Ed25519"])
def test_a_jks_key_is_the_one_that_keytool_made(tmp_path, algorithm):
    where = ("-keystore", tmp_path / "store", "-storetype", "JKS", "-storepass:env", "STORE")
    subject = ("-alias", "ops", "-dname", "CN=ops", "-keypass:env", "KEY")
    keytool("-genkeypair", "-keyalg", algorithm, *subject, *where)
    key, (certificate,) = read_identity(tmp_path / "store", PASSWORD, KEY_PASSWORD)
    form = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    assert key.public_key().public_bytes(*form) in certificate


def test_a_jceks_store_is_named_with_the_way_out(stores):
    assert "is a JCEKS store" in failure(truststore=stores.trust("JCEKS"))


@each_kind
@given(st.data())
def test_a_damaged_store_is_used_or_refused(stores, certificates, tmp_path, kind, data):
    content = data.draw(mutated(stores.key(kind).read_bytes(), stores.trust(kind).read_bytes()))
    if content.startswith(jks.MAGIC):  # Sealed anew, or the damage would stop at the seal.
        salt = PASSWORD.encode("utf-16-be") + b"Mighty Aphrodite"
        content = content[:-20] + hashlib.sha1(salt + content[:-20]).digest()
    (file := tmp_path / "damaged").write_bytes(content)
    secrets = Credentials(keystore_password=PASSWORD, truststore_password=PASSWORD)
    for tls in Tls(truststore=file), Tls(ca=certificates.ca, keystore=file):
        with suppress(ConnectError):
            assert tls_context(tls, secrets).verify_mode is ssl.CERT_REQUIRED


@each_kind
def test_a_trust_store_trusts_only_its_own(tls_server, stores, certificates, kind, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates.ca))
    # The key store has the right CA, though only as a link of its key's chain.
    for store in stores.trust(kind, certificates.other_ca), stores.key(kind):
        with pytest.raises(ConnectError, match="not trusted"):
            users(tls_server, Tls(truststore=store, truststore_password=GIVEN))


def test_the_key_is_on_disk_only_encrypted_and_briefly(stores, tmp_path, monkeypatch):
    tls, seen = Tls(keystore=stores.key("JKS")), []
    load = ssl.SSLContext.load_cert_chain

    def watched(context, file, **options):
        seen.append(Path(file).read_text())
        load(context, file, **options)

    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(ssl.SSLContext, "load_cert_chain", watched)
    tls_context(tls, Credentials(keystore_password=Secret(PASSWORD)))
    assert seen[0].startswith("-----BEGIN ENCRYPTED PRIVATE KEY")
    assert seen[0].count("BEGIN CERTIFICATE") == 2
    assert not list(folder.iterdir())


@pytest.mark.parametrize("top", ["\ufeff", "# Zoë's\n\n", "\ufeff# ops\n"])
def test_pem_as_people_save_it(mutual_tls_server, certificates, tmp_path, top):
    def saved(name, *files):
        text = top + "".join(file.read_text() for file in files)
        (tmp_path / name).write_text(text, "utf-8", newline="\r\n")
        return tmp_path / name

    ca = saved("ca", certificates.ca)
    both = saved("both", certificates.encrypted_client_key, certificates.client_cert)
    for tls in Tls(ca, both), Tls(keystore=both, truststore=ca):
        assert "CN=ops" in users(mutual_tls_server, tls, certificates.key_password)
