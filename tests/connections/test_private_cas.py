"""Certificates that Java accepts, and on which the defaults of Python 3.11 and 3.13 disagree."""

import datetime
import ipaddress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.certificates import TlsServer
from tests.support.clients import client_of
from zkui.connections.errors import ConnectError
from zkui.connections.profile import Tls

pytestmark = pytest.mark.since("3.5")

PEM = serialization.Encoding.PEM


def issue(name, extension, issuer=None):
    """With one extension, not critical, and neither key usage nor key identifiers."""
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(name)
    signer, signer_name = (issuer[0], issuer[1].subject) if issuer else (key, subject)
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(
        signer_name, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    return key, builder.add_extension(extension, critical=False).sign(signer, hashes.SHA256())


class Chain:
    def __init__(self, folder):
        authority = x509.BasicConstraints(ca=True, path_length=None)
        loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
        root = issue("CN=root", authority)
        issuing = issue("CN=issuing", authority, root)
        key, leaf = issue("CN=server", loopback, issuing)
        sibling = issue("CN=sibling", authority, root)
        for name, (_, certificate) in {
            "root": root,
            "issuing": issuing,
            "sibling": sibling,
        }.items():
            (folder / name).write_bytes(certificate.public_bytes(PEM))
        form = PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        self.ca, self.server_key_and_cert = folder / "ca.pem", folder / "server.pem"
        self.ca.write_bytes(root[1].public_bytes(PEM))
        self.server_key_and_cert.write_bytes(
            key.private_bytes(*form) + leaf.public_bytes(PEM) + issuing[1].public_bytes(PEM)
        )


def test_a_bare_root_or_the_issuing_ca_alone_is_trusted_and_its_sibling_is_not(tmp_path):
    with TlsServer(Chain(tmp_path), mutual=False) as server:
        for name in "root", "issuing":
            with client_of(server.secure_endpoint, tls=Tls(tmp_path / name)) as client:
                assert client.exists("/")
        with pytest.raises(ConnectError, match="not trusted"):
            client_of(server.secure_endpoint, tls=Tls(tmp_path / "sibling")).connect()
