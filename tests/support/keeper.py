"""A real ClickHouse Keeper on loopback: the one inside ClickHouse's own wheel, chdb-core.

It has one member, answers no four-letter word, and has Keeper's default feature flags.
"""

import importlib.util
import sys
from pathlib import Path

import pytest

from tests.support.servers import Server
from tests.support.skips import OTHER_SERVER
from zkui.connections.temporary_process import TemporaryProcess
from zkui.demo.server import Server as DemoServer

_PROGRAM = Path(__file__).with_name("keeper_process.py")


class Keeper(Server):
    """Used like `Server`. `settings` are Keeper's coordination_settings."""

    release = (0, 0)
    """Older than any ZooKeeper, for tests that compare releases."""

    def __init__(self, settings=None, **_java_only):
        if not importlib.util.find_spec("chdb"):
            pytest.skip("chdb-core is not installed.")
        self.host, self.ports, self._reserved, self._workspace = "127.0.0.1", {}, [], None
        self.settings = {
            "force_sync": "false",
            "min_session_timeout_ms": 400,
            "session_timeout_ms": 120_000,
            "dead_session_check_period_ms": 100,
            **(settings or {}),
        }

    def launch(self):
        self._workspace = self._workspace or TemporaryProcess()
        settings = "".join(f"<{key}>{value}</{key}>" for key, value in self.settings.items())
        (self.folder / "config.xml").write_text(
            "<clickhouse><keeper_server><coordination_settings>"
            f"{settings}</coordination_settings></keeper_server></clickhouse>"
        )
        (self.folder / "port").unlink(missing_ok=True)
        self._workspace.run([sys.executable, "-P", _PROGRAM, *map(str, self.ports.values())])

    def _is_serving(self):
        if not (self.folder / "port").exists():
            return False
        self.ports = {"clientPort": int((self.folder / "port").read_text())}
        return True


def replace_servers():
    """Make every plain `Server()` a Keeper, and skip the tests that configure a ZooKeeper.

    A server whose class path is named stays ZooKeeper.
    """

    def choose(cls, *arguments, classpath=None, heap_mb=None, full_speed=None, **options):
        if cls is Keeper or classpath:
            return object.__new__(cls)
        if cls not in (Server, DemoServer) or arguments or options:
            pytest.skip(f"{OTHER_SERVER} It needs ZooKeeper's own settings.")
        return object.__new__(Keeper)

    DemoServer.__new__ = staticmethod(choose)
