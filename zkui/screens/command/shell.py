"""A shell on the browser's own source, and the thread that runs its lines."""

from collections import deque

from zkui import background
from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.connections.session import State
from zkui.connections.watches import WatchEvent
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.command.console import ScreenConsole
from zkui.screens.suspend_terminal import suspend_terminal
from zkui.shell import completion, runner, words
from zkui.shell.context import Shell
from zkui.shell.grammar import UsageError
from zkui.shell.watch_printer import WatchPrinter
from zkui.widgets.transcript_view import Transcript
from zkui.znodes import units
from zkui.znodes.printable import printable


class BrowserShell(Shell):
    console: ScreenConsole

    def __init__(self, browser: BrowserBase) -> None:
        server = browser.server
        self.transcript = Transcript()
        super().__init__(
            server.profile if server else None,
            ScreenConsole(browser.confirmation_word, browser, self.transcript),
            browser.source,
        )
        self.suspend_terminal = lambda: suspend_terminal(browser.app)
        self.waiting: deque[str] = deque()
        self.is_busy = False
        self.browser = browser
        self._watcher: Client | None = None
        self._next_profile: Profile | None = None
        if server:
            server.listeners.append(self._end_with_session)

    def follow_cursor(self) -> None:
        if not self.is_busy and self.browser.past:
            self._source = self.browser.source
        if not self.is_busy and self.cwd != self.browser.selected:
            self.previous_cwd, self.cwd = self.cwd, self.browser.selected

    def submit(self, line: str) -> None:
        """Run a line, after any that are running or waiting."""
        self.waiting.append(line)
        if not self.is_busy:
            self._run_next()

    def cancel(self) -> None:
        self.console.cancel()
        self._drop_waiting()

    def _drop_waiting(self) -> None:
        if self.waiting:
            lines = units.count(len(self.waiting), "line")
            self.console.notice(f"{lines} typed after it did not run.")
            self.waiting.clear()

    def _run_next(self) -> None:
        self.is_busy = bool(self.waiting)
        if not self.waiting:
            return
        line, cwd, last_key_at = self.waiting.popleft(), self.cwd, self.console.last_key_at
        self.console = ScreenConsole(self.browser.confirmation_word, self.browser, self.transcript)
        self.console.last_key_at = last_key_at
        run_in_background(self.browser, lambda: self._run(line), lambda end: self._ended(end, cwd))

    def _ended(self, outcome: runner.Outcome, cwd_before: str) -> None:
        browser = self.browser
        browser.live.mark_rows_outdated()
        if self.cwd != cwd_before:
            browser.jump(self.cwd)
        profile, self._next_profile = self._next_profile, None
        if outcome.stops_script or profile or self.finished:
            self._drop_waiting()
        if self.finished:
            browser.app.exit()
        elif profile:
            browser.post_message(browser.SwitchProfile(profile))
        self._run_next()

    def _run(self, line: str) -> runner.Outcome:
        transcript, shown = self.transcript, runner.for_history(self, line, words.split(line))
        transcript.anchor = transcript.total
        transcript.add(
            [(printable(self.cwd), "muted"), (" : ", "muted"), (printable(shown), "strong")]
        )
        # Held so that no watch event comes between an error and its colouring.
        with self.output_lock:
            outcome = runner.run_line(self, line)
            if outcome.failed and not self.console.is_cancelled:
                transcript.style_last(self.console.lines_of_last_notice, "bad")
        completion.forget_names()
        return outcome

    def connect(self, profile: Profile) -> Client:
        """Have the app switch profile once this line ends. It connects a client of its own."""
        self.console.wait_for_pause_in_typing()
        self._next_profile = profile
        return self.existing_client or Client(profile)

    def disconnect(self) -> None:
        raise UsageError("The browser needs its session. `connect` switches, and `quit` leaves.")

    def add_auth(self, scheme: str, credential: str) -> None:
        super().add_auth(scheme, credential)
        self.browser.live.refresh()
        if self._watcher:
            self._watcher.add_auth(scheme, credential)

    def ask_password(self, prompt: str) -> str:
        return self.console.ask_password(prompt)

    @property
    def watch_printer(self) -> WatchPrinter:
        """The printer of watch events, which has a session of its own.

        A server keeps one watch a path for each session, so on a shared one the live tree and
        `removewatches` would remove each other's watches.
        """
        if self._watch_printer is None or self._watcher is None:
            self._watcher = self.client.twin().connect()
            self._watch_printer = WatchPrinter(
                self._watcher, self.console, self.output_lock, self._report
            )
        if self._watcher.state is State.CONNECTED:
            # It may have reached a server that has yet to see the last write.
            self._watcher.sync()
        return self._watch_printer

    def _report(self, name: str, path: str) -> None:
        event = self.browser.live.log.add("watch", path, name)
        when = units.clock(event.time)
        self.transcript.add([(when, "muted"), (f" {name} ", "notice"), (printable(path), "plain")])

    def _end_with_session(self, event: WatchEvent | State) -> None:
        if event is State.CLOSED:
            self.waiting.clear()
            self.console.cancel()
            if self._watcher:
                self._watcher.close()
                # This waits for the command that is running.
                background.start("stop watching", self.stop_watching)
