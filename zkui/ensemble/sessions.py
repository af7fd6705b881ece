"""The clients' sessions, gathered from all the members."""

import threading
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from zkui.connections.client import Client
from zkui.connections.profile import Endpoint
from zkui.ensemble import client_listings as listings
from zkui.ensemble.admin_queries import DEADLINE, AdminQueries, NotAllowed, Reply
from zkui.ensemble.client_listings import Connection, SessionDump
from zkui.ensemble.member_addresses import address_notes, members_of
from zkui.errors import ZkuiError
from zkui.sources.source import Source

T = TypeVar("T")

ADDRESS_SECONDS = 5.0
DUMP_SECONDS = 30.0
COSTLY_DEADLINE = 15.0
_REFUSED_SECONDS = 300.0
# The pause before a word is sent again, as a multiple of the time that it took.
_PAUSE_FACTOR_CONS = 10
_PAUSE_FACTOR_DUMP = 100

Problems = dict[Endpoint, ZkuiError]


class ClientSession(NamedTuple):
    id: int
    member: Endpoint | None
    connection: Connection | None
    """None while it waits to reconnect or expire, or where its member did not list it."""
    timeout_ms: int | None
    ephemerals: list[str] | None
    """Whole paths, whatever the chroot. None where they are not known."""


class SessionList(NamedTuple):
    sessions: list[ClientSession]
    answered: list[Endpoint]
    problems: Problems
    dumped_at: float | ZkuiError
    """When the ephemerals were read, or why they were not."""


def ask_members(
    client: Client,
    word: str,
    parse: Callable[[Reply], T],
    members: Iterable[Endpoint] | None = None,
    deadline: float = DEADLINE,
) -> tuple[dict[Endpoint, T], Problems]:
    """Send a word. Returns the parsed replies, and the errors of the members that gave none."""
    members = members_of(client.profile, client) if members is None else members
    replies = AdminQueries(client.profile, client.credentials).ask_all(word, members, deadline)
    found = {member: listings.parsed(parse, reply) for member, reply in replies.items()}
    return (
        {member: it for member, it in found.items() if not isinstance(it, ZkuiError)},
        {member: it for member, it in found.items() if isinstance(it, ZkuiError)},
    )


def nobody_answered(problems: Problems, words: str) -> ZkuiError:
    """The error for when no member gave a listing. It names the setting, if one is the cause."""
    for problem in problems.values():
        if isinstance(problem, NotAllowed):
            return ZkuiError(f"The server does not tell. Add {words} to {problem.setting}.")
    reasons = (f"{member}: {problem}" for member, problem in problems.items())
    return ZkuiError("\n".join(["No member answers.", *reasons]))


def problem_notes(client: Client, problems: Problems) -> list[str]:
    """Notes on the members that gave no listing. Those with the same problem share a line."""
    members: dict[str, list[str]] = {}
    for member, problem in problems.items():
        members.setdefault(str(problem).removeprefix(f"{member}: "), []).append(str(member))
    notes = [f"Missing {', '.join(names)}: {why}" for why, names in members.items()]
    return notes + address_notes(client)


def _by_session(listed: dict[Endpoint, list[Connection]]) -> dict[int, ClientSession]:
    """The sessions by id. One that has just moved is on two members; the newer one counts."""
    pairs = [(member, found) for member, many in reversed(listed.items()) for found in many]
    pairs.sort(key=lambda pair: pair[1].established_ms)
    return {
        c.session_id: ClientSession(c.session_id, member, c, c.timeout_ms, None)
        for member, c in pairs
    }


class SessionDirectory:
    """A cache of the address that each session connects from. A file has no sessions."""

    def __init__(self, source: Source) -> None:
        self._client = source if isinstance(source, Client) else None
        self._lock = threading.Lock()
        self._sessions: dict[int, ClientSession] = {}
        self._fresh_until = 0.0

    def address_of(self, session_id: int) -> str | None:
        """The address, or None if no member lists it. This may block, but never raises."""
        with self._lock:
            if self._client and time.monotonic() >= self._fresh_until:
                self._refresh(self._client)
            session = self._sessions.get(listings.session_id(session_id))
        return session.connection.address if session and session.connection else None

    def _refresh(self, client: Client) -> None:
        began = time.monotonic()
        try:
            listed, problems = ask_members(client, "cons", listings.connections)
        except ZkuiError:
            listed, problems = {}, {}
        self._sessions, now = _by_session(listed), time.monotonic()
        refused = not listed and any(isinstance(p, NotAllowed) for p in problems.values())
        pause = max(ADDRESS_SECONDS, (now - began) * _PAUSE_FACTOR_CONS)
        self._fresh_until = now + (_REFUSED_SECONDS if refused else pause)


class SessionReader:
    """Reads the sessions repeatedly. `dump` is costly, so it goes to one member, and seldom."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._dump = SessionDump({}, {})
        self._dumped_at: float | ZkuiError = 0.0
        self._dump_due = 0.0
        self._connected_at_dump: set[int] = set()

    def want_ephemerals(self) -> None:
        self._dump_due = 0.0

    def read(self) -> SessionList:
        listed, problems = ask_members(self._client, "cons", listings.connections)
        sessions = _by_session(listed)
        if time.monotonic() >= self._dump_due:
            refusing = [m for m, problem in problems.items() if isinstance(problem, NotAllowed)]
            self._read_dump([*listed, *refusing])
            self._connected_at_dump = set(sessions)
        if not isinstance(self._dumped_at, ZkuiError):
            timeouts, ephemerals = self._dump
            # A session whose connection has gone since the dump has most likely ended.
            for unconnected in (timeouts.keys() | ephemerals.keys()) - self._connected_at_dump:
                session = ClientSession(unconnected, None, None, timeouts.get(unconnected), None)
                sessions.setdefault(unconnected, session)
            for known in sessions.keys() & {*timeouts, *ephemerals, *self._connected_at_dump}:
                sessions[known] = sessions[known]._replace(ephemerals=ephemerals.get(known, []))
        return SessionList(list(sessions.values()), list(listed), problems, self._dumped_at)

    def _read_dump(self, members: list[Endpoint]) -> None:
        began = time.monotonic()
        self._dumped_at = ZkuiError("No member answers.")
        for member in members:
            dumps, problems = ask_members(
                self._client, "dump", listings.dump, [member], COSTLY_DEADLINE
            )
            if dumps:
                self._dump, self._dumped_at = dumps[member], time.time()
                break
            self._dumped_at = problems[member]
            if not isinstance(self._dumped_at, NotAllowed):
                break
        now = time.monotonic()
        if members:
            self._dump_due = now + max(DUMP_SECONDS, (now - began) * _PAUSE_FACTOR_DUMP)
