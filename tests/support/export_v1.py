"""The export that 0.1.0 wrote, and what it holds. Like the file, this is never edited."""

from pathlib import Path

from zkui.znodes.acl import OPEN, AclEntry, digest_id
from zkui.znodes.node import Node, Presence
from zkui.znodes.scope import Scope

FIXTURE = Path(__file__).parent.parent / "fixtures/formats/export-v1.yaml"
OPS = (AclEntry("digest", digest_id("ops", "example"), 31), AclEntry("x509", "CN=a,O=b", 0))
FIXTURE_SCOPE = Scope(("*.tmp",), 5)
FIXTURE_NODES = [
    Node("/config", None, OPEN),
    Node("/config/jobs", b"", OPEN, sequence=50),
    Node("/config/jobs/job-0000000049", b"resize", OPEN),
    Node("/config/leader", b"host-1", OPEN, Presence.EPHEMERAL),
    Node("/config/orders", b"", OPEN),
    Node("/config/orders/db.url", b"jdbc:postgresql://db:5432/orders", OPEN),
    Node("/config/orders/greeting", "Grüße".encode(), OPEN),
    Node("/config/orders/keystore", bytes.fromhex("feedfeed00000002"), OPS),
    Node("/config/orders/logback.xml", b"<configuration>\n</configuration>\n", OPEN),
    Node("/config/orders/mode", b"010", OPEN),
    Node("/config/orders/windows.ini", b"\xef\xbb\xbfa=1\r\n", OPEN),
    Node("/config/vault", presence=Presence.UNREADABLE),
]
