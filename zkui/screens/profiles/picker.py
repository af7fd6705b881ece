"""The first screen: choose a profile and connect to it."""

import functools
from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Footer, OptionList, Static

from zkui import background
from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.connections.profiles import summary
from zkui.connections.profiles.file import Entries, profiles_path, read_profiles
from zkui.connections.profiles.secrets import look_up
from zkui.errors import InputError, ZkuiError
from zkui.job import Cancelled
from zkui.screens.background import ask_from_thread, run_in_background
from zkui.screens.dialogs.dialog import Dialog
from zkui.screens.dialogs.password import PasswordPrompt
from zkui.screens.profiles.form import ProfileForm
from zkui.widgets.form_parts import FormMessage
from zkui.znodes.printable import printable

_MARK_STYLES = {
    "TLS": "$text-success",
    "protected": "bold $text-error",
    "read-only": "$text-warning",
}


@dataclass(eq=False)
class _ConnectAttempt:
    """One try at connecting. A later try with the same profile is a different one."""

    profile: Profile


class ProfilePicker(Dialog[Client]):
    """Lists the profiles. Dismisses with a connected client, which the caller must close."""

    BINDINGS = [
        Binding("enter", "connect", "Connect", priority=True),
        Binding("n", "new", "New profile"),
        Binding("r", "reload", "Reload"),
        Binding("q", "app.quit", "Quit"),
        Binding("escape", "leave", show=False),
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
    ]
    DEFAULT_CSS = """
    ProfilePicker {
        background: $background;
        & > Vertical { width: 76; max-width: 100%; height: auto; }
        #title { margin: 0 1 1 1; }
        OptionList, OptionList:focus {
            height: auto; max-height: 50vh; padding: 0 1;
            border: round $primary; border-title-style: bold;
            background: $background; background-tint: $background 0%;
            text-wrap: nowrap; text-overflow: ellipsis;
            & > .option-list--option-highlighted { background: $primary 25%; color: $foreground; }
        }
        FormMessage { min-height: 3; margin: 0 2; }
        &.-short #title { display: none; }
    }
    """

    def __init__(self, *, optional: bool = False) -> None:
        """If a choice is `optional`, escape dismisses it with None."""
        super().__init__()
        self._optional = optional
        self._entries: Entries = {}
        self._status = FormMessage()
        self._attempt: _ConnectAttempt | None = None

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static("[b $text-primary]zkui[/]  [$text-muted]Apache ZooKeeper[/]", id="title")
            profiles = OptionList()
            profiles.border_title = "Profiles"
            yield profiles
            yield self._status
        yield Footer()

    def on_mount(self) -> None:
        if self._load() and not self._entries:
            self.action_new()

    def on_unmount(self) -> None:
        self._attempt = None

    def action_reload(self) -> None:
        self._attempt = None
        self._load()

    def _load(self) -> bool:
        try:
            self._entries, readable = read_profiles(), True
            message = str(profiles_path()) if self._entries else "No profiles yet. Press n."
        except ZkuiError as error:
            self._entries, readable = {}, False
            message = f"{error} Fix it, then press r."
        self._status.show(message, problem=not readable)
        profiles = self.query_one(OptionList)
        profiles.set_options(_row(name, entry) for name, entry in self._entries.items())
        profiles.highlighted = 0 if self._entries else None
        return readable

    def action_move(self, step: int) -> None:
        profiles = self.query_one(OptionList)
        (profiles.action_cursor_down if step > 0 else profiles.action_cursor_up)()

    def action_new(self) -> None:
        self.action_cancel()
        self.app.push_screen(ProfileForm(self._entries.keys()), self._connect_to_new)

    def _connect_to_new(self, profile: Profile | None) -> None:
        if profile and self._load() and profile.name in self._entries:
            self.query_one(OptionList).highlighted = list(self._entries).index(profile.name)
            self.action_connect()

    @on(OptionList.OptionSelected)
    def action_connect(self) -> None:
        index = self.query_one(OptionList).highlighted
        if index is None:
            return
        entry = list(self._entries.values())[index]
        if self._attempt and self._attempt.profile == entry:
            return
        self._attempt = None
        if isinstance(entry, InputError):
            self._status.show(str(entry), problem=True)
            return
        self._attempt = attempt = _ConnectAttempt(entry)
        self._status.show(f"Connecting to {entry.name}… Esc cancels.")
        ended = functools.partial(self._ended, attempt)
        # The app owns the work, so that a client which connects too late is still closed.
        run_in_background(self.app, lambda: self._connect(attempt), ended, ended)

    def action_leave(self) -> None:
        if self._optional and not self._attempt:
            self.dismiss(None)
        self.action_cancel()

    def action_cancel(self) -> None:
        if self._attempt:
            self._attempt = None
            self._status.show("Cancelled.")

    def _connect(self, attempt: _ConnectAttempt) -> Client:
        def ask(prompt: str) -> str:
            wanted = attempt is self._attempt
            if wanted and (password := ask_from_thread(self.app, lambda: PasswordPrompt(prompt))):
                return password
            raise Cancelled("Cancelled.")

        return Client(attempt.profile, look_up(attempt.profile, ask)).connect()

    def _ended(self, attempt: _ConnectAttempt, outcome: Client | ZkuiError) -> None:
        if attempt is self._attempt:
            self._attempt = None
            if isinstance(outcome, Client):
                self.dismiss(outcome)
            else:
                self._status.show(str(outcome), problem=not isinstance(outcome, Cancelled))
        elif isinstance(outcome, Client):
            background.start("close client", outcome.close)


def _row(name: str, entry: Profile | InputError) -> Content:
    if isinstance(entry, InputError):
        marks, detail = [("  broken", "$text-error")], "Enter shows why"
    else:
        marks = [
            (f"  {mark}", _MARK_STYLES.get(mark, "$text-accent")) for mark in summary.marks(entry)
        ]
        detail = summary.address(entry)
    return Content.assemble((printable(name), "bold"), *marks, (f"\n  {detail}", "$text-muted"))
