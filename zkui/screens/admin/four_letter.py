"""Asks for a four-letter word, runs it, and shows the replies."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding

from zkui.connections.profile import Endpoint
from zkui.ensemble import four_letter_words as words
from zkui.ensemble.admin_queries import AdminQueries
from zkui.errors import ZkuiError
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.confirmation import Question
from zkui.screens.dialogs.dialog import Dialog
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.widgets.styled_view import StyledView
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Span


class Replies(Dialog[None]):
    BINDINGS = [Binding("q", "dismiss(None)")]
    DEFAULT_CSS = """
    Replies > .frame { width: 100%; height: 100%; }
    Replies StyledView { height: 1fr; }
    """

    def __init__(
        self, queries: AdminQueries, word: words.FourLetterWord, members: Sequence[Endpoint]
    ) -> None:
        """The word runs as soon as this is shown, so it must have been confirmed."""
        super().__init__()
        self._queries, self._word, self._members = queries, word, members
        self._view = StyledView()

    def compose(self) -> ComposeResult:
        with self.frame(str(self._word), "esc close"):
            yield self._view

    def on_mount(self) -> None:
        self._view.show([("Asking…", "muted")])
        self.set_focus(self._view)
        run_in_background(self, self._ask, self._view.show)

    def _ask(self) -> list[Span]:
        lines = []
        replies = words.run(self._queries, self._word, self._members, confirmed=True)
        for member, reply in replies.items():
            lines.append((printable(str(member)), "accent"))
            if isinstance(reply, ZkuiError):
                lines.append((printable(str(reply)), "bad"))
            else:
                lines += [(printable(line.expandtabs()), "plain") for line in words.lines_of(reply)]
        return lines


async def ask_for_word(
    browser: BrowserBase,
    queries: AdminQueries,
    selected: Endpoint | None,
    everyone: Sequence[Endpoint],
) -> None:
    def read(answers: Answers) -> tuple[Replies, str | None]:
        members = [selected] if selected and not answers.switches[0] else everyone
        word = words.parse(answers.texts[0])
        return Replies(queries, word, members), words.question(queries.profile, word, members)

    async def run(outcome: tuple[Replies, str | None]) -> None:
        replies, question = outcome
        if question:
            await browser.ask(Question(question), lambda _: browser.app.push_screen(replies))
        else:
            await browser.app.push_screen(replies)

    title = printable(f"Run a word on {selected or 'every member'}")
    switches = ["On every member"] if selected else []
    field = Field("Word", placeholder="mntr")
    await browser.ask(Form(title, [field], read, switches, " ".join(words.WORDS)), run)
