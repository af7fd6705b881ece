"""Three real servers, each behind a relay, and two independent clients that bypass the relays."""

import contextlib
import logging
import socket
import struct
import threading

from kazoo.client import KazooClient
from kazoo.exceptions import KazooException

from tests.support.relay import Relay, packets
from tests.support.servers import Ensemble
from tests.support.waiting import eventually
from tests.support.witness import witness
from zkui.connections.requests import Opcode
from zkui.demo.ensemble import SUPER_USER

# A restarted member has little log to replay, and none holds 500 large proposals in memory.
_SETTINGS = {"snapCount": 5_000, "commitLogCount": 50}
_PATIENCE = 90


class Rig:
    """Serves inside a `with` block, for any number of schedules, one at a time."""

    def __init__(self):
        self.taps = []
        """Each in turn gets every request on every relay, as a relay's own tap does."""
        self._unclosed = set()
        self._down = []
        self._lock = threading.Lock()

    def __enter__(self):
        logging.getLogger("kazoo").setLevel(logging.CRITICAL)
        with contextlib.ExitStack() as stack:
            self.ensemble = stack.enter_context(Ensemble(3, 0, _SETTINGS, dynamic=False))
            servers = self.ensemble.members.values()
            self.relays = [stack.enter_context(Relay(s.endpoint, tap=self._see)) for s in servers]
            self.other = self._client(
                auth_data=[("digest", f"{SUPER_USER}:{self.ensemble.super_password}")]
            )
            """It passes every ACL. A killed leader disconnects it too, until `await_quorum`."""
            self.anonymous = self._client()
            for kazoo in self.other, self.anonymous:
                stack.callback(kazoo.close)
                stack.callback(kazoo.stop)
                kazoo.start(_PATIENCE)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def _client(self, **options):
        return KazooClient(
            ",".join(server.address for server in self.ensemble.members.values()),
            timeout=_PATIENCE,
            connection_retry={"max_tries": -1, "max_delay": 0.2},
            **options,
        )

    def kill_leader(self):
        """Whether it did: a second dead member would end the quorum."""
        with self._lock:
            if self._down or not (leader := self.ensemble.leader()):
                return False
            self._down.append(leader)
            self.ensemble.members[leader].stop()
            return True

    def expire(self, session):
        """End a link's session from outside, which to its owner is the same as an expiry."""
        number, password = session
        hello = struct.pack("!iiqiqi16s?", 45, 0, 0, 10_000, number, 16, password, False)

        def ended(server):
            with contextlib.suppress(OSError), socket.create_connection(server.endpoint, 30) as to:
                to.sendall(hello)
                replies = packets(to)
                if not (welcome := next(replies, None)):
                    return False
                if not struct.unpack_from("!8xi", welcome)[0]:
                    return True
                to.sendall(struct.pack("!iii", 8, 1, Opcode.CLOSE))
                return next(replies, None) is not None

        eventually(lambda: any(map(ended, self.ensemble.members.values())), _PATIENCE)

    def await_quorum(self):
        """Return once `other` is connected, and sees all that has been committed."""

        def synced():
            with contextlib.suppress(KazooException):
                return self.other.sync("/")

        if self._down:
            eventually(self.ensemble.leader, _PATIENCE)
        eventually(synced, _PATIENCE)

    def mend_network(self):
        for relay in self.relays:
            relay.latency = 0
            relay.resume()

    def end_sessions(self):
        """Of the clients behind the relays, so that no write of theirs can still arrive."""
        for relay in self.relays:
            relay.cut()
        while self._unclosed:
            self.expire(self._unclosed.pop())
        self.await_quorum()

    def restart(self):
        """Kill every server, and start them from their logs. No client is connected meanwhile."""
        for kazoo in self.other, self.anonymous:
            kazoo.stop()
        for server in self.ensemble.members.values():
            server.stop()
        self._down.clear()
        self.ensemble.start(*self.ensemble.members)
        for kazoo in self.other, self.anonymous:
            kazoo.start(_PATIENCE)
        self.await_quorum()

    def member_client(self, server):
        """A context with a client that passes every ACL, and reads from this member alone."""
        login = "digest", f"{SUPER_USER}:{self.ensemble.super_password}"
        return witness(server, auth_data=[login])

    def _see(self, request):
        session = request.link.session
        self._unclosed.add(session)
        if request.op == Opcode.CLOSE:
            return lambda: self._unclosed.discard(session)
        hooks = [hook for tap in list(self.taps) if (hook := tap(request))]
        return lambda: [hook() for hook in hooks]
