"""kazoo's session, with requests written and replies read in batches.

kazoo keeps the handshake, authentication and heartbeats. Its request queue is bypassed: that
resends after a reconnect, serialises on the connection thread, costs a system call or three a
request, and drops persistent watch events. Every private hook that zkui uses is in this file.
"""

import contextlib
import itertools
import logging
import random
import selectors
import socket
import ssl
import struct
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from kazoo.client import KazooClient
from kazoo.exceptions import AuthFailedError, ConnectionDropped
from kazoo.handlers.threading import KazooTimeoutError, SequentialThreadingHandler
from kazoo.protocol.connection import AUTH_XID, PING_XID, WATCH_XID, ConnectionHandler
from kazoo.protocol.serialization import SASL, Watch, int_struct, reply_header_struct

from zkui.connections import dial, keeper
from zkui.connections.errors import ON_KEEPER, AuthFailed, ConnectError, Stage
from zkui.connections.profile import QUICK_CONNECT, Endpoint, Profile
from zkui.connections.request_limit import SMALL
from zkui.connections.sasl.mechanism import LoginFailed, Mechanism, Rejected

_READ_SIZE = 256 * 1024
_TRICKLE_BYTES = 16 * 1024
_TRICKLE_REPLIES = 50
_TRICKLE_PAUSE = 0.0005
_TIMEOUT_GROWTH = 4
_LONGEST_PAUSE = 1.0
_LONGEST_PAUSE_AFTER_REFUSAL = 60.0
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
# kazoo would make a new epoll object for every wait.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Exchange:
    """Framed requests that go out in one write, and their replies."""

    def __init__(self, xid: int, frames: Sequence[bytes]) -> None:
        self.xid = xid
        self.frames = frames
        self.large = [size for size in map(len, frames) if size > SMALL]
        """The lengths of the frames that a server may count as large requests."""
        self.replies: list[bytes] = []
        self.on_reply: Callable[[int, int], None] | None = None
        """Gets each reply's index and error code, in order with watch events."""
        self.sent_at = 0.0
        self.timed_out = False
        self.settled = threading.Lock()
        self.settled.acquire()

    @property
    def answered(self) -> bool:
        return len(self.replies) == len(self.frames)


class Observer(Protocol):
    """Receives a connection's events. It runs on the connection thread, so must not block."""

    def link_up(self) -> None: ...
    def link_down(self) -> None: ...
    def hosts_failed(self, errors: list[ConnectError]) -> None: ...
    def watch_fired(self, kind: int, path: str, zxid: int) -> None: ...


class _Sockets(SequentialThreadingHandler):  # type: ignore[misc]
    def __init__(self, context: ssl.SSLContext | None, profile: Profile) -> None:
        super().__init__()
        self._context, self._via = context, profile.ssh
        self.timeout = profile.connect_timeout
        """How long each step up to the session may take in this round of the hosts."""

    def start(self) -> None:
        """No callbacks go through kazoo, so its two worker threads are not needed."""

    def create_connection(self, address: tuple[str, int], **_: object) -> socket.socket:
        return dial.dial(Endpoint(*address), self._context, self.timeout, self._via)

    def select(
        self, readers: list[Any], writers: list[Any], _: object, timeout: float
    ) -> tuple[list[Any], list[Any], list[Any]]:
        with _Selector() as selector:
            for reader in readers:
                selector.register(reader, selectors.EVENT_READ)
            for writer in writers:
                selector.register(writer, selectors.EVENT_WRITE)
            ready = [key.fileobj for key, _ in selector.select(timeout)]
        return [s for s in readers if s in ready], [s for s in writers if s in ready], []


