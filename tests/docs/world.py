"""What the examples take for granted: servers, trees and files, all of them the test's own."""

import contextlib
import gzip
import re
import shutil
import sys
from pathlib import Path

from tests.support import keytool
from tests.support.certificates import TlsServer
from tests.support.sasl import PROVIDER, digest_module
from tests.support.servers import Ensemble
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.sources.datadir.directory import DataDirectory

PASSWORD = "sesame"
EXPORT_PASSWORD = "example"
KEEPER_HOST = "keeper1:9181"

_EXAMPLE_HOST = re.compile(r"zk(\d)(?:\.example\.com|\.internal)?:(2181|2281|2888:3888)")
_ANY_HOST = re.compile(r"example\.|\.internal|localhost|\bzk\d|:2[12]81\b|(?<!127\.0\.0\.1):\d{4}")

_PROD = {
    "/config/gateway/blocklist": gzip.compress(b"10.0.0.7\n10.0.0.9\n"),
    "/config/gateway/greeting": "你好".encode("gbk"),
    "/config/gateway/timeout": b"10s",
    "/config/orders/db.url": b"jdbc:postgresql://db1/orders",
    "/config/orders/legacy": b"",
    "/config/current": b"v1",
    "/kafka": b"",
    "/locks/catalog": b"",
}
_STAGING = {
    **{path: data for path, data in _PROD.items() if not path.endswith("legacy")},
    "/config/gateway/timeout": b"30s",
    "/config/orders/db.url": b"jdbc:postgresql://db2/orders",
    "/config/orders/timeout": b"30s",
}


@contextlib.contextmanager
def prod_ensemble(certificates):
    """Three voters that take TLS and SASL, and the ports of a fourth that is yet to join."""

    def member(settings, java_options, files):
        jaas = {"jaas.conf": f"Server {{ {digest_module({'bob': PASSWORD})}; }};"}
        options = [*java_options, "-Djava.security.auth.login.config=data/jaas.conf"]
        server = TlsServer(certificates, False, java_options=options, files=files | jaas)
        server.settings |= settings | PROVIDER
        return server

    with Ensemble(observers=0, make_server=member) as ensemble:
        ensemble.prepare("observer")
        yield ensemble


def on_loopback(text, ensemble, keeper=None):
    """With a member's address for each example host. Any other host fails the test."""

    def address(match):
        number, ports = int(match[1]), match[2]
        if ports == "2888:3888":
            return ":".join(ensemble.lines[number].split(":")[:3])
        member = ensemble.members[number]
        return member.address if ports == "2181" else member.secure_address

    mapped = _EXAMPLE_HOST.sub(address, text)
    if keeper:
        mapped = mapped.replace(KEEPER_HOST, keeper.address)
    stray = _ANY_HOST.search(re.sub(r"127\.0\.0\.1(:\d+)+", "", mapped))
    assert not stray, f"'{stray[0]}' is of no server of this test's: {text}"
    return mapped


@contextlib.contextmanager
def planted(ensemble, staging, staging_root):
    """Gives a session on prod, whose tree is as the examples expect it."""
    with contextlib.ExitStack() as sessions:
        prod, *contenders = (sessions.enter_context(witness(ensemble.members[1])) for _ in range(4))
        # An earlier page may have imported the sample export, which locks a node.
        prod.add_auth("digest", f"ops:{EXPORT_PASSWORD}")
        for name in set(prod.get_children("/")) - {"zookeeper"}:
            prod.delete(f"/{name}", recursive=True)
        for path, data in _PROD.items():
            prod.create(path, data, makepath=True)
        for path, data in _STAGING.items():
            staging.create(staging_root + path, data, makepath=True)
        roles = ("read", b"web-1"), ("read", b"web-2"), ("write", b"importer")
        for session, (access, name) in zip(contenders, roles, strict=True):
            session.create(f"/locks/catalog/{access}-", name, ephemeral=True, sequence=True)
        yield prod


def lose_orders(prod, member, folder):
    """Deletes /config/orders, and copies the member's files to `data`.

    Returns the zxids that the examples' times stand for.
    """
    zxids = {"03:00": prod.exists("/config").czxid, "03:11": prod.exists("/locks/catalog").pzxid}
    prod.delete("/config/orders", recursive=True)
    data, last = member.folder / "data", prod.exists("/config").pzxid
    # A follower may answer before it has logged.
    eventually(lambda: DataDirectory(data).has_moment(last))
    shutil.copytree(data / "version-2", folder / "data" / "version-2")
    return zxids


def furnish(folder, certificates):
    """Write the files that examples name, and a `zkui` command in `bin`."""
    stores = keytool.stores_of(certificates)
    copies = {
        "ca.pem": certificates.ca,
        "ops.pem": certificates.client_cert,
        "ops.key": certificates.client_key,
        "ops.p12": stores.key("PKCS12"),
        "trust.jks": stores.trust("JKS"),
        "backup.yaml": Path(__file__).parents[1] / "fixtures/formats/export-v1.yaml",
    }
    texts = {
        "bob.secret": PASSWORD,
        "changes.zk": "create /config/orders/retries 3\n",
        "client.properties": "zookeeper.client.secure=true\n"
        "zookeeper.ssl.trustStore.location=trust.jks\n",
        "jaas.conf": "Client { org.apache.zookeeper.server.auth.DigestLoginModule required "
        f'username="bob" password="{PASSWORD}"; }};',
        "bin/zkui": f'#!/bin/sh\nexec "{sys.executable}" -m tests.docs.fenced_zkui "$@"\n',
    }
    (folder / "bin").mkdir()
    for name, source in copies.items():
        shutil.copy(source, folder / name)
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "bin/zkui").chmod(0o755)
