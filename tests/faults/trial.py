"""One schedule under way: its random numbers, its node, its files, and zkui as a process."""

import contextlib
import os
import random
import subprocess
from typing import NamedTuple

import yaml

from tests.faults.injection import TIMEOUT, Injector, Kind
from tests.support.commands import ZKUI
from zkui.connections.profile import Credentials, Login, PasswordSource, Profile, Secret

USER, PASSWORD = "ops", "pw"
TARGET = "rig"
DEADLINE = 60
"""Seconds for a run. Its own timeouts add up to under 10; the rest is for a loaded machine."""


class Violation(AssertionError):
    pass


def require(condition, promise):
    if not condition:
        raise Violation(promise)


class Run(NamedTuple):
    status: int
    errors: str
    fired: list


class Trial:
    def __init__(self, rig, seed, folder, timeout):
        self.rig, self.other, self.folder = rig, rig.other, folder
        self.timeout = timeout
        """zkui's, while faults fire."""
        self.rng = random.Random(seed)
        self.root = f"/seed-{seed:06}"
        """An empty node that is this schedule's alone."""
        self.max_request = Profile._field_defaults["max_request"]
        self.log = []
        """What happened, to be shown if a promise is broken."""
        self.environment = {
            "ZKUI_CONFIG": str(folder / "profiles.yaml"),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
            **{f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "DATA", "STATE", "CACHE")},
        }
        """Keeps zkui's files in the folder. It is in force in this process too."""
        self._injectors = []

    @property
    def fired(self):
        return [fault for injector in self._injectors for fault in injector.fired]

    @property
    def profile(self):
        """Through the relays and with short timeouts, for a zkui inside this process."""
        login = Login(USER, PasswordSource(literal=Secret(PASSWORD)))
        hosts = tuple(relay.endpoint for relay in self.rig.relays)
        return Profile(TARGET, hosts, digest=login, **self._limits(self.timeout))

    @property
    def credentials(self):
        return Credentials(Secret(PASSWORD))

    def injecting(self, faults, rival=None):
        """A context in which these fire. `rival` is called, with the injector, for Kind.RIVAL."""
        self.log += (f"planned: {fault}" for fault in faults)
        self._injectors.append(Injector(self.rig, faults, rival))
        return self._injectors[-1]

    @contextlib.contextmanager
    def tapping(self, tap):
        """In this context, `tap` gets each of zkui's requests before any fault fires."""
        self.rig.taps.append(tap)
        try:
            yield
        finally:
            self.rig.taps.remove(tap)

    def zkui(self, *arguments, input="", faults=(), rival=None):
        """Run it to its end, after which nothing that it sent can still arrive."""
        # Only its timeouts get zkui out of an outage.
        timeout = TIMEOUT if any(fault.kind is Kind.OUTAGE for fault in faults) else self.timeout
        self._write_profile(timeout if faults else DEADLINE)
        self.log.append(f"$ zkui {' '.join(map(str, arguments))}")
        (script := self.folder / "stdin").write_text(input)
        with self.injecting(faults, rival) as injector, script.open() as stdin:
            injector.process = process = subprocess.Popen(
                [*ZKUI, *map(str, arguments)],
                env=os.environ | self.environment,
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                start_new_session=True,
            )
            try:
                errors = process.communicate(timeout=DEADLINE)[1]
            except subprocess.TimeoutExpired:
                raise Violation(f"zkui still ran after {DEADLINE} s") from None
            finally:
                process.kill()
                process.wait()
            # Before the network is mended, or an outage would end by delivering what it held.
            for relay in self.rig.relays:
                relay.cut()
        self.rig.end_sessions()
        self.log += (f"fired: {fault}" for fault in injector.fired)
        self.log += (f"  {line[:300]}" for line in errors.splitlines()[-7:])
        self.log.append(f"exit {process.returncode}")
        require("Traceback" not in errors and not list(self.folder.rglob("crash*")), "zkui crashed")
        require(process.returncode != 1 or errors.strip(), "zkui failed and did not say why")
        return Run(process.returncode, errors, injector.fired)

    def _limits(self, timeout):
        return {"timeout": timeout, "connect_timeout": timeout, "max_request": self.max_request}

    def _write_profile(self, timeout):
        profile = {
            "hosts": [relay.address for relay in self.rig.relays],
            "digest": {"user": USER, "password": PASSWORD},
            # So long that a missed heartbeat cannot stand in for a deadline of zkui's own.
            "session_timeout": 2 * DEADLINE,
            **self._limits(timeout),
        }
        (self.folder / "profiles.yaml").write_text(yaml.safe_dump({"profiles": {TARGET: profile}}))
