"""`Session`: opens a session, reconnects it, restores its watches and notifies its listener."""

import contextlib
import itertools
import ssl
import struct
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import Any

from kazoo.protocol.connection import AUTH_XID

from zkui.connections import dial, keeper, replies, requests
from zkui.connections.errors import (
    ConnectError,
    ConnectionLost,
    OutcomeUnknown,
    Stage,
    TooLarge,
    Unimplemented,
)
from zkui.connections.keeper import FeatureFlag, KeeperFeatures
from zkui.connections.profile import Credentials, Profile
from zkui.connections.request_limit import RequestLimit
from zkui.connections.requests import Opcode, Request
from zkui.connections.sasl.choice import mechanism_for
from zkui.connections.tls import tls_context
from zkui.connections.watches import EventKind, Watches, WatchEvent
from zkui.connections.wire import Exchange, Wire
from zkui.znodes import paths
from zkui.znodes.printable import printable

HEADER = struct.Struct("!iii")
"""A request's length, xid and opcode."""

_GOODBYE_SECONDS = 1
_REFUSAL_POLL_SECONDS = 0.1
_STEPS_OF_CONNECTING = 4
_CHANGES = {change.value: change for change in EventKind}


class State(StrEnum):
    CONNECTING = "connecting"
    CONNECTED = "connected"
    RECONNECTING = "reconnecting"
    CLOSED = "closed"


Listener = Callable[[WatchEvent | State], None]
"""Runs on the connection thread, so it must neither block nor call the client."""


