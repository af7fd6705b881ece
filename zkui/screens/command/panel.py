"""The command line, with its hint, its completions and the results above it."""

import time

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Input, Static

from zkui.screens.background import finished_within, run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.command.shell import BrowserShell
from zkui.screens.dialogs.dialog import Dialog
from zkui.shell import completion, partial_line, words
from zkui.shell.completion import Completions, Edit
from zkui.terminal.progress import describe
from zkui.widgets.choices import Choices
from zkui.widgets.line_input import LineInput
from zkui.widgets.lines import FixedLines, shorten
from zkui.widgets.transcript_view import TranscriptView
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_REDRAW_SECONDS = 0.05
_LONGEST_HINTED = 4096
_MENU_ROWS = 6
_SECONDS_TO_COMPLETE = 3.0
_OWN_ROWS = 6
"""The frame, the line, its hint and the rule above them."""


class CommandLine(LineInput):
    """The command line, which also takes a paste of several lines."""

    def __init__(self) -> None:
        super().__init__(id="line")
        self.pasted: list[str] = []
        """The lines before the one in the input. They wait for Enter too."""

    def paste_lines(self, lines: list[str]) -> None:
        start, stop = sorted(self.selection)
        before, after = self.value[:start], self.value[stop:]
        self.pasted += [before + lines[0], *lines[1:-1]]
        self.replace_all(lines[-1] + after, len(lines[-1]))

    def take_lines(self) -> list[str]:
        lines, self.pasted = [*self.pasted, self.value], []
        self.replace_all("")
        return lines


