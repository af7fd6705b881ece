"""What a change of members does to the quorum, and the question whether to make it."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from zkui.connections.profile import Profile
from zkui.ensemble.quorum_change import Preview, question
from zkui.reports.members import preview_lines
from zkui.screens.dialogs.confirmation import Wording, YesOrNo
from zkui.znodes.printable import printable

_STYLES = {"strong": "bold", "muted": "$text-muted", "bad": "bold $text-error"}


class QuorumReview(YesOrNo):
    """On a protected profile, agreeing takes typing its name."""

    DEFAULT_CSS = """
    QuorumReview > .frame { width: 78; padding: 1 2; border: round $error; }
    QuorumReview #question { padding: 1 0; }
    """

    def __init__(self, preview: Preview, profile: Profile) -> None:
        super().__init__(profile.name if profile.protected else "")
        self._preview, self._profile = preview, profile

    def compose(self) -> ComposeResult:
        lines = preview_lines(self._preview)
        styled = (Content.styled(printable(text), _STYLES.get(style, "")) for text, style in lines)
        asked = printable(question(self._profile, self._preview))
        with self.frame("Change the members", self.answer_keys):
            yield Wording(
                Static(Content("\n").join(styled)), Static(asked, id="question", markup=False)
            )
            yield self.answers()
