"""`Client`: sends requests to a live ensemble, and turns the replies into values and errors.

It refuses what the profile forbids or the server lacks. Several threads may call it at once.
"""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeVar

from zkui.connections import bulk, capabilities, errors, keeper, replies, requests
from zkui.connections.auth_acl_size import expanded_auth_size
from zkui.connections.bulk import Pending
from zkui.connections.capabilities import NEEDS, Capability, ServerCapabilities
from zkui.connections.ephemerals import Ephemerals
from zkui.connections.errors import (
    AuthFailed,
    ConnectError,
    ConnectionLost,
    NoAuth,
    NoNode,
    NoWatcher,
    ReadOnly,
    ServerError,
    ServerReadOnly,
    Stage,
    Unsupported,
)
from zkui.connections.profile import Credentials, Endpoint, Profile
from zkui.connections.request_limit import RequestLimit
from zkui.connections.requests import Request, WatchKind
from zkui.connections.session import Listener, Session, State
from zkui.connections.watches import Watches, WatchEvent
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable
from zkui.znodes.stat import Stat

T = TypeVar("T")


class Client:
    """One profile's session. Paths are relative to the profile's chroot."""

    def __init__(self, profile: Profile, credentials: Credentials | None = None) -> None:
        self.profile = profile
        self.credentials = credentials or Credentials()
        self.listeners: list[Listener] = []
        self.session = Session(profile, self.credentials, self._notify)
        # Before 3.9 a one-shot watch breaks a persistent one on the same path in one session.
        # A second session also keeps a flood of events away from the replies.
        self._watcher: Session | None = None
        self._watcher_lock = threading.Lock()
        self._logins: list[tuple[str, str]] = []
        self._ephemerals = Ephemerals(self._owned_ephemerals)
        self._bulk = bulk.BulkReader(self.session, self.send, self.error, self.supports)
        self._capabilities = ServerCapabilities(self.session)
        if profile.digest:
            password = self.credentials.digest_password
            if password is None:
                raise ConnectError(Stage.AUTH, f"No password was given for {profile.digest.user}.")
            credential = f"{profile.digest.user}:{password}"
            # kazoo encodes it on the connection thread, which an error there would kill.
            requests.auth("digest", credential)
            self._remember_login("digest", credential)

    def connect(self, patience: float = 0) -> Self:
        """Try each host once, or keep trying for `patience` seconds."""
        self.session.open(patience)
        try:
            self.require_chroot()
        except BaseException:
            self.close()
            raise
        return self

    def require_chroot(self) -> None:
        with contextlib.suppress(NoAuth):
            if self.session.prefix and self.exists(paths.ROOT) is None:
                raise ConnectError(
                    Stage.CHROOT,
                    f"The chroot {printable(self.chroot)} does not exist on {self.endpoint}.",
                )

    def twin(self) -> "Client":
        """A new client with the same logins, not yet connected."""
        twin = Client(self.profile, self.credentials)
        for login in self._logins[len(twin._logins) :]:
            twin._remember_login(*login)
        return twin

    def close(self) -> None:
        self.session.close()
        if self._watcher:
            self._watcher.close()

    def __enter__(self) -> Self:
        return self.connect() if self.state is State.CONNECTING else self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def chroot(self) -> str:
        return self.profile.chroot

    @property
    def state(self) -> State:
        return self.session.state

    @property
    def session_id(self) -> int:
        return self.session.wire.session_id

    @property
    def session_ids(self) -> list[int]:
        """With that of the session for persistent watches, if there is one."""
        return [session.wire.session_id for session in self._sessions()]

    @property
    def seen_zxid(self) -> int:
        """The zxid of the latest reply."""
        return self.session.wire.seen_zxid

    @property
    def endpoint(self) -> Endpoint | None:
        """The server that the client is connected to right now."""
        return self.session.wire.endpoint

    @property
    def server_is_read_only(self) -> bool:
        """Whether that server has lost its quorum."""
        return self.session.wire.is_read_only

    def warn_if_stale(self, warn: Callable[[str], None]) -> None:
        if self.server_is_read_only:
            warn(f"{self.endpoint} has lost its quorum and is read-only. Its data may be stale.")

    @property
    def watches(self) -> Watches:
        """The one-shot watches that the server holds for this client."""
        return self.session.watches

    @property
    def limit(self) -> RequestLimit:
        """What is known of how large a request the server takes."""
        return self.session.limit

    @property
    def is_keeper(self) -> bool:
        """Whether the server is ClickHouse Keeper. Prefer `supports` where it can tell."""
        return self.session.keeper_features() is not None

    @property
    def system_node(self) -> str:
        """The top node that the server keeps for itself, as a path without the chroot."""
        return keeper.SYSTEM if self.is_keeper else paths.SYSTEM

    @property
    def users(self) -> list[str]:
        """The digest users that this session has claimed to be."""
        return [user for user, _ in self.digest_logins]

    @property
    def sasl_user(self) -> str | None:
        """The DIGEST-MD5 user or Kerberos principal. The server may know it by a shorter name."""
        return self.session.sasl.user if self.session.sasl else None

    @property
    def digest_logins(self) -> list[tuple[str, str]]:
        """The user and password of each digest `addauth`."""
        parts = (login.partition(":") for scheme, login in self._logins if scheme == "digest")
        return [(user, password) for user, _, password in parts]

    @functools.cached_property
    def auth_size(self) -> int:
        """The most bytes that an ACL's `auth` entry becomes: one for each of the session's ids."""
        return expanded_auth_size(self.profile, self._logins, self.sasl_user, self.who_am_i)

    def send(self, batch: Sequence[Request[T]], via: Session | None = None) -> Pending[T]:
        """Put the requests on the wire in one write, without waiting for their replies."""
        if not batch:
            return list
        session = via or self.session
        ops = {part.op for request in batch for part in (request, *request.parts)}
        writes = not ops.isdisjoint(requests.WRITES)
        if writes:
            self.require_writable()
            # A read-only server, once reconnected to, could not tell what became of the write.
            session.wire.accepts_read_only = False
        if requests.Opcode.CREATE in ops:
            self._ephemerals.admit(session, batch)
        if not ops.isdisjoint(NEEDS):
            for request in batch:
                for capability in capabilities.needed_for(request):
                    self.require(capability)
        exchange = session.frame(batch)
        session.send(exchange)
        return lambda: list(
            map(self._result, batch, session.receive(exchange, batch[0].path, writes=writes))
        )

    def call(self, request: Request[T], via: Session | None = None) -> T:
        (result,) = self.send([request], via)()
        if isinstance(result, ServerError):
            raise result
        return result

    def get(self, path: str, *, watch: bool = False) -> replies.Value:
        return self.call(requests.get(path, watch=watch))

    def children(self, path: str, *, watch: bool = False) -> list[str]:
        return self.children_and_stat(path, watch=watch)[0]

    def children_and_stat(self, path: str, *, watch: bool = False) -> tuple[list[str], Stat]:
        return self.call(requests.children(path, watch=watch))

    def get_acl(self, path: str) -> tuple[Acl, Stat]:
        return self.call(requests.get_acl(path))

    def exists(self, path: str, *, watch: bool = False) -> Stat | None:
        try:
            return self.call(requests.stat(path, watch=watch))
        except NoNode:
            return None

    def stats(self, wanted: Sequence[str]) -> Iterator[Stat | ServerError]:
        return self._bulk.read(bulk.STATS, wanted)

    def acls(self, wanted: Sequence[str]) -> Iterator[tuple[Acl, Stat] | ServerError]:
        return self._bulk.read(bulk.ACLS, wanted)

    def child_names(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[list[str] | ServerError]:
        return self._bulk.read(bulk.NAMES, wanted, stats)

    def values(
        self, wanted: Sequence[str], stats: Sequence[object] | None = None
    ) -> Iterator[replies.Value | ServerError]:
        return self._bulk.read(bulk.VALUES, wanted, stats)

    def watched_values(self, wanted: Sequence[str]) -> Iterator[replies.Value | ServerError]:
        """Like `values`, and sets a one-shot watch on each."""
        return self.read_each([requests.get(path, watch=True) for path in wanted])

    def watched_child_names(self, wanted: Sequence[str]) -> Iterator[list[str] | ServerError]:
        """Like `child_names`, and sets a one-shot watch on each."""
        found = self.read_each([requests.children(path, watch=True) for path in wanted])
        return (each if isinstance(each, ServerError) else each[0] for each in found)

    def read_each(self, reads: Sequence[Request[T]]) -> Iterator[T | ServerError]:
        """Send any mixture of reads, in groups whose replies fit in the server's memory."""
        return self._bulk.read_each(reads)

    def count_descendants(self, path: str) -> int | None:
        with contextlib.suppress(Unsupported, NoAuth, NoNode):
            return self.call(requests.count_descendants(path))
        return None

    def who_am_i(self) -> list[replies.AuthId] | None:
        """The ids that the server takes the session for, or None if it cannot say."""
        return self.call(requests.who_am_i()) if self.supports(Capability.WHO_AM_I) else None

    def sync(self, path: str = paths.ROOT) -> None:
        """Make a follower or an observer catch up with the leader.

        A server that has lost its quorum has no leader and refuses. What it holds is all there is.
        """
        with contextlib.suppress(ServerReadOnly):
            self.call(requests.sync(path))

    def add_auth(self, scheme: str, credential: str) -> None:
        for session in self._sessions():
            with session.alone():
                try:
                    self.call(requests.auth(scheme, credential), session)
                except AuthFailed as error:
                    # ZooKeeper is about to hang up. Keeper is not, and would lose the session.
                    if not self.is_keeper:
                        session.reconnect()
                    if scheme.lower() == "sasl":
                        error.hint = errors.SASL_LOGIN
                    raise
        self._remember_login(scheme, credential)

    def require_writable(self) -> None:
        if self.profile.read_only:
            raise ReadOnly(f"The profile {self.profile.name} is read-only.")
        if self.server_is_read_only:
            raise ReadOnly(f"Cannot write: {self.endpoint} has lost its quorum and is read-only.")

    def supports(self, capability: Capability) -> bool:
        return self._capabilities.supports(capability)

    def require(self, capability: Capability) -> None:
        """Raise `Unsupported`, in words that fit the server, unless it has the capability."""
        if not self.supports(capability):
            raise Unsupported(capabilities.refusal(capability, self.session.keeper_features()))

    def lacks(self, capability: Capability) -> bool:
        """Whether the server is already known to lack it. This asks nothing."""
        return self._capabilities.known_to_lack(capability)

    def add_watch(self, path: str, *, recursive: bool) -> None:
        """Set a persistent watch on the main session, where its events are in order with reads."""
        self.call(requests.add_watch(path, recursive=recursive))

    def watch(self, path: str, *, recursive: bool) -> None:
        """Set a persistent watch on a second session. Its events are marked `persistent`."""
        with self._watcher_lock:
            wanted = self._watcher is None and self.state is not State.CLOSED
            if wanted and self.supports(Capability.PERSISTENT_WATCHES):
                watcher = Session(self.profile, self.credentials, self._notify_persistent)
                watcher.wire.logins.update(self._logins)
                watcher.open()
                self._watcher = watcher
                if self.state is State.CLOSED:  # By another thread, in the meantime.
                    watcher.close()
        self.call(requests.add_watch(path, recursive=recursive), self._watcher)

    def unwatch(self, path: str, kind: WatchKind | None = None) -> None:
        """Remove a one-shot watch, or with no kind the persistent one, if it is still there."""
        with contextlib.suppress(NoWatcher):
            if kind or self._watcher:
                self.call(requests.remove_watch(path, kind), None if kind else self._watcher)

    def await_persistent_events(self) -> None:
        """Return once the listeners have heard of every write that was answered before now."""
        if self._watcher and self._watcher.state is State.CONNECTED:
            with contextlib.suppress(ConnectionLost, ServerError):
                self.call(requests.sync(paths.ROOT), self._watcher)

    def is_watching(self, path: str) -> bool:
        """Whether the server holds a watch on exactly this path right now."""
        return any(s.state is State.CONNECTED and path in s.watches for s in self._sessions())

    @property
    def watch_count(self) -> int:
        return sum(len(s.watches) for s in self._sessions() if s.state is State.CONNECTED)

    def error(self, code: int, path: str | None) -> ServerError:
        kind = ServerError.by_code.get(code, ServerError)
        hint = errors.permission_hint(self.users, self.sasl_user) if kind is NoAuth else ""
        if kind in errors.ON_KEEPER and self.session.known_keeper_features is not None:
            hint = errors.ON_KEEPER[kind]
        return kind(code, path or paths.ROOT, hint)

    def _result(self, request: Request[T], reply: bytes) -> T | ServerError:
        if reply[replies.ERROR_CODE] != replies.SUCCESS:
            return self.error(replies.error_code(reply), request.path)
        try:
            return request.read(reply)
        except replies.PartFailed as failed:
            error = self.error(failed.code, request.parts[failed.position].path)
            error.index = failed.position
            return error

    def _owned_ephemerals(self) -> list[str] | None:
        if not self.supports(Capability.LIST_EPHEMERALS):
            return None
        return self.call(requests.ephemerals(paths.ROOT))

    def _remember_login(self, scheme: str, credential: str) -> None:
        self._logins.append((scheme, credential))
        vars(self).pop("auth_size", None)
        for session in self._sessions():
            session.wire.logins.add((scheme, credential))

    def _sessions(self) -> list[Session]:
        return [self.session, self._watcher] if self._watcher else [self.session]

    def _notify(self, event: WatchEvent | State) -> None:
        for listener in tuple(self.listeners):
            listener(event)

    def _notify_persistent(self, event: WatchEvent | State) -> None:
        if isinstance(event, WatchEvent):
            self._notify(WatchEvent(event.change, event.path, True, event.zxid))
        elif self._watcher and event is self.state is State.CONNECTED:
            # Events were missed meanwhile, even if the main session never noticed.
            self._notify(event)
