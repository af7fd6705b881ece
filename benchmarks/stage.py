"""A server with one shape in it, and the states that features start from."""

import base64
import contextlib
import itertools
import json
import os
import tempfile
import uuid
from pathlib import Path

from benchmarks import tools
from benchmarks.shapes import bushy
from tests.support.certificates import Certificates, TlsServer
from tests.support.relay import Relay
from tests.support.servers import Server
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.demo.sample_values import service_instance
from zkui.job import Job
from zkui.terminal.operator import TerminalOperator
from zkui.writes.edits import plan_delete_all
from zkui.writes.policy import WriteOptions, write
from zkui.znodes.acl import OPEN

TREE, COPY, MOVED, SCRATCH = "/tree", "/copy", "/moved", "/scratch"
NEEDLE = "needle"
"""It is in the value of one node in a thousand."""
NAME = "node-7"


class Servers(contextlib.ExitStack):
    """Shapes share a server, since one in production has long been warm."""

    def __init__(self):
        super().__init__()
        self._started = {}
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.certificates = Certificates(self.folder)

    def get(self, tls):
        if tls not in self._started:
            options = {"heap_mb": 6144, "full_speed": True}
            server = TlsServer(self.certificates, False, **options) if tls else Server(**options)
            self.enter_context(server)
            profile = Profile("benchmark", (server.endpoint,), timeout=120, session_timeout=120)
            self._started[tls] = server, self.enter_context(Client(profile))
        return self._started[tls]


