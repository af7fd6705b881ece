"""Reads one line at the prompt, and prints watch events above it while it is typed."""

import asyncio
import sys
import termios

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import DummyCompleter
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input.typeahead import clear_typeahead

from zkui.shell.context import Shell
from zkui.shell.prompt import appearance
from zkui.shell.prompt.history import PrivateHistory
from zkui.shell.prompt.output import PromptConsole
from zkui.shell.prompt.tab import TabKey
from zkui.terminal.dev_tty import restored_on_termination

_REFRESH_SECONDS = 0.05
_EVENTS_PER_REFRESH = 2000
# Turns colour and bracketed paste off, line wrap and the cursor on, and erases the toolbar.
_LEAVE_PROMPT = "\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\r\n\x1b[J"


class LineEditor:
    def __init__(self, shell: Shell, console: PromptConsole) -> None:
        # While a thread sorts a huge listing, each key would wait 5 ms at every system call.
        sys.setswitchinterval(0.0005)
        self._shell, self._console = shell, console
        self._tab = TabKey(shell)
        self._session: PromptSession[str] = PromptSession(
            lambda: appearance.prompt(shell, self._width()),
            lexer=appearance.LineLexer(),
            style=appearance.STYLE,
            bottom_toolbar=self._toolbar,
            history=PrivateHistory(shell),
            auto_suggest=AutoSuggestFromHistory(),
            key_bindings=self._tab.bindings,
            # TabKey does the completing, but without a completer no room is made for the menu.
            completer=DummyCompleter(),
            complete_while_typing=False,
            enable_suspend=True,
        )
        self._app = self._session.app
        # Such a terminal only goes without the toolbar, which is not worth a warning.
        self._app.renderer.cpr_not_supported_callback = None

    def read(self) -> str:
        """Return the next line. Raises KeyboardInterrupt for Ctrl+C, and EOFError for Ctrl+D."""
        self._console.print_held()
        self._tab.reset()
        # Ctrl+C arrives here as a key. prompt_toolkit's handler of the signal prints a traceback
        # if one comes just after Enter.
        with restored_on_termination(_LEAVE_PROMPT):
            return self._session.prompt(pre_run=self._start_refreshing, handle_sigint=False)

    def discard_typed_ahead(self) -> None:
        """Drop waiting keys: the rest of a paste, on a terminal without bracketed paste."""
        clear_typeahead(self._app.input)
        termios.tcflush(sys.stdin, termios.TCIFLUSH)

    def _width(self) -> int:
        return self._app.output.get_size().columns

    def _toolbar(self) -> StyleAndTextTuples:
        buffer = self._session.default_buffer
        return appearance.toolbar(buffer.document, self._tab.status(buffer), self._width())

    def _start_refreshing(self) -> None:
        self._app.create_background_task(self._keep_refreshing())

    async def _keep_refreshing(self) -> None:
        """Keeps the state in the prompt current, and prints watch events above it."""
        app, state = self._app, None
        while True:
            if state is not self._shell.state:
                state = self._shell.state
                app.invalidate()
            if self._console.holds_output and not app.renderer.waiting_for_cpr and not app.is_done:
                # run_in_terminal would turn echo on, and a key typed just then would show twice.
                app.renderer.erase()
                self._console.print_held(_EVENTS_PER_REFRESH)
                app.renderer.request_absolute_cursor_position()
                app.invalidate()
            elif self._console.holds_output:
                await app.renderer.wait_for_cpr_responses()
            await asyncio.sleep(_REFRESH_SECONDS)
