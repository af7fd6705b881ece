"""A real Patroni cluster on loopback, from the packages that scripts/setup unpacks."""

import contextlib
import json
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.support.waiting import eventually
from zkui.demo.ports import Port

_VENV = Path(__file__).parents[2] / ".venv"
IS_UNPACKED = (_VENV / "postgresql").exists() and (_VENV / "patroni" / "patroni").exists()
SCOPE = "orders"
TIMEOUT = 180

_PYTHON = "/usr/bin/python3"
_UNUSED = shutil.ignore_patterns("bitcode", "doc", "locale", "man", "llvmjit*")


class PatroniCluster(contextlib.ExitStack):
    """PostgreSQL refuses root, so root runs it as `nobody`, from a copy that this user can read."""

    def __init__(self, zookeeper, namespace):
        super().__init__()
        self._zookeeper, self._namespace = zookeeper, namespace
        self._processes, self._ports = {}, {}
        self._folder = folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        for name in "postgresql", "patroni":
            shutil.copytree(_VENV / name, folder / name, symlinks=True, ignore=_UNUSED)
        self._programs = folder / "postgresql/usr/lib/postgresql/15/bin"
        libraries = folder.glob("postgresql/usr/lib/*-linux-gnu")
        environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "PYTHONPATH": str(folder / "patroni"),
            "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)),
        }
        self._options = {"cwd": folder, "env": environment, "stdin": subprocess.DEVNULL}
        if os.geteuid() == 0:
            user = pwd.getpwnam("nobody")
            self._options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in folder, *folder.rglob("*"):
                os.lchown(path, user.pw_uid, user.pw_gid)

    def start(self, name):
        api, self._ports[name] = Port(), Port()
        for port in api, self._ports[name]:
            self.callback(port.release)
        config = self._folder / f"{name}.yml"
        config.write_text(json.dumps(self._config(name, api.number, self._ports[name].number)))
        config.chmod(0o644)
        with (self._folder / f"{name}.log").open("wb") as log:
            self._processes[name] = subprocess.Popen(
                [_PYTHON, "-m", "patroni", config],
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )
        self.callback(self._kill, name)

    def stop(self, name):
        self._processes[name].terminate()
        self._processes[name].wait(TIMEOUT)

    def patronictl(self, *words, may_fail=False):
        config = self._folder / f"{next(iter(self._processes))}.yml"
        program = "from patroni.ctl import ctl; ctl()"
        return self._run(_PYTHON, "-c", program, "-c", config, *words, may_fail=may_fail)

    def members(self):
        """What `patronictl list` says, by name."""
        return {row["Member"]: row for row in json.loads(self.patronictl("list", "-f", "json"))}

    def sql(self, name, statement):
        place = f"host=127.0.0.1 port={self._ports[name].number} user=postgres"
        return self._run(self._programs / "psql", "-AtXc", statement, place).strip()

    def wait_for(self, condition):
        try:
            return eventually(condition, TIMEOUT)
        except AssertionError as error:
            logs = (log.read_text(errors="replace")[-4000:] for log in self._folder.glob("*.log"))
            error.add_note("\n".join(logs))
            raise

    def _run(self, *command, may_fail=False):
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=TIMEOUT, **self._options
        )
        assert may_fail or done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _kill(self, name):
        if (process := self._processes[name]).poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        # PostgreSQL is in a session of its own, and outlives Patroni.
        command = [self._programs / "pg_ctl", "stop", "-m", "immediate", "-D", self._folder / name]
        subprocess.run(command, capture_output=True, timeout=TIMEOUT, **self._options)

    def _config(self, name, api_port, port):
        api, address = f"127.0.0.1:{api_port}", f"127.0.0.1:{port}"
        access = ["host all all 127.0.0.1/32 trust", "host replication all 127.0.0.1/32 trust"]
        parameters = {
            "fsync": "off",
            "jit": "off",
            "autovacuum": "off",
            "shared_buffers": "16MB",
            "dynamic_shared_memory_type": "mmap",
            "unix_socket_directories": "",
            "wal_retrieve_retry_interval": "200ms",
        }
        return {
            "scope": SCOPE,
            "namespace": self._namespace,
            "name": name,
            "zookeeper": {"hosts": [self._zookeeper.address]},
            "restapi": {"listen": api, "connect_address": api},
            "watchdog": {"mode": "off"},
            "bootstrap": {
                # Long timeouts, so that a busy machine causes no failover.
                "dcs": {"ttl": 100, "loop_wait": 1, "retry_timeout": 45},
                "initdb": ["no-sync", {"locale": "C"}, {"encoding": "UTF8"}],
            },
            "postgresql": {
                "listen": address,
                "connect_address": address,
                "data_dir": str(self._folder / name),
                "bin_dir": str(self._programs),
                "pgpass": str(self._folder / f"{name}.pgpass"),
                "pg_hba": access,
                "basebackup": ["no-sync", {"checkpoint": "fast"}],
                "authentication": {
                    "superuser": {"username": "postgres"},
                    "replication": {"username": "replicator"},
                },
                "parameters": parameters,
            },
        }
