"""One round of questions to the members, under a single deadline.

A member that an answer reveals is asked at once, so no hung one holds up the search for others.
"""

import contextlib
import threading
import time
from functools import partial
from typing import NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectError, Stage
from zkui.connections.profile import Credentials, Endpoint
from zkui.connections.session import State
from zkui.ensemble import membership
from zkui.ensemble.admin_queries import AdminQueries, Reply
from zkui.ensemble.member_addresses import MemberAddress, Names, addresses_of
from zkui.ensemble.server_stats import (
    IN_QUORUM,
    SILENT,
    ServerRole,
    ServerStats,
    read_conf,
    read_srvr,
)
from zkui.ensemble.tasks import Tasks
from zkui.errors import ZkuiError
from zkui.znodes import paths

_NOT_ITS_FAULT = (Stage.TUNNEL, Stage.LOOKUP, Stage.TLS)


class Answer(NamedTuple):
    vitals: ServerStats
    problem: str | None = None


class HealthPoll:
    def __init__(self, survey: AdminQueries, credentials: Credentials, deadline: float) -> None:
        self.names = Names(survey.profile)
        self.answers: dict[Endpoint, Answer] = {}
        self.extras: dict[tuple[Endpoint, str], Reply | ZkuiError] = {}
        self.configuration = ""
        self.granted_session = False
        """Only a quorum can grant one, so this is proof where members are out of reach."""
        self.login_failure: str | None = None
        self._survey, self._credentials, self._deadline = survey, credentials, deadline
        self._tasks, self._lock = Tasks(), threading.RLock()
        self._wants_session = self._is_over = False

    @property
    def seats(self) -> list[MemberAddress]:
        return addresses_of(membership.members_listed(self.configuration), self._survey.profile)

    def run(self, client: Client | None, remembered: str, *, try_session: bool) -> None:
        until = time.monotonic() + self._deadline
        self._wants_session = try_session
        with self._lock:
            for endpoint in self._survey.profile.hosts:
                self._visit(endpoint)
        self._learn(remembered)
        if client and client.state is State.CONNECTED:
            self._tasks.start(partial(self._read_configuration, client))
        self._tasks.wait(until)
        with self._lock:
            self._is_over = True

    def _visit(self, endpoint: Endpoint) -> None:
        if endpoint not in self.answers:
            hint = "" if self._survey.profile.tls else ", or expects TLS"
            late = f"{endpoint}: no answer in {self._deadline:g} s. It is dead or hung{hint}."
            self.answers[endpoint] = Answer(ServerStats(ServerRole.DOWN), late)
            self._tasks.start(partial(self.names.look_up, endpoint.host))
            self._tasks.start(partial(self._ask_srvr, endpoint))

    def _ask_srvr(self, endpoint: Endpoint) -> None:
        answer = self._srvr(endpoint)
        with self._lock:
            if self._is_over:
                return
            self.answers[endpoint] = answer
            if answer.vitals.role not in (*SILENT, ServerRole.LOOKING):
                for word in "conf", "mntr":
                    self._tasks.start(partial(self._ask_extra, endpoint, word))
            if self._wants_session and answer.vitals.role in IN_QUORUM:
                self._wants_session = False
                self._tasks.start(partial(self._open_session, endpoint, answer.vitals.version))

    def _srvr(self, endpoint: Endpoint) -> Answer:
        try:
            # A little longer than the round, whose own words then describe every silence.
            reply = self._survey.ask(endpoint, "srvr", self._deadline + 0.5)
        except ZkuiError as error:
            unasked = isinstance(error, ConnectError) and error.stage in _NOT_ITS_FAULT
            return Answer(
                ServerStats(ServerRole.UNKNOWN if unasked else ServerRole.DOWN), str(error)
            )
        if vitals := read_srvr(reply):
            return Answer(vitals)
        need = "a client certificate" if self._survey.profile.tls else "TLS"
        return Answer(
            ServerStats(ServerRole.UNKNOWN),
            f"{endpoint} gave no status. It may need {need}, be at its limit of connections, "
            "or not be ZooKeeper.",
        )

    def _ask_extra(self, endpoint: Endpoint, word: str) -> None:
        reply: Reply | ZkuiError
        try:
            reply = self._survey.ask(endpoint, word, self._deadline)
        except ZkuiError as error:
            reply = error
        with self._lock:
            if not self._is_over:
                self.extras[endpoint, word] = reply
        if word == "conf" and isinstance(reply, str):
            self._learn(read_conf(reply).membership)

    def _open_session(self, endpoint: Endpoint, version: str | None) -> None:
        # Anyone may read the configuration, so only a server that enforces SASL needs a login.
        profile = self._survey.profile._replace(
            hosts=(endpoint,), digest=None, chroot=paths.ROOT, accept_read_only_server=False
        )
        try:
            with Client(profile, self._credentials) as client:
                if not (version or "").startswith("3.4."):
                    self._read_configuration(client)
                # With localSessionsEnabled, a member grants a session without asking the leader.
                client.call(requests.sync(paths.ROOT))
                self.granted_session = True
        except ZkuiError as error:
            if isinstance(error, ConnectError) and error.stage is Stage.AUTH:
                self.login_failure = " ".join(str(error).split())

    def _read_configuration(self, client: Client) -> None:
        with contextlib.suppress(ZkuiError):
            self._learn(membership.read(client).text)

    def _learn(self, text: str) -> None:
        with self._lock:
            is_older = _version(text) < _version(self.configuration)
            if self._is_over or is_older or not membership.members_listed(text):
                return
            self.configuration = text
            for seat in self.seats:
                if seat.endpoint:
                    self._visit(seat.endpoint)
                elif seat.host:
                    self._tasks.start(partial(self.names.look_up, seat.host))


def _version(configuration: str) -> int:
    try:
        return int(configuration.rpartition("version=")[2], 16)
    except ValueError:
        return 0
