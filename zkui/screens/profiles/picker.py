"""The first screen: choose a profile and connect to it."""

import threading
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Footer, OptionList, Static

from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.connections.profiles import summary
from zkui.connections.profiles.file import Entries, profiles_path, read_profiles
from zkui.connections.profiles.secrets import look_up
from zkui.errors import InputError, ZkuiError
from zkui.screens.dialogs.dialog import Dialog
from zkui.screens.dialogs.password import PasswordPrompt
from zkui.screens.profiles.form import ProfileForm
from zkui.widgets.form_message import FormMessage
from zkui.znodes.printable import printable

_MARK_STYLES = {
    "TLS": "$text-success",
    "protected": "bold $text-error",
    "read-only": "$text-warning",
}


class ConnectAttempt:
    """One try at connecting."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.result: Future[Client] = Future()


class ProfilePicker(Dialog[Client]):
    """Dismisses with a connected client, which is then the caller's to close."""

    BINDINGS: ClassVar[list[BindingType]] = [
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

    @dataclass
    class PasswordNeeded(Message):
        attempt: ConnectAttempt
        prompt: str
        answer: Future[str | None]

    @dataclass
    class AttemptEnded(Message):
        attempt: ConnectAttempt

    def __init__(self, *, optional: bool = False) -> None:
        """If a choice is `optional`, escape dismisses it with None."""
        super().__init__()
        self._optional = optional
        self._entries: Entries = {}
        self._status = FormMessage()
        self._attempt: ConnectAttempt | None = None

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
        self._abandon()

    def action_reload(self) -> None:
        self._abandon()
        self._load()

    def _load(self) -> bool:
        try:
            self._entries = read_profiles()
        except ZkuiError as error:
            self._entries, readable = {}, False
            self._status.tell(f"{error} Fix it, then press r.", problem=True)
        else:
            readable = True
            self._status.tell(
                str(profiles_path()) if self._entries else "No profiles yet. Press n."
            )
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

    def on_option_list_option_selected(self) -> None:
        self.action_connect()

    def action_connect(self) -> None:
        index = self.query_one(OptionList).highlighted
        if index is None:
            return
        entry = list(self._entries.values())[index]
        if self._attempt and self._attempt.profile == entry:
            return
        self._abandon()
        if isinstance(entry, InputError):
            self._status.tell(str(entry), problem=True)
            return
        self._attempt = ConnectAttempt(entry)
        self._status.tell(f"Connecting to {entry.name}… Esc cancels.")
        # A Textual worker would hold up the exit until a silent host timed out.
        threading.Thread(target=self._connect, args=[self._attempt], daemon=True).start()

    def action_leave(self) -> None:
        if self._optional and not self._attempt:
            self.dismiss(None)
        self.action_cancel()

    def action_cancel(self) -> None:
        if self._attempt:
            self._abandon()
            self._status.tell("Cancelled.")

    def _abandon(self) -> None:
        if self._attempt:
            self._attempt.result.add_done_callback(_close_unwanted)
            self._attempt = None

    def _connect(self, attempt: ConnectAttempt) -> None:
        """Runs on its own thread, and only posts messages."""

        def ask(prompt: str) -> str:
            answer: Future[str | None] = Future()
            posted = self.post_message(self.PasswordNeeded(attempt, prompt, answer))
            if not posted or (password := answer.result()) is None:
                raise CancelledError
            return password

        try:
            client = Client(attempt.profile, look_up(attempt.profile, ask))
            client.connect()
        except Exception as error:  # noqa: BLE001 - raised again on the UI thread
            attempt.result.set_exception(error)
        else:
            attempt.result.set_result(client)
        self.post_message(self.AttemptEnded(attempt))

    def on_profile_picker_password_needed(self, message: PasswordNeeded) -> None:
        if message.attempt is self._attempt:
            self.app.push_screen(PasswordPrompt(message.prompt), message.answer.set_result)
        else:
            message.answer.set_result(None)

    def on_profile_picker_attempt_ended(self, message: AttemptEnded) -> None:
        if message.attempt is self._attempt:
            self._finish(message.attempt)

    def _finish(self, attempt: ConnectAttempt) -> None:
        self._attempt = None
        try:
            self.dismiss(attempt.result.result())
        except CancelledError:
            self._status.tell("Cancelled.")
        except ZkuiError as error:
            self._status.tell(str(error), problem=True)


def _close_unwanted(result: Future[Client]) -> None:
    if result.exception() is None:
        threading.Thread(target=result.result().close, daemon=True).start()


def _row(name: str, entry: Profile | InputError) -> Content:
    if isinstance(entry, InputError):
        marks, detail = [("  broken", "$text-error")], "Enter shows why"
    else:
        marks = [
            (f"  {mark}", _MARK_STYLES.get(mark, "$text-accent")) for mark in summary.marks(entry)
        ]
        detail = summary.address(entry)
    return Content.assemble((printable(name), "bold"), *marks, (f"\n  {detail}", "$text-muted"))
