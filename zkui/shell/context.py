"""What a shell remembers between commands."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

from zkui.connections.client import Client
from zkui.connections.errors import ConnectionLost
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.connections.requests import Request
from zkui.connections.session import State
from zkui.connections.stale_warning import warn_if_stale
from zkui.shell.console import Console
from zkui.terminal.prompts import ask
from zkui.znodes import paths

if TYPE_CHECKING:
    from zkui.shell.transaction import OpenTransaction
    from zkui.shell.watching import WatchPrinter
    from zkui.writes.policy import Planner

T = TypeVar("T")


class NotConnected(ConnectionLost):
    pass


class Shell:
    def __init__(self, profile: Profile, console: Console, client: Client | None = None) -> None:
        """With no client, it connects when a command first needs to."""
        self.profile, self.console = profile, console
        self._client = client
        self.cwd = self.previous_cwd = paths.ROOT
        self.history: list[str] = []
        self.finished = False
        self.implied_flags: set[str] = set()
        """Given to `zkui shell` itself, for every command that takes them."""
        self.adjust: Callable[[Profile], Profile] = lambda profile: profile
        """What zkCli's flags do to each profile that it connects with."""
        self.patience = 0.0
        self.stdin_is_free = False
        self.intercept: Callable[[Request[Any] | Planner], Any] = lambda _: None
        """Sees a command's read or write first. If it gives an answer, nothing is sent."""
        self.transaction: OpenTransaction | None = None
        self.suspend_terminal: Callable[[], AbstractContextManager[object]] = nullcontext
        """Entered while an editor has the terminal."""
        self.turn = threading.RLock()
        """Held while a command runs, so that no watch event is printed in its midst."""
        self._watch_printer: WatchPrinter | None = None
        self._prints_watches = True

    @property
    def client(self) -> Client:
        client = self._client or self.connect(self.profile)
        if client.state is State.CLOSED:
            raise NotConnected("Not connected")
        return client

    @property
    def existing_client(self) -> Client | None:
        """For commands that work with no session, and so must not wait for one."""
        return self._client

    @property
    def state(self) -> State:
        return self._client.state if self._client else State.CLOSED

    def connect(self, profile: Profile) -> Client:
        """The old session ends first, so that a failure never leaves commands going to it."""
        self.close()
        self.profile = profile
        self.cwd = self.previous_cwd = paths.ROOT
        self.profile = self.adjust(profile)
        self._client = Client(self.profile, look_up(self.profile, self.ask_password))
        self._client.connect(self.patience)
        warn_if_stale(self._client, self.console.notice)
        return self._client

    def disconnect(self) -> None:
        self.stop_watching()
        self.client.close()

    def add_auth(self, scheme: str, credential: str) -> None:
        self.client.add_auth(scheme, credential)

    def ask_password(self, prompt: str) -> str:
        return ask(prompt)

    def stop_watching(self) -> None:
        if printer := self._watch_printer:
            printer.close()
            self._watch_printer, self._prints_watches = None, printer.enabled

    def close(self) -> None:
        self.stop_watching()
        if self._client:
            self._client.close()

    @property
    def watch_printer(self) -> "WatchPrinter":
        """Made by the first command that sets a watch."""
        if self._watch_printer is None:
            from zkui.shell.watching import WatchPrinter

            self._watch_printer = WatchPrinter(self.client, self.console, self.turn)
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
        return self.client.call(request) if answer is None else answer

    def path(self, word: str | None) -> str:
        """The node that a word names. With no word, the current one."""
        if word is None:
            return self.cwd
        return paths.check(self.absolute(word))

    def path_to_read(self, word: str | None) -> str:
        """At the prompt, a read ignores a slash at the end, as people type one to complete."""
        if word and word != paths.ROOT and self.console.interactive:
            word = word.removesuffix("/")
        return self.path(word)

    def absolute(self, word: str) -> str:
        """Only leading . and .. are resolved. Anything else odd is left for the check to refuse."""
        if not word or word.startswith("/"):
            return word
        base, steps = self.cwd, deque(word.split("/"))
        while steps and steps[0] in (".", ".."):
            base = paths.parent(base) if steps.popleft() == ".." else base
        return paths.join(base, "/".join(steps)) if steps else base
