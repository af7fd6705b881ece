"""Imports a file, or any other source, into the server."""

from pathlib import Path

from zkui.operations.transfer import import_file
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.file_names import file_named
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.writes.policy import WriteOptions
from zkui.writes.transfer_plan import TransferOptions
from zkui.znodes import acl, paths


async def import_source(browser: BrowserBase) -> None:
    selected = browser.selected

    def read(answers: Answers) -> tuple[Path, str | None, TransferOptions]:
        (file, top, fallback), (prune, no_acl) = answers
        options = TransferOptions(
            prune=prune,
            keep_acls=not no_acl,
            fallback_acl=acl.parse(fallback) if fallback else None,
        )
        return file_named(file), paths.check(top) if top else None, options

    async def go(choice: tuple[Path, str | None, TransferOptions]) -> None:
        file, top, options = choice
        await browser.operate(
            lambda operator: import_file(
                file, browser.client, top, operator, options, WriteOptions(), default_top=selected
            )
        )

    fields = [
        Field("File", placeholder="an export, or plain YAML"),
        Field("Into", placeholder="where an export came from; else the selected node"),
        Field("ACL", placeholder="for nodes whose own is masked or absent"),
    ]
    switches = ("Delete what the file does not have", "Ignore the file's ACLs")
    await browser.ask(Form("Import", fields, read, switches, "The plan is shown first."), go)
