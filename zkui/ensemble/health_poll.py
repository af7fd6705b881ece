"""One round of health questions to all the members, under a single deadline.

A member that is learnt of from an answer is asked at once, so a hung member delays no other.
"""

import contextlib
import threading
import time
from functools import partial
from typing import NamedTuple

from zkui import background
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectError, Stage
from zkui.connections.profile import Credentials, Endpoint
from zkui.connections.session import State
from zkui.ensemble import membership
from zkui.ensemble.admin_queries import AdminQueries, ClosedWithoutAnswer, Reply
from zkui.ensemble.member_addresses import MemberAddress, ResolvedHosts, addresses_of
from zkui.ensemble.server_stats import (
    IN_QUORUM,
    SERVING,
    SILENT,
    ServerRole,
    ServerStats,
    read_conf,
    read_srvr,
)
from zkui.errors import ZkuiError
from zkui.znodes import paths

_NOT_THE_SERVERS_FAULT = (Stage.TUNNEL, Stage.LOOKUP, Stage.TLS)


class SrvrResult(NamedTuple):
    stats: ServerStats
    problem: str | None = None


class HealthPoll:
    """Asks each member `srvr`, then `conf` and `mntr`. The results are read after `run`."""

    def __init__(self, queries: AdminQueries, credentials: Credentials, deadline: float) -> None:
        self.hosts = ResolvedHosts(queries.profile)
        self.srvr: dict[Endpoint, SrvrResult] = {}
        self.other_replies: dict[tuple[Endpoint, str], Reply | ZkuiError] = {}
        self.configuration = ""
        self.granted_session = False
        """Only a quorum can grant one, so this is proof where members are out of reach."""
        self.login_failure: str | None = None
        self._queries, self._credentials, self._deadline = queries, credentials, deadline
        self._threads, self._lock = background.ThreadGroup("health"), threading.RLock()
        self._client: Client | None = None
        self._wants_session = self._is_over = False

    @property
    def addresses(self) -> list[MemberAddress]:
        return addresses_of(membership.members_listed(self.configuration), self._queries.profile)

    def run(self, client: Client | None, last_configuration: str, *, try_session: bool) -> None:
        until = time.monotonic() + self._deadline
        self._wants_session = try_session
        if client and client.state is State.CONNECTED:
            self._client = client
        with self._lock:
            for endpoint in self._queries.profile.hosts:
                self._start_asking(endpoint)
            self._use_configuration(last_configuration)
        if self._client:
            self._threads.start(partial(self._read_configuration, self._client))
        self._threads.wait(until)
        with self._lock:
            self._is_over = True

    def _start_asking(self, endpoint: Endpoint) -> None:
        if endpoint not in self.srvr:
            hint = "" if self._queries.profile.tls else ", or expects TLS"
            late = f"{endpoint}: no answer in {self._deadline:g} s. It is dead or hung{hint}."
            self.srvr[endpoint] = SrvrResult(ServerStats(ServerRole.DOWN), late)
            self._threads.start(partial(self.hosts.look_up, endpoint.host))
            self._threads.start(partial(self._ask_srvr, endpoint))

    def _ask_srvr(self, endpoint: Endpoint) -> None:
        # Longer than the round, so that every silence gets the message from `_start_asking`.
        reply = self._queries.reply_or_error(endpoint, "srvr", self._deadline + 0.5)
        stats, _ = result = self._interpret(endpoint, reply)
        with self._lock:
            if self._is_over:
                return
            self.srvr[endpoint] = result
            if stats.role not in (*SILENT, ServerRole.LOOKING):
                for word in ("conf", "mntr", "isro") if stats.is_keeper else ("conf", "mntr"):
                    self._threads.start(partial(self._ask_other_word, endpoint, word))
            # Only a session can read Keeper's members, and even a standalone one has some.
            if self._wants_session and stats.role in (SERVING if stats.is_keeper else IN_QUORUM):
                self._wants_session = False
                self._threads.start(partial(self._try_session, endpoint, stats.version))
        if isinstance(reply, ClosedWithoutAnswer) and self._try_session(endpoint):
            with self._lock:
                if not self._is_over:
                    self.srvr[endpoint] = SrvrResult(ServerStats(ServerRole.SERVING))

    def _interpret(self, endpoint: Endpoint, reply: Reply | ZkuiError) -> SrvrResult:
        if isinstance(reply, ZkuiError) and not isinstance(reply, ClosedWithoutAnswer):
            unasked = isinstance(reply, ConnectError) and reply.stage in _NOT_THE_SERVERS_FAULT
            role = ServerRole.UNKNOWN if unasked else ServerRole.DOWN
            return SrvrResult(ServerStats(role), str(reply))
        if not isinstance(reply, ZkuiError) and (stats := read_srvr(reply)):
            return SrvrResult(stats)
        need = "a client certificate" if self._queries.profile.tls else "TLS"
        return SrvrResult(
            ServerStats(ServerRole.UNKNOWN),
            f"{endpoint} gave no status. It may need {need}, be at its limit of connections, "
            "or not be ZooKeeper.",
        )

    def _ask_other_word(self, endpoint: Endpoint, word: str) -> None:
        reply = self._queries.reply_or_error(endpoint, word, self._deadline)
        with self._lock:
            if not self._is_over:
                self.other_replies[endpoint, word] = reply
        if word == "conf" and isinstance(reply, str):
            self._use_configuration(read_conf(reply).membership)

    def _try_session(self, endpoint: Endpoint, version: str | None = None) -> bool:
        """Whether this member grants a session and a sync. Also reads the configuration there."""
        # Anyone may read the configuration, so only a server that enforces SASL needs a login.
        profile = self._queries.profile._replace(
            hosts=(endpoint,), digest=None, chroot=paths.ROOT, accept_read_only_server=False
        )
        try:
            with contextlib.ExitStack() as stack:
                client = self._client
                if not client or client.endpoint != endpoint:
                    client = stack.enter_context(Client(profile, self._credentials))
                    if not (version or "").startswith("3.4."):
                        self._read_configuration(client)
                # With localSessionsEnabled, a member grants a session without asking the leader.
                client.call(requests.sync(paths.ROOT))
                self.granted_session = True
        except ZkuiError as error:
            if isinstance(error, ConnectError) and error.stage is Stage.AUTH:
                self.login_failure = " ".join(str(error).split())
            return False
        return True

    def _read_configuration(self, client: Client) -> None:
        with contextlib.suppress(ZkuiError):
            self._use_configuration(membership.read(client).text)

    def _use_configuration(self, text: str) -> None:
        """Keep the newest configuration seen, and start asking the members that it names."""
        with self._lock:
            is_older = _version(text) < _version(self.configuration)
            if self._is_over or is_older or not membership.members_listed(text):
                return
            self.configuration = text
            for address in self.addresses:
                if address.endpoint:
                    self._start_asking(address.endpoint)
                elif address.host:
                    self._threads.start(partial(self.hosts.look_up, address.host))


def _version(configuration: str) -> int:
    try:
        return int(configuration.rpartition("version=")[2], 16)
    except ValueError:
        return 0
