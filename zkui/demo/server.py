"""A real, throwaway ZooKeeper server on loopback."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Endpoint
from zkui.connections.temporary_process import TemporaryProcess
from zkui.demo.installation import find_classpath, find_java, release_of
from zkui.demo.ports import Port
from zkui.errors import ZkuiError
from zkui.znodes.printable import printable

START_TIMEOUT = 90
PORT_ATTEMPTS = 5
_POLL_TIMEOUT = 2
"""Short, since a server that is starting may take a connection and never answer it."""

DEFAULT_SETTINGS: Mapping[str, object] = {
    "tickTime": 200,
    "maxSessionTimeout": 120_000,
    "forceSync": "no",
    "preAllocSize": 1024,
    "maxClientCnxns": 0,
    "extendedTypesEnabled": "true",
    "4lw.commands.whitelist": "*",
    "admin.enableServer": "false",
}

_JAVA_OPTIONS = (
    "-XX:+UseSerialGC",
    "-XX:+ExitOnOutOfMemoryError",
    # With these two, Java writes nothing outside the server's folder.
    "-XX:-UsePerfData",
    "-Djava.io.tmpdir=.",
    # Digests of passwords depend on it, and before Java 18 it follows the locale.
    "-Dfile.encoding=UTF-8",
    "-Dznode.container.checkIntervalMs=200",
    "-Dzookeeper.jmx.log4j.disable=true",
    # Only errors are logged, by Debian's logger or by that of Apache's own builds.
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
    "-Dlogback.configurationFile=logback.xml",
)

_LOGBACK = """<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%msg%n</pattern></encoder>
  </appender>
  <root level="ERROR"><appender-ref ref="out"/></root>
</configuration>
"""


class StartError(ZkuiError):
    """The server did not come up."""


class PortTaken(StartError):
    """Another program took the server's port before it started."""


class Server:
    """A server that runs inside a `with` block. However zkui ends, it leaves nothing behind.

    `settings` add to zoo.cfg. Each zoo.cfg key in `extra_ports` gets a free port, which `ports`
    then holds. `files` are written to the data folder, as a member's `myid` must be. `full_speed`
    trades a quick start for Java's optimising compiler.
    """

    def __init__(
        self,
        settings: Mapping[str, object] | None = None,
        java_options: Sequence[str] = (),
        heap_mb: int = 512,
        classpath: str | None = None,
        *,
        full_speed: bool = False,
        host: str = "127.0.0.1",
        extra_ports: Sequence[str] = (),
        files: Mapping[str, str] | None = None,
    ) -> None:
        self.host = host
        self.settings = {**DEFAULT_SETTINGS, "clientPortAddress": host, **(settings or {})}
        self.ports: dict[str, int] = {}
        self._port_keys = ("clientPort", *extra_ports)
        self._reserved: list[Port] = []
        self._files = files or {}
        self._workspace: TemporaryProcess | None = None
        self._classpath = _absolute(classpath or find_classpath())
        self._command = [
            find_java(),
            f"-Xmx{heap_mb}m",
            *([] if full_speed else ["-XX:TieredStopAtLevel=1"]),
            *_JAVA_OPTIONS,
            *java_options,
            *("-cp", self._classpath),
            *("org.apache.zookeeper.server.quorum.QuorumPeerMain", "./zoo.cfg"),
        ]

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def release(self) -> tuple[int, int]:
        return release_of(self._classpath)

    @property
    def port(self) -> int:
        return self.ports["clientPort"]

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.host, self.port)

    @property
    def address(self) -> str:
        return str(self.endpoint)

    @property
    def folder(self) -> Path:
        assert self._workspace, "the server was never started"
        return self._workspace.folder

    @property
    def _process(self) -> subprocess.Popen[bytes]:
        assert self._workspace and self._workspace.process, "the server is not running"
        return self._workspace.process

    def start(self) -> None:
        """Start the server and wait until it serves. A second start keeps its ports and data."""
        retries = 0 if self.ports else PORT_ATTEMPTS - 1
        while True:
            self.launch()
            try:
                return self.wait_until_serving()
            except PortTaken:
                if not retries:
                    raise
                retries -= 1
                self._release_ports()

    def reserve_ports(self) -> None:
        if not self.ports:
            self._reserved = [Port(self.host) for _ in self._port_keys]
            numbers = (port.number for port in self._reserved)
            self.ports = dict(zip(self._port_keys, numbers, strict=True))

    def launch(self) -> None:
        """Start without waiting, as members of an ensemble must: none serves alone."""
        self._workspace = self._workspace or TemporaryProcess()
        self.reserve_ports()
        data = self.folder / "data"
        data.mkdir(exist_ok=True)
        for name, text in self._files.items():
            (data / name).write_text(text)
        settings = {**self.settings, **self.ports, "dataDir": "data"}
        (self.folder / "zoo.cfg").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        (self.folder / "logback.xml").write_text(_LOGBACK)
        self._workspace.run(self._command)

    def wait_until_serving(self) -> None:
        assert self._workspace
        deadline = time.monotonic() + START_TIMEOUT
        while self._process.poll() is None:
            if self._is_serving():
                return
            if time.monotonic() > deadline:
                raise StartError(f"ZooKeeper was not serving after {START_TIMEOUT} s.")
            time.sleep(0.02)
        output = self._workspace.output()
        if "Address already in use" in output:
            raise PortTaken(f"ZooKeeper could not start: another program took {self.address}.")
        reasons = [printable(line) for line in output.splitlines() if not line.startswith("\t")]
        raise StartError("\n".join(["ZooKeeper could not start:", *reasons[-5:]]))

    def _is_serving(self) -> bool:
        try:
            if "Mode: " not in four_letter(self.endpoint, "srvr", timeout=_POLL_TIMEOUT, via=None):
                return False
            configuration = four_letter(self.endpoint, "conf", timeout=_POLL_TIMEOUT, via=None)
        except ZkuiError:
            return False
        # A server launched at the same moment may have won the port. `conf` can be switched off.
        return self.folder.name in configuration or "dataDir=" not in configuration

    def close(self) -> None:
        if self._workspace:
            self._workspace.close()
            self._workspace = None
        self._release_ports()

    def _release_ports(self) -> None:
        for port in self._reserved:
            port.release()
        self._reserved, self.ports = [], {}


def _absolute(classpath: str) -> str:
    """Make each entry absolute, since Java runs in the server's folder."""
    return os.pathsep.join(str(Path(entry).absolute()) for entry in classpath.split(os.pathsep))
