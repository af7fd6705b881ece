"""Certificates made afresh for each run, and servers that use them."""

import socket

import trustme
from cryptography.hazmat.primitives import serialization

from tests.support.servers import Server
from tests.support.waiting import eventually
from zkui.connections.profile import Endpoint


class Certificates:
    """PEM files. The server's certificate names 127.0.0.1 only, so `localhost` is a wrong name."""

    key_password = "open sesame"

    def __init__(self, folder):
        def save(name, *parts):
            (folder / name).write_bytes(b"".join(parts))
            return folder / name

        ca, other_ca = trustme.CA(), trustme.CA()
        server = ca.issue_cert("127.0.0.1")
        client = ca.issue_cert("127.0.0.1", "localhost", common_name="ops")
        stranger = other_ca.issue_cert("127.0.0.1", "localhost", common_name="stranger")
        encryption = serialization.BestAvailableEncryption(self.key_password.encode())

        self.ca = save("ca.pem", ca.cert_pem.bytes())
        self.other_ca = save("other-ca.pem", other_ca.cert_pem.bytes())
        self.server_key_and_cert = save("server.pem", _key(server), _cert(server))
        self.client_cert = save("client.pem", _cert(client))
        self.client_key = save("client.key", _key(client))
        self.encrypted_client_key = save("client-encrypted.key", _key(client, encryption))
        self.client_key_and_cert = save("client-both.pem", _key(client), _cert(client))
        self.stranger_key_and_cert = save("stranger.pem", _key(stranger), _cert(stranger))


def _cert(leaf):
    return leaf.cert_chain_pems[0].bytes()


def _key(leaf, encryption=None):
    """In PKCS#8, the only form that ZooKeeper reads."""
    return serialization.load_pem_private_key(leaf.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        encryption or serialization.NoEncryption(),
    )


class TlsServer(Server):
    """Speaks TLS on `secure_port`, and clear text on `port`."""

    def __init__(self, certificates, mutual, **options):
        settings = {
            "secureClientPortAddress": "127.0.0.1",
            "serverCnxnFactory": "org.apache.zookeeper.server.NettyServerCnxnFactory",
            "ssl.keyStore.location": certificates.server_key_and_cert,
            "ssl.trustStore.location": certificates.ca,
            "ssl.clientAuth": "need" if mutual else "none",
        }
        super().__init__(settings, extra_ports=["secureClientPort"], **options)
        if self.release >= (3, 9):  # By default it takes only TLS 1.3.
            self.settings["ssl.enabledProtocols"] = "TLSv1.2,TLSv1.3"

    def wait_until_serving(self):
        """The secure port opens after the plain one."""
        super().wait_until_serving()
        eventually(self._listens)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(self.secure_endpoint) == 0

    @property
    def secure_port(self):
        return self.ports["secureClientPort"]

    @property
    def secure_endpoint(self):
        return Endpoint(self.host, self.secure_port)

    @property
    def secure_address(self):
        return str(self.secure_endpoint)
