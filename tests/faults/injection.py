"""The kinds of fault, and the firing of each at its point in the protocol."""

import functools
import signal
import threading
from enum import StrEnum
from typing import NamedTuple

from zkui.connections.requests import WRITES

TIMEOUT = 1.5
"""The profile's `timeout` while faults fire, unless the schedule is given another."""


class Kind(StrEnum):
    CUT = "cut"
    LOST_WRITE = "write lost"
    LOST_REPLY = "reply lost"
    DELAY = "delay"
    STALL = "stall"
    """Of one connection, for less than the timeout or for more."""
    OUTAGE = "outage"
    """Every connection, old and new, hangs until the faults are over."""
    LEADER = "leader killed"
    EXPIRY = "session expired"
    SIGKILL = "SIGKILL"
    SIGINT = "SIGINT"
    RIVAL = "rival writer"


NETWORK = (Kind.CUT, Kind.LOST_WRITE, Kind.LOST_REPLY, Kind.DELAY, Kind.STALL)
SERVER = (Kind.LEADER, Kind.EXPIRY)
PROCESS = (Kind.SIGKILL, Kind.SIGINT)


class Fault(NamedTuple):
    kind: Kind
    nth: int
    """Counted from 1, among the requests that match."""
    writes_only: bool = True
    mark: bytes = b""
    """What a request must hold to match."""
    at_reply: bool = False
    """Whether it fires once the server has answered, or before the server has the request."""
    size: float = 0.5
    """From 0 to 1: how long a stall or a delay is."""

    def __str__(self):
        what = f"{'write' if self.writes_only else 'request'} {self.nth}"
        mark = f" with {self.mark[-40:]!r}" if self.mark else ""
        return f"{self.kind} {'after' if self.at_reply else 'before'} {what}{mark}"


def draw_fault(rng, kinds, *, requests, writes, marks=()):
    """At one of the first `requests` requests or `writes` writes, or at a write with a mark."""
    kind = rng.choice(kinds)
    at_reply = kind is Kind.LOST_REPLY or (kind is not Kind.LOST_WRITE and rng.random() < 0.5)
    fault = Fault(kind, 1, at_reply=at_reply, size=rng.random())
    must_write = kind in (Kind.LOST_WRITE, Kind.LOST_REPLY)
    if not must_write and (kind is Kind.CUT or not writes or rng.random() < 0.2):
        return fault._replace(nth=rng.randint(1, requests), writes_only=False)
    if marks and rng.random() < 0.6:
        return fault._replace(mark=rng.choice(marks))
    return fault._replace(nth=rng.randint(1, max(writes, 1)))


class Injector:
    """Fires the faults inside a `with` block, and mends the network at its end."""

    def __init__(self, rig, faults, rival=None):
        self.process = None
        """Whom the signals are for."""
        self.fired = []
        self.writes = 0
        """How many write requests have been seen."""
        self._rig, self._rival = rig, rival
        self._waiting = [[fault, fault.nth] for fault in faults]
        self._over = threading.Event()
        self._counting, self._firing = threading.Lock(), threading.Lock()
        self._failure = None

    def __enter__(self):
        self._rig.taps.append(self._see)
        return self

    def __exit__(self, *_):
        self._rig.taps.remove(self._see)
        self._over.set()
        with self._firing:
            self._rig.mend_network()
        self._rig.await_quorum()
        if self._failure:
            raise self._failure

    def _see(self, request):
        is_write, due = request.op in WRITES, []
        with self._counting:
            self.writes += is_write
            for waiting in self._waiting:
                fault = waiting[0]
                if (is_write or not fault.writes_only) and fault.mark in request.packet:
                    waiting[1] -= 1
                    due += [fault] * (waiting[1] == 0)
        self._fire([fault for fault in due if not fault.at_reply], request.link)
        later = [fault for fault in due if fault.at_reply]
        return functools.partial(self._fire, later, request.link) if later else None

    def _fire(self, faults, link):
        for fault in faults:
            with self._firing:
                try:
                    if not self._over.is_set() and self._strike(fault, link) is not False:
                        self.fired.append(fault)
                except Exception as error:  # noqa: BLE001 - a relay's thread would swallow it
                    self._failure = error
            if fault.kind is Kind.STALL:
                self._over.wait(fault.size * 2 * TIMEOUT)

    def _strike(self, fault, link):
        match fault.kind:
            case Kind.CUT | Kind.LOST_WRITE | Kind.LOST_REPLY:
                link.cut()
            case Kind.DELAY:
                for relay in self._rig.relays:
                    relay.latency = 0.005 + fault.size * 0.03
            case Kind.OUTAGE:
                for relay in self._rig.relays:
                    relay.stall()
            case Kind.LEADER:
                return self._rig.kill_leader()
            case Kind.EXPIRY:
                self._rig.expire(link.session)
            case Kind.SIGKILL | Kind.SIGINT:
                self.process.send_signal(signal.Signals[fault.kind])
            case Kind.RIVAL:
                self._rig.await_quorum()
                self._rival(self)
        return True