class Stage(contextlib.ExitStack):
    """The shape is at TREE, where nothing changes it. Features write to the other three paths."""

    def __init__(self, servers, shape, scale):
        super().__init__()
        self.shape, self._size = shape, max(round(shape.size * scale), 2)
        self.script_lines = max(round(shape.script_lines * scale) // 10 * 10, 10)
        self.server, self.client = servers.get(shape.tls)
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.file, self.dump = self.folder / "tree.yaml", self.folder / "tree.json"
        self.serial = 0
        """Differs in each run, so that a check cannot pass on what an earlier one wrote."""
        self.imported = None
        """The czxid of COPY when zkui last imported it."""
        self.peer_results = {}
        self._route(servers.certificates)
        for name in set(self.client.children("/")) - {"zookeeper"}:
            self.remove(f"/{name}")
        self.count = self.bytes = self.needles = self.named = self._largest = 0
        self.plant(self._tallied(self.nodes(TREE)))

    def _route(self, certificates):
        profiles = self.folder / "profiles.yaml"
        os.environ.update(XDG_STATE_HOME=str(self.folder), ZKUI_CONFIG=str(profiles))
        self.target = self.address = self.server.address
        self.java_options = []
        if self.shape.delay:
            relay = self.enter_context(Relay(self.server.endpoint, self.shape.delay))
            self.target = self.address = relay.address
        if self.shape.tls:
            self.target, self.address, ca = "secure", self.server.secure_address, certificates.ca
            profiles.write_text(
                f"profiles: {{secure: {{hosts: '{self.address}', tls: {{ca: {ca}}}}}}}"
            )
            self.java_options = [
                "-Dzookeeper.clientCnxnSocket=org.apache.zookeeper.ClientCnxnSocketNetty",
                "-Dzookeeper.client.secure=true",
                f"-Dzookeeper.ssl.trustStore.location={ca}",
            ]

    def nodes(self, top):
        for number, (path, data, *acl) in enumerate(self.shape.nodes(top, self._size)):
            yield path, data.replace(b"host", NEEDLE.encode(), number % 1000 == 5), *acl

    def _tallied(self, nodes):
        for path, data, *acl in nodes:
            self.count += 1
            self.bytes += len(data)
            self.needles += NEEDLE.encode() in data
            self.named += path.endswith(NAME)
            if len(data) >= self._largest:
                self._largest, self.largest = len(data), path
            self.last = path
            yield path, data, *acl

    def fill(self, template):
        return template.format(
            at=self.target,
            tree=TREE,
            copy=COPY,
            moved=MOVED,
            scratch=SCRATCH,
            needle=NEEDLE,
            matches=f"{self.needles:,} match{'es' * (self.needles != 1)}",
            name=NAME,
            node=self.largest,
            count=self.count,
            file=self.file,
            dump="json://" + str(self.dump).replace("/", "!"),
            serial=self.serial,
            ip=f"10.1.{self.serial // 256}.{self.serial % 256}",
            lines=self.script_lines,
        )

    def plant(self, nodes):
        """Create (path, data) or (path, data, acl) nodes, given parents first."""
        batch, size = [], 0
        for path, data, *acl in nodes:
            request = requests.create(path, data, *acl or [OPEN])
            weight = len(request.body("")) + requests.PART_OVERHEAD
            if batch and (size + weight > 900_000 or len(batch) == 1000):
                self.client.call(requests.multi(batch))
                batch, size = [], 0
            batch.append(request)
            size += weight
        self.client.call(requests.multi(batch))

    def size_of(self, top):
        exists = self.client.exists(top)
        return self.client.call(requests.count_descendants(top)) + 1 if exists else 0

    def remove(self, top):
        if self.client.exists(top):
            plan = plan_delete_all(self.client, top, Job(), inspect=False)
            write(
                self.client,
                plan,
                TerminalOperator(),
                WriteOptions(yes=True, record=False, quiet=True),
            )

    def without_copy(self):
        self.remove(COPY)

    def with_copy(self):
        self.remove(MOVED)
        # A peer may have stopped partway, or have left out the ACLs.
        if self.size_of(COPY) != self.count or self._acls(COPY) != self._acls(TREE):
            self.remove(COPY)
            self.plant(self.nodes(COPY))

    def _acls(self, top):
        return [self.client.get_acl(path)[0] for path in (top, self.last_in(top))]

    def last_in(self, top):
        return top + self.last.removeprefix(TREE)

    def without_file(self, tool):
        (self.dump if tool == tools.ZK_SHELL else self.file).unlink(missing_ok=True)

    def with_file(self, tool):
        if tool == tools.ZK_SHELL:
            write_dump(self.dump, self.nodes(TREE))
        elif not self.file.exists():
            tools.run(self, tools.COMMAND, self.fill("export {at}:{tree} -o {file}"))

    def with_import(self):
        stat = self.client.exists(COPY)
        if not stat or stat.czxid != self.imported:
            self.with_file(tools.COMMAND)
            self.without_copy()
            tools.run(self, tools.COMMAND, self.fill("import {file} {at}:{copy} --yes"))

    def with_scratch(self, children):
        self.remove(SCRATCH)
        nodes = ((f"{SCRATCH}/n{number}", b"old-value") for number in range(children))
        self.plant(itertools.chain([(SCRATCH, b"")], nodes))

    def with_applications(self):
        """100 locks, 500 instances and 1,020 properties."""
        if self.client.exists("/locks"):
            return
        self.plant([("/config", b""), *bushy("/locks", 100), *bushy("/services", 100)])
        self.plant([*bushy("/config/application", 20, 50), *bushy("/config/pay", 20, 10)])
        for number in range(500):
            name, who, mode = f"node-{number % 100}", uuid.uuid4(), requests.Mode
            lock, instance = f"/locks/{name}/_c_{who}-lock-", f"/services/{name}/{who}"
            self.client.call(requests.create(lock, b"worker", OPEN, mode.EPHEMERAL_SEQUENTIAL))
            data = service_instance(name, who, "10.0.0.1").encode()
            self.client.call(requests.create(instance, data, OPEN, mode.EPHEMERAL))


def write_dump(file, nodes):
    """As zk-shell's `cp` writes it. Its own export may have been stopped at the cap."""
    entries = {
        path: {
            "content": base64.b64encode(data).decode(),
            "acls": [
                {"perms": entry.permissions, "id": {"scheme": entry.scheme, "id": entry.id}}
                for entry in (acl[0] if acl else OPEN)
            ],
        }
        for path, data, *acl in nodes
    }
    file.write_text(json.dumps(entries))