class Wire(ConnectionHandler):  # type: ignore[misc]
    """One session that outlives its connections, and is replaced if it expires."""

    def __init__(
        self,
        profile: Profile,
        tls: ssl.SSLContext | None,
        sasl: Mechanism | None,
        observer: Observer,
    ) -> None:
        # kazoo logs passwords and node data. This logger is outside the hierarchy, and off.
        silent = logging.Logger("kazoo")
        silent.disabled = True
        session = KazooClient(
            timeout=profile.session_timeout,
            handler=_Sockets(tls, profile),
            logger=silent,
        )
        session.hosts = list(profile.hosts)
        super().__init__(session, session._conn_retry, logger=silent, sasl_options=sasl)
        session._connection = self
        self._profile, self._observer = profile, observer
        self._quick_timeout = min(QUICK_CONNECT, profile.connect_timeout)
        if len(profile.hosts) > 1:
            self.handler.timeout = self._quick_timeout
        self.endpoint: Endpoint | None = None
        self.accepts_read_only = profile.accept_read_only_server
        self.seen_zxid = 0
        self.logins: set[tuple[str, str]] = session.auth_data
        """What kazoo sends as `addauth` on every later connection."""
        self._wake = threading.Event()
        self.up = threading.Event()
        self._inbox = bytearray()
        self._chunk = memoryview(bytearray(_READ_SIZE))
        self._awaited: deque[Exchange] = deque()
        # The server answers addauth ahead of whatever else is in flight.
        self._awaited_auth: deque[Exchange] = deque()
        self._progress_at = 0.0
        self._write_lock = threading.RLock()
        self._socket_lock = threading.Lock()  # An SSL socket must not read and write at once.

    @property
    def session_id(self) -> int:
        return int(self.client._session_id or 0)

    @property
    def may_be_keeper(self) -> bool:
        return keeper.may_be_keeper(self.session_id, self.client._session_passwd)

    @property
    def large_in_flight(self) -> list[int]:
        return [size for exchange in self._awaited.copy() for size in exchange.large]

    @property
    def is_idle(self) -> bool:
        """Whether it is connected, and no reply is due."""
        return self.up.is_set() and not self._awaited and not self._awaited_auth

    @property
    def is_read_only(self) -> bool:
        return self.up.is_set() and self._ro_mode is not None

    def retry_now(self) -> None:
        self._wake.set()

    def open(self) -> None:
        self.client.start_async()

    def stop_reconnecting(self) -> None:
        self.client._stopped.set()
        self._wake.set()

    def drop(self) -> None:
        """End this connection. The session survives it."""
        self.up.clear()
        if (connection := self._socket) is not None:
            # The plain socket's shutdown leaves the TLS layer in place for the other thread.
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def drop_if_up(self) -> None:
        """Like `drop`, but a connection that is still being opened is left alone."""
        with self._write_lock:
            if self.up.is_set():
                self.drop()

    def submit(self, exchange: Exchange) -> bool:
        """Write on the caller's thread. False means that nothing was or ever will be sent."""
        with self._write_lock:
            if not self.up.is_set():
                return False
            exchange.sent_at = time.monotonic()
            try:
                (self._awaited_auth if exchange.xid == AUTH_XID else self._awaited).append(exchange)
                self._write(b"".join(exchange.frames), self._profile.timeout)
            except (ConnectionDropped, KazooTimeoutError):
                self.drop()
            except BaseException:
                # Ctrl+C may have left half a request on the wire.
                self.drop()
                raise
        return True

    def wait(self, exchange: Exchange, timeout: float) -> bool:
        """Whether every reply came. A server silent for `timeout` loses the connection."""
        while True:
            left = max(exchange.sent_at, self._progress_at) + timeout - time.monotonic()
            if exchange.settled.acquire(timeout=max(left, 0)):
                return exchange.answered
            if left <= 0:
                exchange.timed_out = True
                self.drop()
                return False

    def zk_loop(self) -> None:
        self.connection_stopped.clear()
        stopped = self.client._stopped
        hosts = deque(random.sample(self._profile.hosts, len(self._profile.hosts)))
        errors: list[ConnectError] = []
        cut_short: set[ConnectError] = set()
        pause, none_has_quorum = 0.05, False
        while not stopped.is_set():
            # A server with no quorum needs the read-only flag. Such a server is the last resort.
            self.client.read_only = self.accepts_read_only and (none_has_quorum or len(hosts) == 1)
            host, port = hosts[0]
            hosts.rotate()
            began = time.monotonic()
            try:
                self._connect_attempt(host, host, port, self.retry_sleeper)
            except ConnectError as error:
                errors.append(error)
                is_quick_round = self.handler.timeout < self._profile.connect_timeout
                if is_quick_round and time.monotonic() - began >= self.handler.timeout:
                    cut_short.add(error)
            else:
                errors, pause, none_has_quorum = [], 0.05, False
                self._abandon_connection()
                stopped.wait(began + pause - time.monotonic())
            if len(errors) == len(hosts):
                late, cut_short = cut_short.intersection(errors), set()
                hung_up = any(e.stage is Stage.SESSION and e not in late for e in errors)
                refused = any(error.stage is Stage.AUTH for error in errors)
                none_has_quorum = hung_up and self.accepts_read_only and not self.client.read_only
                if none_has_quorum:
                    errors = []
                    continue
                if late and not refused:
                    # No host is quick, so the link itself may be slow.
                    longer = self.handler.timeout * _TIMEOUT_GROWTH
                    errors, self.handler.timeout = [], min(longer, self._profile.connect_timeout)
                    continue
                self._observer.hosts_failed(errors)
                # A server restored from older data refuses clients that have seen a later zxid.
                self.client.last_zxid = 0
                if refused:
                    # Repeating a refused login fills the server's log, and can lock an account.
                    pause = min(max(pause, _LONGEST_PAUSE) * 4, _LONGEST_PAUSE_AFTER_REFUSAL)
                else:
                    pause = min(pause, _LONGEST_PAUSE)
                self._wake.wait(pause)
                self._wake.clear()
                errors, pause = [], pause * 2 if pause < _LONGEST_PAUSE else pause
        self.connection_stopped.set()
        self.close()

    def _connect(self, host: str, _: str, port: int) -> Any:
        endpoint, timeout, began = Endpoint(host, port), self.handler.timeout, time.monotonic()
        try:
            timeouts = super()._connect(host, host, port)
        except KazooTimeoutError:
            raise ConnectError(
                Stage.SESSION,
                f"{endpoint}: connected, but got no session in {timeout:g} s. "
                f"The server hangs, or is not ZooKeeper. {dial.SLOW_LINK}",
            ) from None
        except (ConnectionDropped, struct.error, RuntimeError) as error:
            cause = error.__context__ or error
            raise dial.explain_refusal(endpoint, self._profile, cause) from None
        except (LoginFailed, AuthFailedError) as error:
            problem = str(error) if isinstance(error, LoginFailed) else "the login was refused."
            if self.may_be_keeper:
                problem = f"the login was refused. {ON_KEEPER[AuthFailed]}"
            raise ConnectError(Stage.AUTH, f"{endpoint}: {problem}") from None
        self.endpoint = endpoint
        if time.monotonic() - began < self._quick_timeout:
            # A server that is starting again may take a connection and never answer it.
            self.handler.timeout = self._quick_timeout
        with self._write_lock:
            if not self.client._stopped.is_set():
                self.up.set()
                self._observer.link_up()
        if self.client._stopped.is_set():
            self.drop()
        return timeouts

    def _authenticate_with_sasl(self, host: str, _: float) -> None:
        """Replaces kazoo's, which loops on a server with no SASL and dies on a refusal."""
        try:
            self.sasl_options.log_in(host, self._trade_token)
        except (LoginFailed, KazooTimeoutError):
            raise
        except Exception as error:  # noqa: BLE001 - it would end the connection thread
            raise LoginFailed(f"the SASL login failed ({type(error).__name__}).") from None

    def _trade_token(self, token: bytes) -> bytes | None:
        try:
            self._submit(SASL(token), self._profile.connect_timeout, 1)
            header, reply, offset = self._read_header(self._profile.connect_timeout)
        except ConnectionDropped:
            # Older servers refuse by hanging up.
            raise Rejected from None
        if header.err:
            raise Rejected
        answer: bytes | None = SASL.deserialize(reply, offset)[0]
        return answer

    def _invoke(self, _: float, request: object, xid: int | None = None) -> Any:
        is_login = xid == AUTH_XID
        timeout = self._profile.connect_timeout if is_login else self.handler.timeout
        return super()._invoke(timeout, request, xid)

    def _server_pinger(self) -> Iterator[None]:
        """kazoo would dial the other hosts between heartbeats, and hold up every reply meanwhile.

        A read-only server closes its connections anyway once it has a quorum again.
        """
        return itertools.repeat(None)

    def _abandon_connection(self) -> None:
        self.up.clear()
        with self._write_lock:
            was_up, self.endpoint = self.endpoint is not None, None
            self._inbox.clear()
            for awaited in (self._awaited, self._awaited_auth):
                while awaited:
                    awaited.popleft().settled.release()
        if was_up:
            self._observer.link_down()

    def _write(self, message: bytes, timeout: float) -> None:
        unsent = memoryview(message)
        with self._write_lock:
            connection = self._socket
            try:
                while unsent and connection is not None:
                    try:
                        with self._socket_lock:
                            unsent = unsent[connection.send(unsent) :]
                        self._progress_at = time.monotonic() if unsent else self._progress_at
                    except _WOULD_BLOCK:
                        if not self.handler.select([], [connection], [], timeout)[1]:
                            raise KazooTimeoutError from None
            except (OSError, ValueError) as error:
                raise ConnectionDropped from error

    def _read_socket(self, _: float) -> None:
        # Reading until it would block also empties the TLS layer, which select cannot see into.
        with self._socket_lock, contextlib.suppress(*_WOULD_BLOCK):
            size = self._socket.recv_into(self._chunk)
            if not size:
                raise ConnectionDropped
            while size:
                self._inbox += self._chunk[:size]
                size = len(self._inbox) < 16 * _READ_SIZE and self._socket.recv_into(self._chunk)
        start, available = 0, len(self._inbox)
        with memoryview(self._inbox) as inbox:
            while start + 4 <= available:
                length = int_struct.unpack_from(inbox, start)[0]
                if length < reply_header_struct.size:
                    # Any other error would end the connection thread, and the session with it.
                    raise ConnectionDropped
                end = start + 4 + length
                if end > available:
                    self._progress_at = time.monotonic()
                    break
                self._deliver(bytes(inbox[start + 4 : end]))
                start = end
        del self._inbox[:start]
        due = len(self._awaited[0].frames) - len(self._awaited[0].replies) if self._awaited else 0
        if available < _TRICKLE_BYTES and due > _TRICKLE_REPLIES:
            # The server writes each reply by itself, and waking for one costs more than reading it.
            time.sleep(_TRICKLE_PAUSE)

    def _deliver(self, reply: bytes) -> None:
        xid, zxid, code = reply_header_struct.unpack_from(reply)
        if xid == WATCH_XID:
            try:
                event = Watch.deserialize(reply, reply_header_struct.size)[0]
            except (struct.error, UnicodeDecodeError):
                raise ConnectionDropped from None
            self._observer.watch_fired(event.type, event.path or "", zxid)
            return
        if xid == PING_XID:
            self.ping_outstanding.clear()
            return
        awaited = self._awaited_auth if xid == AUTH_XID else self._awaited
        if not awaited or awaited[0].xid != xid:
            raise ConnectionDropped
        exchange = awaited[0]
        if zxid > 0:
            self.seen_zxid = self.client.last_zxid = zxid
        exchange.replies.append(reply)
        if exchange.on_reply:
            exchange.on_reply(len(exchange.replies) - 1, code)
        self._progress_at = time.monotonic()
        if len(exchange.replies) == len(exchange.frames):
            awaited.popleft().settled.release()
