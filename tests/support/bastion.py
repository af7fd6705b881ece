"""A real sshd on loopback, and an `ssh` that reads this folder in the place of ~/.ssh."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import eventually
from zkui.connections.temporary_process import TemporaryProcess
from zkui.demo.ports import Port

UNPACKED = Path(__file__).parents[2] / ".venv" / "sshd"
PASSPHRASE = "open sesame"


class Bastion:
    """`bastion` logs in, and `inner` jumps through it. `stranger` has an unknown host key,
    `locked` a key with a passphrase, and `denied` a key that is not accepted.
    """

    def __enter__(self):
        self._ssh = shutil.which("ssh")
        if not self._ssh or not UNPACKED.exists():
            pytest.skip("OpenSSH's client and server are needed. scripts/test gets them with apt.")
        self._workspace, self._port = TemporaryProcess(), Port()
        self.folder, self.port = self._workspace.folder, self._port.number
        # As root, sshd would need a user and a folder of the system's.
        self._uid, self._gid = (os.getuid(), os.getgid()) if os.getuid() else (60999, 60999)
        # An account that only this sshd knows, through nss_wrapper.
        self.user = "visitor"
        self._write("passwd", f"{self.user}:*:{self._uid}:{self._gid}::{self.folder}:/bin/false\n")
        self._write("group", f"{self.user}:*:{self._gid}:\n")
        for name, phrase in ("host", ""), ("key", ""), ("denied", ""), ("locked", PASSPHRASE):
            keygen = ["ssh-keygen", "-q", "-a1", "-ted25519", "-N", phrase, "-f", name]
            subprocess.run(keygen, cwd=self.folder, check=True)
        self._write("authorized", self._read("key.pub") + self._read("locked.pub"))
        self._write("known", f"[127.0.0.1]:{self.port} {self._read('host.pub')}")
        self._configure_client()
        shutil.copytree(UNPACKED, self.folder / "sshd", symlinks=True)
        for path in self.folder, *self.folder.iterdir():
            os.chown(path, self._uid, -1)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._workspace.close()
        self._port.release()

    def _read(self, name):
        return (self.folder / name).read_text()

    def _write(self, name, text):
        (self.folder / name).write_text(text)

    def _configure_client(self):
        self._write(
            "config",
            f"""
            Host inner
                ProxyJump bastion
                ForkAfterAuthentication yes
            Host stranger
                UserKnownHostsFile {self.folder}/learnt
            Host locked
                IdentityFile {self.folder}/locked
            Host denied
                IdentityFile {self.folder}/denied
            Host bastion inner stranger
                IdentityFile {self.folder}/key
            Host bastion inner stranger locked denied
                User {self.user}
                Port {self.port}
            Host *
                HostName 127.0.0.1
                UserKnownHostsFile {self.folder}/known
                GlobalKnownHostsFile /dev/null
                IdentityAgent none
                IdentityFile {self.folder}/none
                KexAlgorithms curve25519-sha256
                ControlPersist yes
                LogLevel ERROR
            """,
        )
        (self.folder / "bin").mkdir()
        self._write("bin/ssh", f'#!/bin/sh\nexec {self._ssh} -F {self.folder}/config "$@"\n')
        (self.folder / "bin/ssh").chmod(0o755)

    def start(self, *options):
        root = self.folder / "sshd"
        settings = [
            f"ListenAddress=127.0.0.1:{self.port}",
            f"HostKey={self.folder}/host",
            f"AuthorizedKeysFile={self.folder}/authorized",
            *("PidFile=none", "StrictModes=no", "AuthenticationMethods=publickey"),
            *options,
        ]
        # OpenSSH 9.8 split sshd up, and began to ban those who fail to log in.
        for part in "session", "auth":
            if (program := root / f"usr/lib/openssh/sshd-{part}").exists():
                settings += [f"Sshd{part}Path={program}", "PerSourcePenalties=no"]
        libraries = ":".join(map(str, self.folder.glob("sshd/**/*-linux-*/")))
        variables = [
            f"LD_LIBRARY_PATH={libraries}",
            "LD_PRELOAD=libnss_wrapper.so",
            f"NSS_WRAPPER_PASSWD={self.folder}/passwd",
            f"NSS_WRAPPER_GROUP={self.folder}/group",
        ]
        command = ["env", *variables, root / "usr/sbin/sshd", "-De"]
        if os.getuid() == 0:
            ids = f"--reuid={self._uid}", f"--regid={self._gid}"
            command = ["setpriv", *ids, "--clear-groups", *command]
        self._workspace.run([*command, "-f", os.devnull, *(f"-o{each}" for each in settings)])
        eventually(self._listens)

    def _listens(self):
        assert self._workspace.process.poll() is None, self._workspace.output()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        """With every connection that it carries."""
        carriers = self.carriers
        self._workspace.kill()
        for pid in carriers:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    @property
    def carriers(self):
        """The ids of this sshd's processes that serve a login."""
        first = children_of(self._workspace.process.pid) if self._workspace.process else []
        return first + [child for each in first for child in children_of(each)]

    @property
    def logins(self):
        return self._workspace.output().count("Accepted publickey")


def children_of(pid):
    try:
        return [child.pid for child in psutil.Process(pid).children()]
    except psutil.NoSuchProcess:
        return []
