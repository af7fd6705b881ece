"""Real Solr nodes on loopback, and Solr's own tools, from what scripts/solr-folder fetches."""

import contextlib
import http.client
import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urlencode

from tests.support.releases import fetched
from tests.support.waiting import eventually
from zkui.demo.ports import Port

_TIMEOUT = 300
_QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def default_config():
    """The folder of the configuration that Solr ships."""
    return _installation() / "server/solr/configsets/_default/conf"


def solr_zk(zookeeper, *arguments):
    """Run `solr zk ARGUMENTS` on the ZooKeeper at that connect string."""
    result = subprocess.run(
        [_installation() / "bin/solr", "zk", *arguments, "--zk-host", zookeeper],
        env=_environment(SOLR_TOOL_OPTS=f"{_QUICK_START} -DzkConnectTimeout={_TIMEOUT}000"),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=_TIMEOUT,
    )
    assert result.returncode == 0, result.stdout + result.stderr


class Solr:
    """One node of a cloud. Nodes with the same connect string, chroot included, join each other.

    It starts on entry and is killed on exit. It starts in the background, so that several can at
    once: `request` waits for it.
    """

    def __init__(self, folder, zookeeper):
        self._folder, self._zookeeper = folder, zookeeper
        self._log = folder / "console.log"

    def __enter__(self):
        self._ports = Port(), Port()
        self.port = self._ports[0].number
        self.node_name = f"127.0.0.1:{self.port}_solr"
        self._folder.mkdir(exist_ok=True)
        environment = _environment(
            SOLR_HOME=self._folder,
            SOLR_LOGS_DIR=self._folder / "logs",
            SOLR_PID_DIR=self._folder,
            SOLR_HOST="127.0.0.1",
            SOLR_JETTY_HOST="127.0.0.1",
            SOLR_PORT=self.port,
            STOP_PORT=self._ports[1].number,
            ZK_HOST=self._zookeeper,
            ZK_CREATE_CHROOT="true",
            ZK_CLIENT_TIMEOUT=f"{_TIMEOUT}000",
            SOLR_WAIT_FOR_ZK=_TIMEOUT,
            SOLR_SECURITY_MANAGER_ENABLED="false",
            SOLR_ULIMIT_CHECKS="false",
            SOLR_OPTS=f"-DzkConnectTimeout={_TIMEOUT}000",
            GC_TUNE=_QUICK_START,
        )
        with self._log.open("wb") as output:
            # In the foreground the script becomes the JVM. --force lets it run as root.
            self._process = subprocess.Popen(
                [_installation() / "bin/solr", "start", "--cloud", "--foreground", "--force"],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        for port in self._ports:
            port.release()

    def request(self, path, body=None, **parameters):
        """The JSON answer to a request below /solr/, such as `admin/collections`."""
        eventually(self._is_serving, _TIMEOUT)
        status, text = self._send(f"{path}?{urlencode(parameters)}", body)
        assert status == 200, text
        return json.loads(text)

    def _is_serving(self):
        assert self._process.poll() is None, self._log.read_text(errors="replace")
        with contextlib.suppress(ConnectionError):
            return self._send("admin/info/health", None)[0] == 200

    def _send(self, path, body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=_TIMEOUT)
        with contextlib.closing(connection):
            method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
            headers = {"Content-Type": "application/json"}
            connection.request(method, f"/solr/{path}", content, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()


def _installation():
    return Path(fetched("solr-folder"))


def _environment(**settings):
    """Without the developer's own Solr settings. In this locale Java's file names are UTF-8."""
    kept = {name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ}
    fixed = {"LC_ALL": "C.UTF-8", "SOLR_INCLUDE": os.devnull}
    return kept | fixed | {name: str(value) for name, value in settings.items()}
