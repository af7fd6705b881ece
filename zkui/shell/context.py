"""A shell's state: its target, session, current node and history."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from zkui.connections.client import Client
from zkui.connections.errors import ConnectError, ConnectionLost, MissingChroot, Refused
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.connections.requests import Request
from zkui.connections.session import State
from zkui.files import read_limited
from zkui.shell.console import Console
from zkui.shell.grammar import UsageError
from zkui.sources.location import DiskLocation
from zkui.sources.source import Source
from zkui.terminal.prompts import ask
from zkui.znodes import paths

if TYPE_CHECKING:
    from zkui.shell.transaction import OpenTransaction
    from zkui.shell.watch_printer import WatchPrinter
    from zkui.writes.policy import Planner

T = TypeVar("T")


class NotConnected(ConnectionLost):
    pass


class NeedsServer(Refused):
    """The shell is on a file. Whoever runs the command adds its name to the message."""


class SubtreeNames(NamedTuple):
    """What `ls -R` reads. Its answer is the nodes in tree order."""

    top: str


class Shell:
    """A shell. Reading commands use `source`; `client` and `profile` refuse a file."""

    def __init__(
        self, target: Profile | DiskLocation | None, console: Console, source: Source | None = None
    ) -> None:
        """With no source, it opens the target when a command first needs to."""
        self.target, self.console, self._source = target, console, source
        start = target.path if isinstance(target, DiskLocation) else None
        self.cwd = self.previous_cwd = start or paths.ROOT
        self.is_top_level = False
        """Whether it runs one command as `zkui NAME`, which may have no target."""
        self.exit_status = 0
        """What `zkui NAME` exits with if the command raises no error."""
        self.history: list[str] = []
        self.finished = False
        self.implied_flags: set[str] = set()
        """Given to `zkui shell` itself, for every command that takes them."""
        self.adjust: Callable[[Profile], Profile] = lambda profile: profile
        """What zkCli's flags do to each profile that it connects with."""
        self.connect_wait = 0.0
        self.stdin_is_free = False
        self.intercept: Callable[[Request[Any] | SubtreeNames | Planner], Any] = lambda _: None
        """Sees a command's read or write first. If it gives an answer, nothing is sent."""
        self.read_file: Callable[[Path, int], bytes] = read_limited
        """Reads the data of --file, up to a limit."""
        self.transaction: OpenTransaction | None = None
        self.suspend_terminal: Callable[[], AbstractContextManager[object]] = nullcontext
        """Entered while an editor has the terminal."""
        self.output_lock = threading.RLock()
        """Held while a command runs, so that no watch event is printed inside its output."""
        self._watch_printer: WatchPrinter | None = None
        self._prints_watches = True
        self._must_check_chroot = False
        """Whether the session's chroot is yet to be seen. Until it is, commands are refused."""
        self._checks_chroot = True

    @property
    def name(self) -> str:
        """What the user calls the target."""
        return self.target.name if isinstance(self.target, Profile) else self.source.name

    @property
    def profile(self) -> Profile:
        if not isinstance(self.target, Profile):
            raise NeedsServer("That needs a server.")
        return self.target

    @property
    def source(self) -> Source:
        if isinstance(self.target, Profile):
            return self.client
        if self._source is None and self.target:
            from zkui.sources.opening import open_side

            if self.target.file is None:
                self.claim_stdin()
            with self.console.job() as job:
                self._source = open_side(self.target, job).source
        return self._source or self.client

    @property
    def client(self) -> Client:
        client = self.existing_client or self.connect(self.profile)
        if client.state is State.CLOSED:
            raise NotConnected("Not connected")
        if self._must_check_chroot and self._checks_chroot:
            try:
                client.require_chroot()
            except ConnectError as error:
                raise MissingChroot(f"{error} `create /` makes it.") from None
            self._must_check_chroot = False
        return client

    @contextmanager
    def chroot_unchecked(self) -> Iterator[None]:
        """For what comes before the chroot can be seen: a login, or the create that makes it."""
        self._checks_chroot = False
        try:
            yield
        finally:
            self._checks_chroot = True

    @property
    def existing_client(self) -> Client | None:
        """The client if there is one, for commands that must not wait for a session."""
        return self._source if isinstance(self._source, Client) else None

    @property
    def state(self) -> State:
        """The session's state. An open file counts as connected."""
        if client := self.existing_client:
            return client.state
        return State.CONNECTED if self._source else State.CLOSED

    def connect(self, profile: Profile) -> Client:
        """Open a new session. The old one ends first, so that no command goes to it by mistake."""
        self.close()
        self.target = profile
        self.cwd = self.previous_cwd = paths.ROOT
        self.target = profile = self.adjust(profile)
        self._source = client = Client(profile, look_up(profile, self.ask_password))
        client.session.open(self.connect_wait)
        self._must_check_chroot = True
        client.warn_if_stale(self.console.notice)
        return client

    def claim_stdin(self) -> None:
        """Take stdin for data, which is possible once, and only if the commands are not there."""
        if not self.stdin_is_free:
            raise UsageError("The commands come from stdin, so the data cannot. Name a file.")
        self.stdin_is_free = False

    def disconnect(self) -> None:
        self.stop_watching()
        with self.chroot_unchecked():
            self.client.close()

    def add_auth(self, scheme: str, credential: str) -> None:
        with self.chroot_unchecked():
            self.client.add_auth(scheme, credential)

    def ask_password(self, prompt: str) -> str:
        return ask(prompt)

    def stop_watching(self) -> None:
        if printer := self._watch_printer:
            printer.close()
            self._watch_printer, self._prints_watches = None, printer.enabled

    def close(self) -> None:
        self.stop_watching()
        if self._source:
            self._source.close()
            # A closed client stays, so that later commands say "Not connected".
            self._source = self.existing_client

    @property
    def watch_printer(self) -> "WatchPrinter":
        """The printer of watch events. The first command that sets a watch creates it."""
        if self._watch_printer is None:
            from zkui.shell.watch_printer import WatchPrinter

            self._watch_printer = WatchPrinter(self.client, self.console, self.output_lock)
            self._watch_printer.enabled = self._prints_watches
        return self._watch_printer

    @property
    def has_watches(self) -> bool:
        return self._watch_printer is not None

    def print_watch_events(self) -> None:
        if self._watch_printer:
            self._watch_printer.drain()

    def read(self, request: Request[T]) -> T:
        if request.watch:
            return self.watch_printer.read(request)
        answer: T | None = self.intercept(request)
        if not isinstance(self.target, Profile):
            from zkui.shell.file_requests import read_stored

            answer = cast("T | None", read_stored(self.source, request))
        return self.client.call(request) if answer is None else answer

    def path(self, word: str | None) -> str:
        """The node that a word names. With no word, the current one."""
        if word is None:
            return self.cwd
        return paths.check(self.absolute(word))

    def path_to_read(self, word: str | None) -> str:
        """Like `path`, but at the prompt it ignores a last slash, which people type for Tab."""
        if word and word != paths.ROOT and self.console.interactive:
            word = word.removesuffix("/")
        return self.path(word)

    def absolute(self, word: str) -> str:
        """Resolve a relative path. Only leading . and .. count; `paths.check` refuses others."""
        if not word or word.startswith("/"):
            return word
        base, steps = self.cwd, deque(word.split("/"))
        while steps and steps[0] in (".", ".."):
            base = paths.parent(base) if steps.popleft() == ".." else base
        return paths.join(base, "/".join(steps)) if steps else base
