"""Imports a file, or any other source, into the server."""

from zkui.connections.locations import Location
from zkui.operations.transfer import transfer_tree
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.screens.transfers.source_field import SOURCE_FIELD, connected, source_named
from zkui.sources.location import DiskLocation
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions
from zkui.znodes import acl, paths

_Choice = tuple[Location | DiskLocation, str | None, TransferOptions]


async def import_source(browser: BrowserBase) -> None:
    selected = browser.selected

    def read(answers: Answers) -> _Choice:
        (named, top, fallback), (prune, no_acl) = answers
        options = TransferOptions(
            prune=prune,
            keep_acls=not no_acl,
            fallback_acl=acl.parse(fallback) if fallback else None,
        )
        return source_named(named), paths.check(top) if top else None, options

    def task(operator: ScreenOperator, choice: _Choice) -> None:
        location, top, options = choice
        with connected(location, operator) as side:
            transfer_tree(
                side, browser.client, top, operator, options, WriteOptions(), default_top=selected
            )

    fields = [
        SOURCE_FIELD,
        Field("Into", placeholder="where an export came from; else the selected node"),
        Field("ACL", placeholder="for nodes whose own is masked or absent"),
    ]
    switches = ("Delete what the source does not have", "Ignore the source's ACLs")
    form = Form("Import", fields, read, switches, "The plan is shown first.")
    await browser.ask(form, lambda choice: browser.operate(lambda op: task(op, choice)))
