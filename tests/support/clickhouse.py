"""A real ClickHouse server on loopback, from the packages that scripts/setup unpacks."""

import contextlib
import http.client
import os
import subprocess
import weakref
from pathlib import Path
from urllib.parse import urlencode

from tests.support.waiting import PATIENCE, eventually
from zkui.demo.ports import Port

UNPACKED = Path(__file__).parents[2] / ".venv" / "clickhouse"
PROGRAM = UNPACKED / "usr" / "sbin" / "clickhouse-server"

_TIMEOUT = 120

_CONFIG = """<yandex>
  <logger><level>information</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>{http_port}</http_port>
  <tcp_port>{tcp_port}</tcp_port>
  <interserver_http_host>127.0.0.1</interserver_http_host>
  <interserver_http_port>{replication_port}</interserver_http_port>
  <display_name>test</display_name>
  <timezone>UTC</timezone>
  <path>{folder}/</path>
  <tmp_path>{folder}/tmp/</tmp_path>
  <mark_cache_size>5368709120</mark_cache_size>
  <users_config>users.xml</users_config>
  <zookeeper>
    <node><host>{zookeeper.host}</host><port>{zookeeper.port}</port></node>
    <root>{chroot}</root>
    <session_timeout_ms>100000</session_timeout_ms>
    <operation_timeout_ms>60000</operation_timeout_ms>
  </zookeeper>
  {cluster}
</yandex>
"""

_CLUSTER = """
  <distributed_ddl><path>/clickhouse/task_queue/ddl</path></distributed_ddl>
  <remote_servers><everyone><shard>{}</shard></everyone></remote_servers>
"""

_USERS = """<yandex>
  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users><default>
    <password/><profile>default</profile><quota>default</quota>
    <networks><ip>127.0.0.1</ip></networks>
  </default></users>
</yandex>
"""


class ClickHouse:
    """Its tables stay in `folder` from one run to the next, whichever ZooKeeper it is given."""

    def __init__(self, folder):
        self._folder, self._port = folder, None
        self.tcp_port = Port()
        weakref.finalize(self, self.tcp_port.release)
        folder.mkdir()
        (folder / "users.xml").write_text(_USERS)

    @contextlib.contextmanager
    def running(self, zookeeper, chroot, cluster=()):
        """`cluster` is the servers that `ON CLUSTER everyone` reaches. End those with `kill`."""
        ports = {name: Port() for name in ("http_port", "replication_port")}
        numbers = {name: port.number for name, port in ports.items()}
        self._port = numbers["http_port"]
        config, log = self._folder / "config.xml", self._folder / "log"
        numbers["tcp_port"] = self.tcp_port.number
        replicas = "".join(
            f"<replica><host>127.0.0.1</host><port>{one.tcp_port.number}</port></replica>"
            for one in cluster
        )
        numbers["cluster"] = _CLUSTER.format(replicas) if cluster else ""
        config.write_text(
            _CONFIG.format(folder=self._folder, zookeeper=zookeeper, chroot=chroot, **numbers)
        )
        libraries = [*UNPACKED.glob("usr/lib/*-linux-gnu"), *UNPACKED.glob("lib/*-linux-gnu")]
        environment = {
            **os.environ,
            "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)),
            "TZDIR": str(UNPACKED / "usr" / "share" / "zoneinfo"),
            "TZ": "UTC",
        }
        with log.open("wb") as output:
            self._process = process = subprocess.Popen(
                [PROGRAM, f"--config-file={config}"],
                cwd=self._folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

        def is_serving():
            assert process.poll() is None, log.read_text(errors="replace")
            with contextlib.suppress(ConnectionError):
                return self.query("SELECT 1")

        try:
            eventually(is_serving, _TIMEOUT)
            yield self
            process.terminate()
            # This build may crash on its way out, after it has closed its tables.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE)
        finally:
            process.kill()
            process.wait()
            for port in ports.values():
                port.release()

    def kill(self):
        """Much quicker than a clean stop. Its session lasts until it expires."""
        self._process.kill()
        self._process.wait()

    def query(self, sql, **settings):
        """The lines of its answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=_TIMEOUT)
        with contextlib.closing(connection):
            connection.request("POST", f"/?{urlencode(settings)}", sql.encode())
            response = connection.getresponse()
            text = response.read().decode()
        assert response.status == 200, text
        return text.splitlines()

    def wait_until_idle(self):
        """Until its one replicated table leads, takes writes, and has worked off its queue."""
        ready = "is_leader AND NOT is_readonly AND queue_size = 0"
        eventually(lambda: self.query(f"SELECT {ready} FROM system.replicas") == ["1"], _TIMEOUT)
