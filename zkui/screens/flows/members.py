"""`5`: the membership, and adding or removing a member."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from zkui.ensemble import membership, quorum_change
from zkui.ensemble.membership import Member, Membership
from zkui.errors import InputError
from zkui.reports import members
from zkui.reports.report import Report, Row
from zkui.screens.admin.quorum_review import QuorumReview
from zkui.screens.admin.report import ReportScreen, RowKey
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.writes.outcome import Declined

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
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
        role = ":observer" * answers.switches[0]
        return quorum_change.parse_member(f"{number}={peers}{role};{clients}")

    fields = [
        Field("Id", str(max((member.id for member in config.members), default=0) + 1)),
        Field("Peers", placeholder="host:2888:3888"),
        Field("Clients", placeholder="2181, or host:2181"),
    ]
    hint = "Start the new server first. A preview follows."
    return Form("Add a member", fields, read, ["Observer: it does not vote"], hint)
