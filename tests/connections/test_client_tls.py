import pytest

from tests.support.certificates import TlsServer
from tests.support.clients import client_of
from tests.support.relay import Relay
from zkui.connections import requests
from zkui.connections.errors import ConnectError, Stage
from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Endpoint, Tls
from zkui.connections.tls import tls_context
from zkui.znodes.acl import OPEN


def tls_failure(endpoint, tls, **settings):
    with pytest.raises(ConnectError) as raised:
        client_of(endpoint, tls=tls, **settings).connect()
    assert raised.value.stage is Stage.TLS, raised.value
    return str(raised.value)


def identity(client):
    return {each.user for each in client.call(requests.who_am_i())}


def test_tls_with_digest_and_a_chroot_survives_a_cut(tls_server, certificates):
    with client_of(tls_server.endpoint) as plain:
        plain.call(requests.create("/over-tls", b"top", OPEN))
    settings = {"tls": Tls(certificates.ca), "login": "ops:pw", "chroot": "/over-tls"}
    with (
        Relay(tls_server.secure_endpoint) as relay,
        client_of(relay.endpoint, **settings) as client,
    ):
        relay.cut()
        assert client.get("/")[0] == b"top"
        assert "ops" in identity(client)


def test_no_reply_is_left_waiting_inside_the_tls_layer(tls_server, certificates):
    # With heartbeats 40 s apart, a reply that waited for more traffic would miss its deadline.
    settings = {"tls": Tls(certificates.ca), "session_timeout": 120}
    with client_of(tls_server.secure_endpoint, **settings) as client:
        client.call(requests.create("/large", bytes(1_000_000), OPEN))
        results = client.send([requests.get("/large"), *[requests.get("/")] * 200] * 6)()
        assert [len(data) for data, _ in results] == [1_000_000, *[0] * 200] * 6
        assert len(client.events) == 1


@pytest.mark.parametrize("form", ["separate", "one file", "encrypted"])
def test_mutual_tls(mutual_tls_server, certificates, form):
    cert, key, password = {
        "separate": (certificates.client_cert, certificates.client_key, None),
        "one file": (certificates.client_key_and_cert, None, None),
        "encrypted": (
            certificates.client_cert,
            certificates.encrypted_client_key,
            certificates.key_password,
        ),
    }[form]
    tls = Tls(certificates.ca, cert, key)
    with client_of(mutual_tls_server.secure_endpoint, tls=tls, key_password=password) as client:
        assert any("CN=ops" in user for user in identity(client))


@pytest.mark.parametrize(
    "resave",
    [
        lambda pem: b"\xef\xbb\xbf" + pem,
        lambda pem: pem.replace(b"\n", b"\r\n"),
        lambda pem: b"# From the vault\n\n" + pem.rstrip(),
    ],
    ids=["BOM", "CRLF", "comment"],
)
def test_pem_files_as_people_save_them(mutual_tls_server, certificates, tmp_path, resave):
    files = certificates.ca, certificates.client_cert, certificates.client_key
    for file in files:
        (tmp_path / file.name).write_bytes(resave(file.read_bytes()))
    tls = Tls(*(tmp_path / file.name for file in files))
    with client_of(mutual_tls_server.secure_endpoint, tls=tls) as client:
        assert client.exists("/")


@pytest.mark.parametrize(("password", "cause"), [("hunter2", "wrong"), (None, "missing")])
def test_an_encrypted_key_needs_its_password(mutual_tls_server, certificates, password, cause):
    tls = Tls(certificates.ca, certificates.client_cert, certificates.encrypted_client_key)
    message = tls_failure(mutual_tls_server.secure_endpoint, tls, key_password=password)
    assert f"its password is {cause}" in message
    assert "hunter2" not in message


def test_a_key_of_another_certificate(mutual_tls_server, certificates):
    tls = Tls(certificates.ca, certificates.client_cert, certificates.stranger_key_and_cert)
    assert "do not belong together" in tls_failure(mutual_tls_server.secure_endpoint, tls)


def test_unusable_files_are_named(tls_server, tmp_path):
    ca = tmp_path / "ca.pem"
    assert f"{ca} does not exist" in tls_failure(tls_server.secure_endpoint, Tls(ca))
    for content in b"", b"\xfe\xed\xfe\xed":
        ca.write_bytes(content)
        assert f"PEM certificate from {ca}" in tls_failure(tls_server.secure_endpoint, Tls(ca))


def test_a_missing_client_certificate(mutual_tls_server, certificates):
    message = tls_failure(mutual_tls_server.secure_endpoint, Tls(certificates.ca))
    assert "client certificate" in message


def test_an_untrusted_client_certificate(mutual_tls_server, certificates):
    tls = Tls(certificates.ca, certificates.stranger_key_and_cert)
    assert "client certificate" in tls_failure(mutual_tls_server.secure_endpoint, tls)


def test_an_untrusted_server(tls_server):
    assert "not trusted" in tls_failure(tls_server.secure_endpoint, Tls())


def test_a_ca_replaces_the_system_store(tls_server, certificates, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates.ca))
    with client_of(tls_server.secure_endpoint, tls=Tls()) as client:
        assert client.exists("/")
    assert "not trusted" in tls_failure(tls_server.secure_endpoint, Tls(certificates.other_ca))


@pytest.mark.since("3.5")
def test_a_version_that_the_server_does_not_take(certificates):
    server = TlsServer(certificates, mutual=False)
    server.settings["ssl.enabledProtocols"] = "TLSv1.2"
    with server:
        message = tls_failure(server.secure_endpoint, Tls(certificates.ca, version="1.3"))
    assert "tls.version" in message


def test_a_wrong_name(tls_server, certificates):
    message = tls_failure(Endpoint("localhost", tls_server.secure_port), Tls(certificates.ca))
    assert "not for the name localhost" in message


@pytest.mark.parametrize("kind", ["server", "tls_server"], ids=["NIO", "Netty"])
def test_tls_to_a_plain_port_never_falls_back(request, kind, certificates):
    with Relay(request.getfixturevalue(kind).endpoint) as relay:
        assert "does not speak TLS" in tls_failure(relay.endpoint, Tls(certificates.ca))


@pytest.mark.parametrize("kind", ["tls_server", "mutual_tls_server"])
def test_clear_text_to_a_tls_port(request, kind):
    assert "expects TLS" in tls_failure(request.getfixturevalue(kind).secure_endpoint, None)


def test_a_long_four_letter_reply_arrives_whole_inside_tls(tls_server, certificates):
    context = tls_context(Tls(certificates.ca))
    watched = [f"/{'x' * 100}{number}" for number in range(500)]
    with client_of(tls_server.endpoint) as client:
        client.send([requests.stat(path, watch=True) for path in watched])()
        reply = four_letter(tls_server.secure_endpoint, "wchp", context, timeout=30, via=None)
    assert set(watched) <= set(reply.splitlines())
