"""Lists the ensemble's members, and adds or removes one after showing the effect on quorum."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from zkui.connections.profile import Profile
from zkui.ensemble import membership, quorum_change
from zkui.ensemble.membership import Member, Membership
from zkui.ensemble.quorum_change import Preview, question
from zkui.errors import InputError
from zkui.reports import members
from zkui.reports.members import preview_lines
from zkui.reports.report import Report, Row
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.confirmation import ScrollingText, YesOrNo
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.writes.outcome import Declined
from zkui.znodes.printable import printable

_STYLES = {"strong": "bold", "muted": "$text-muted", "bad": "bold $text-error"}


class QuorumReview(YesOrNo):
    """Shows what a change does to the quorum. On a protected profile, the user types its name."""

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
            yield ScrollingText(
                Static(Content("\n").join(styled)), Static(asked, id="question", markup=False)
            )
            yield self.answers()


async def show_members(browser: BrowserBase) -> None:
    client = browser.client
    shown: Membership | None = None

    def read(_: object) -> Report:
        nonlocal shown
        config = membership.read(client)
        report, shown = members.report(client, config), config
        return report

    async def change(config: Membership, joining: Sequence[Member], leaving: Sequence[int]) -> None:
        def task(operator: ScreenOperator) -> None:
            with operator.job():
                preview = quorum_change.preview(client, config, joining, leaving)
            if not operator.ask(lambda: QuorumReview(preview, client.profile)):
                raise Declined
            with operator.job():
                version = quorum_change.commit(client, preview).version
            operator.notice(f"Done: the configuration is now version {version}.")

        await browser.operate(task)

    async def add(_: Row | None) -> None:
        if config := shown:
            await browser.ask(_form(config), lambda member: change(config, [member], []))

    async def remove(row: Row | None) -> None:
        if shown and row and isinstance(row.key, int):
            await change(shown, [], [row.key])

    keys = [RowKey("n", "add", add, writes=True), RowKey("d", "remove", remove, writes=True)]
    await browser.ask(ReportScreen(browser, "Members", read, keys, seconds=2), browser.jump)


def _form(config: Membership) -> Form[Member]:
    def read(answers: Answers) -> Member:
        number, peers, clients = (text.strip() for text in answers.texts)
        if not (number and peers and clients):
            raise InputError("Give an id, host:quorum port:election port, and the clients' port.")
        role = ":observer" if answers.switches[0] else ""
        return quorum_change.parse_member(f"{number}={peers}{role};{clients}")

    fields = [
        Field("Id", str(max((member.id for member in config.members), default=0) + 1)),
        Field("Peers", placeholder="host:2888:3888"),
        Field("Clients", placeholder="2181, or host:2181"),
    ]
    hint = "Start the new server first. A preview follows."
    return Form("Add a member", fields, read, ["Observer: it does not vote"], hint)