class CommandPanel(Dialog[None]):
    """The shell's dialog. It never closes by itself, or typed text would become browser keys."""

    BINDINGS = [
        Binding("enter", "run"),
        Binding("escape,ctrl+c", "cancel"),
        Binding("tab", "complete(1)"),
        Binding("shift+tab", "complete(-1)"),
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
    ]
    DEFAULT_CSS = """
    CommandPanel { align: center bottom; background: $background 30%; }
    CommandPanel > .frame {
        width: 100%; padding: 0; border: none;
        border-top: solid $primary; border-bottom: solid $primary;
    }
    CommandPanel.-protected > .frame { border-top: solid $error; border-bottom: solid $error; }
    CommandPanel > .frame TranscriptView { border-bottom: solid $foreground 25%; }
    CommandPanel Horizontal { height: 1; }
    CommandPanel #prompt { width: auto; color: $text-primary; text-style: bold; }
    CommandPanel Input { width: 1fr; }
    CommandPanel FixedLines { height: 2; }
    CommandPanel Choices { display: none; background: $surface; }
    CommandPanel Choices > .cursor { background: $primary 30%; }
    """

    def __init__(self, shell: BrowserShell) -> None:
        super().__init__(classes="-protected" if shell.browser.is_protected else "")
        self._shell = shell
        self._output, self._choices = TranscriptView(shell.transcript), Choices("choices")
        self._prompt, self._hint = Static(id="prompt", markup=False), FixedLines("hint")
        self._input = CommandLine()
        self._pasted = FixedLines("pasted")
        self._hint.can_focus = self._pasted.can_focus = False
        self._frame = self.frame(f" Command on {printable(shell.browser.source.name)} ", "")
        self._menu: Completions | None = None
        self._completed = self._draft = ""
        self._recalled = 0
        self._labels: object = None

    def compose(self) -> ComposeResult:
        with self._frame:
            yield from (self._output, self._pasted)
            yield Horizontal(self._prompt, self._input)
            yield from (self._choices, self._hint)

    def on_mount(self) -> None:
        self.set_focus(self._input)
        self._redraw()
        self.set_interval(_REDRAW_SECONDS, self._redraw)

    @on(Input.Changed)
    def _typed(self) -> None:
        if self._input.value:
            self._shell.console.last_key_at = time.monotonic()
        self._redraw()

    def _redraw(self) -> None:
        shell, output, menu = self._shell, self._output, self._open_menu()
        menu_rows = min(len(menu.items), _MENU_ROWS, self.app.size.height // 4) if menu else 0
        pasted = self._input.pasted
        pasted_rows = min(len(pasted), self.app.size.height // 4)
        self._pasted.display, self._pasted.styles.height = bool(pasted), pasted_rows
        self._pasted.show_lines([[(printable(line), "plain")] for line in pasted[:pasted_rows]])
        room = self.app.size.height - _OWN_ROWS - menu_rows - pasted_rows - 1
        rows = max(min(max(output.line_count, shell.transcript.total), room), 1)
        output.display, output.styles.height = bool(shell.transcript.total), rows + 1
        self._choices.display, self._choices.styles.height = bool(menu), menu_rows
        output.show_new_lines()
        self._hint.show_lines(self._hint_lines(menu))
        stoppable = shell.is_busy and not shell.console.is_cancelled
        keys = ["tab complete", "↑↓ recall"]
        if output.line_count > rows:
            keys.append("pgup pgdn scroll")
        labels = (
            shorten(printable(shell.cwd), 28, 26) + (" txn : " if shell.transaction else " : "),
            " · ".join([*keys, "esc stop" if stoppable else "esc close"]),
        )
        if labels != self._labels:
            self._labels = labels
            self._prompt.update(labels[0])
            self._frame.border_subtitle = f" {labels[1]} "

    def _hint_lines(self, menu: Completions | None) -> list[Line]:
        shell, line = self._shell, self._input.value[:_LONGEST_HINTED]
        cursor = min(self._input.cursor_position, len(line))
        usage, meaning = partial_line.hint(line, cursor, self._hint.text_width) or (
            [],
            "Any command of the shell. `help` lists them.",
        )
        note = (meaning, "muted")
        if pasted := self._input.pasted:
            note = (f"Enter runs these {len(pasted) + 1:,} lines; esc drops them", "notice")
        elif menu and menu.total > len(menu.items):
            note = (f"The first {len(menu.items)} of {menu.total:,}; type more of it", "muted")
        elif shell.is_busy and shell.console.is_cancelled:
            note = ("Stopping…", "notice")
        elif shell.is_busy:
            job, waiting = shell.console.current_job, len(shell.waiting)
            doing = describe(job) if job else "Running…"
            note = (f"{doing} · {waiting:,} waiting" if waiting else doing, "accent")
        return [usage, [note]]

    def _open_menu(self) -> Completions | None:
        """The list of completions, unless typing has closed it."""
        if self._input.value != self._completed:
            self._menu = None
        return self._menu

    def _put(self, edit: Edit) -> None:
        self._completed = edit.line
        self._input.replace_all(edit.line, edit.cursor)

    def action_run(self) -> None:
        self._recalled, self._menu = 0, None
        for line in filter(words.split, self._input.take_lines()):
            self._output.follow()
            self._shell.submit(line)

    def action_cancel(self) -> None:
        if self._open_menu():
            self._menu = None
        elif self._input.pasted:
            self._input.take_lines()
        elif self._shell.is_busy and not self._shell.console.is_cancelled:
            self._shell.cancel()
        else:
            self.dismiss(None)

    async def action_complete(self, step: int) -> None:
        """Complete the word. Later keys wait, so that text typed after Tab lands after it."""
        if self._open_menu():
            self.action_step(step)
            return
        line, cursor = self._input.value, self._input.cursor_position
        completing = run_in_background(
            self,
            lambda: completion.complete(self._shell, line, cursor),
            lambda found: self._show_completions(found, Edit(line, cursor)),
        )
        if not await finished_within(completing, _SECONDS_TO_COMPLETE):
            self.app.bell()

    def _show_completions(self, found: Completions, unchanged: Edit) -> None:
        self._put(found.shared or unchanged)
        if found.total > 1 or (found.items and not found.shared):
            column = max(len(item.display) for item in found.items)
            self._choices.show([f"{i.display:{column}}  {i.help}".rstrip() for i in found.items])
            self._menu = found
        self._redraw()

    def action_step(self, step: int) -> None:
        if menu := self._open_menu():
            self._choices.move_to(max(self._choices.cursor + step, -1) % len(menu.items))
            self._take_choice()
            return
        hidden = f" {words.HIDDEN}"
        kept = (line for line in reversed(self._shell.history) if not line.endswith(hidden))
        if not self._recalled:
            self._draft = self._input.value
        lines = [self._draft, *dict.fromkeys(kept)]
        self._recalled = max(min(self._recalled - step, len(lines) - 1), 0)
        self._input.replace_all(lines[self._recalled])

    @on(Choices.Chosen)
    def _take_choice(self) -> None:
        menu = self._open_menu()
        if menu and (edit := menu.items[self._choices.cursor].edit):
            self._put(edit)

    def action_page(self, pages: int) -> None:
        self._output.turn_pages(pages)


async def open_command_line(browser: BrowserBase) -> None:
    """Open the command line, with the selected node as the current one."""
    shell = browser.get_or_create(BrowserShell, lambda: BrowserShell(browser))
    shell.follow_cursor()
    await browser.app.push_screen(CommandPanel(shell))