class Session:
    """A session with one ensemble, which is replaced by a new one if it expires."""

    def __init__(
        self,
        profile: Profile,
        credentials: Credentials,
        listener: Listener,
        context: ssl.SSLContext | None = None,
    ) -> None:
        self.profile = profile
        self.state = State.CONNECTING
        self.watches = Watches()
        self.failure: ConnectError | None = None
        """Why no host could be reached the last time that all were tried."""
        self.prefix = profile.chroot.rstrip("/")
        self.limit = RequestLimit(profile.max_request, self._accepts_size)
        self._credentials, self._listener = credentials, listener
        self._xids = itertools.count()
        self._first_outcome = threading.Event()
        self._send_lock = threading.RLock()
        self._context = context or (tls_context(profile.tls, credentials) if profile.tls else None)
        self.sasl = mechanism_for(profile, credentials)
        self.wire = Wire(profile, self._context, self.sasl, self)
        self.known_keeper_features: KeeperFeatures | None = None
        """None for ZooKeeper, and until Keeper has first answered."""
        self._is_recognised = False

    @property
    def login_refused(self) -> bool:
        return self.failure is not None and self.failure.stage is Stage.AUTH

    def keeper_features(self) -> KeeperFeatures | None:
        """What the server has switched on if it is ClickHouse Keeper, or None for ZooKeeper."""
        if not self._is_recognised:
            # `link_up` has asked already, and replies come in order.
            self._await_earlier_replies()
        return self.known_keeper_features

    def open(self, patience: float = 0) -> None:
        """Try each host once, or keep trying for `patience` seconds."""
        dial.open_tunnel(self.profile)
        self.wire.open()
        try:
            # Every step has its own timeout except the name lookup, which cannot be given one.
            longest = _STEPS_OF_CONNECTING * self.profile.connect_timeout * len(self.profile.hosts)
            self._first_outcome.wait(longest)
            if self.state is State.CONNECTING and not self._wait_until_up(patience):
                step = "the KDC or the name lookup" if self.profile.kerberos else "the name lookup"
                raise self.failure or ConnectError(
                    Stage.LOOKUP, f"Cannot connect to {self.profile.name}: {step} hangs."
                )
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self.state is State.CLOSED:
            return
        self.state = State.CLOSED
        self.wire.stop_reconnecting()
        goodbye = self.frame([requests.close()])
        if self.wire.submit(goodbye):
            self.wire.wait(goodbye, _GOODBYE_SECONDS)
        self.wire.drop()
        self._listener(self.state)

    def reconnect(self) -> None:
        """Leave a connection that the server is about to close, before a write is lost on it."""
        self.wire.drop_if_up()
        # Or a command that ends now could not close its session, whose ephemerals would linger.
        self.wire.up.wait(self.profile.connect_timeout)

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Keep other threads' requests out of flight, for one that may cost the connection."""
        with self._send_lock:
            # A server that enforces a login ends the session over any request before it.
            if not self.wire.is_idle:
                self._await_earlier_replies()
            yield

    def probe(self, request: Request[Any]) -> bool:
        """Whether the server takes a request. It hangs up over one that it does not take.

        A spare session asks, since on ClickHouse Keeper a lost connection ends the session too.
        """
        hosts = (self.wire.endpoint,) if self.wire.endpoint else self.profile.hosts
        profile = self.profile._replace(hosts=hosts, chroot=paths.ROOT)
        spare = Session(profile, self._credentials, lambda _: None, self._context)
        spare.wire.logins.update(self.wire.logins)
        try:
            spare.open()
        except ConnectError as error:
            # The server may be at its limit of connections. ZooKeeper's sessions survive a hang-up.
            if self.keeper_features() is not None:
                raise ConnectionLost(str(error)) from None
            with self.alone():
                return self._takes(request)
        with contextlib.closing(spare):
            return spare._takes(request)

    def next_xid(self) -> int:
        return next(self._xids) % (2**31 - 1) + 1

    def frame(self, batch: Sequence[Request[Any]]) -> Exchange:
        xid = AUTH_XID if batch[0].op is Opcode.AUTH else self.next_xid()
        frames = []
        for request in batch:
            body = request.body(self.prefix)
            size = len(body) + HEADER.size - 4
            if size > self.profile.max_request:
                # The server would just drop the connection.
                raise self._too_large(request.path, size)
            frames.append(HEADER.pack(size, xid, request.op) + body)
        exchange = Exchange(xid, frames)
        if any(r.watch or r.op in (Opcode.ADD_WATCH, Opcode.REMOVE_WATCHES) for r in batch):
            exchange.on_reply = lambda index, code: self.watches.answered(batch[index], code)
        return exchange

    def send(self, exchange: Exchange) -> None:
        """Send now, or once reconnected. After an error here it is never sent."""
        if exchange.large and len(large := exchange.large + self.wire.large_in_flight) > 1:
            # largeRequestMaxBytes limits the sum of the large requests that a server works on.
            total = min(sum(large), self.profile.max_request)
            if self.limit.up_to(total) < total:
                self._send_singly(exchange)
                return
        if self._submit(exchange):
            return
        if self.state is State.CLOSED:
            raise ConnectionLost(f"The connection to {self.profile.name} is closed.")
        if self.login_refused:
            # The cause may have been fixed since, as by `kinit`.
            self._first_outcome.clear()
            self.wire.retry_now()
            self._first_outcome.wait(self.profile.timeout)
        if not (self._wait_until_up(self.profile.timeout) and self._submit(exchange)):
            raise ConnectionLost(str(self.failure or f"Not connected to {self.profile.name}."))

    def receive(self, exchange: Exchange, subject: str | None, *, writes: bool) -> list[bytes]:
        """The replies. Reads that a lost connection took with it are asked once more."""
        limit = self.limit
        if self.wire.wait(exchange, self.profile.timeout):
            return exchange.replies
        if not writes and not exchange.timed_out:
            again = Exchange(exchange.xid, exchange.frames)
            again.on_reply = exchange.on_reply
            self.send(exchange := again)
            if self.wire.wait(exchange, self.profile.timeout):
                return exchange.replies
        problem, path = self._problem(exchange), printable(subject or "/")
        # Of several writes, some may have been made before the one that was too large.
        if not exchange.timed_out and (not writes or len(exchange.frames) == 1):
            size = max(map(len, exchange.frames)) - 4
            if not limit.has_accepted(size) and self._proves_too_large(size):
                raise self._too_large(subject, size)
        if writes:
            raise OutcomeUnknown(
                f"{problem} during a write to {path}. It may or may not have happened: "
                "look before you repeat it."
            )
        raise ConnectionLost(f"{problem} while reading {path}.")

    def link_up(self) -> None:
        # This may be another member, or the same one with new settings.
        self.limit = RequestLimit(self.profile.max_request, self._accepts_size)
        if self.wire.may_be_keeper:
            self._ask_for_keeper_features()
        else:
            self.known_keeper_features, self._is_recognised = None, True
        # A connection's watches die with it, even when the session survives.
        with contextlib.suppress(TooLarge):
            self._restore_watches()
        self.failure = None
        self._enter(State.CONNECTED)
        self._first_outcome.set()

    def link_down(self) -> None:
        self._enter(State.RECONNECTING)

    def hosts_failed(self, errors: list[ConnectError]) -> None:
        if len(errors) == 1 and self.profile.name == str(self.profile.hosts[0]):
            message = f"Cannot connect to {errors[0]}"
        else:
            reasons = sorted(f"  {error}" for error in errors)
            message = "\n".join([f"Cannot connect to {self.profile.name}:", *reasons])
        furthest = max((error.stage for error in errors), key=list(Stage).index)
        self.failure = ConnectError(furthest, message)
        self._first_outcome.set()

    def watch_fired(self, kind: int, path: str, zxid: int) -> None:
        if kind in _CHANGES and paths.is_within(path, self.profile.chroot):
            relative = paths.relative(path, self.profile.chroot)
            self._fire(WatchEvent(_CHANGES[kind], relative, zxid=zxid))

    def _fire(self, event: WatchEvent) -> None:
        self.watches.fired(event.change, event.path)
        self._listener(event)

    def _await_earlier_replies(self) -> None:
        self.send(barrier := self.frame([requests.stat(paths.ROOT)]))
        self.receive(barrier, paths.ROOT, writes=False)

    def _ask_for_keeper_features(self) -> None:
        """Send the reads without waiting, so that they cost no round trip of their own."""
        exchange = self.frame(keeper.questions(self.profile.chroot))

        def note(*_: int) -> None:
            if exchange.answered:
                with contextlib.suppress(replies.BadReply):
                    self.known_keeper_features = keeper.features_from(exchange.replies)
                self._is_recognised = True

        exchange.on_reply = note
        self.wire.submit(exchange)

    def _restore_watches(self) -> None:
        zxid, features = self.wire.seen_zxid, self.known_keeper_features
        if features is None or features.has(FeatureFlag.PERSISTENT_WATCHES):
            if restoring := list(self.watches.restoring(zxid, self.profile.chroot)):
                self.wire.submit(self.frame(restoring))
        elif reads := self.watches.rereading():
            # Without that flag, Keeper would hang up over setWatches at every attempt.
            exchange = self.frame(reads)

            def report_missed(index: int, _: int) -> None:
                read = reads[index]
                if change := self.watches.missed(read, exchange.replies[index], zxid):
                    self._fire(WatchEvent(change, read.path or ""))

            exchange.on_reply = report_missed
            self.wire.submit(exchange)

    def _send_singly(self, exchange: Exchange) -> None:
        """Send the requests one at a time, with nothing else in flight."""
        with self.alone():
            for frame in exchange.frames:
                single = Exchange(exchange.xid, [frame])
                if on_reply := exchange.on_reply:
                    single.on_reply = lambda _, code: on_reply(len(exchange.replies), code)
                if not (self._submit(single) and self.wire.wait(single, self.profile.timeout)):
                    exchange.timed_out = single.timed_out
                    break
                exchange.replies += single.replies
        exchange.settled.release()

    def _proves_too_large(self, size: int) -> bool:
        with contextlib.suppress(ConnectionLost):
            return self.wire.up.wait(self.profile.connect_timeout) and not self.limit.accepts(size)
        return False

    def _too_large(self, path: str | None, size: int) -> TooLarge:
        return TooLarge(
            f"The request for {printable(path or '/')} is {size:,} bytes, and "
            + self.limit.refusal(size)
        )

    def _accepts_size(self, size: int) -> bool:
        if self.wire.large_in_flight:
            # They would count with the probe towards largeRequestMaxBytes, so let them finish.
            with self._send_lock:
                self._await_earlier_replies()
        return self.probe(requests.of_size(size))

    def _takes(self, request: Request[Any]) -> bool:
        # One lost connection may be chance.
        for _ in range(2):
            self.send(exchange := self.frame([request]))
            if self.wire.wait(exchange, self.profile.timeout):
                if replies.error_code(exchange.replies[0]) != Unimplemented.code:
                    return True
                self.reconnect()
                return False
            if exchange.timed_out:
                raise ConnectionLost(self._problem(exchange) + ".")
        # The request is to blame only if an ordinary one gets an answer.
        self._await_earlier_replies()
        return False

    def _problem(self, exchange: Exchange) -> str:
        if exchange.timed_out:
            return f"{self.profile.name} did not answer in {self.profile.timeout:g} s"
        return f"The connection to {self.profile.name} was lost"

    def _wait_until_up(self, seconds: float) -> bool:
        """Wait for a connection. A refused login ends the wait, since time will not fix it."""
        deadline = time.monotonic() + seconds
        while not self.login_refused and (left := deadline - time.monotonic()) > 0:
            if self.wire.up.wait(min(left, _REFUSAL_POLL_SECONDS)):
                return True
        return self.wire.up.is_set()

    def _submit(self, exchange: Exchange) -> bool:
        with self._send_lock:
            return self.wire.submit(exchange)

    def _enter(self, state: State) -> None:
        if self.state is not State.CLOSED:
            self.state = state
            self._listener(state)
