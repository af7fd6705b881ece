"""`E`: export the selected subtree to a file."""

import re
from typing import TYPE_CHECKING

from zkui.operations.export import export_subtree
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.file_names import confirm_replacing, file_named
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.znodes import paths
from zkui.znodes.printable import printable

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    client, path = browser.client, browser.selected

    def export(operator: ScreenOperator, answers: Answers) -> None:
        file = file_named(answers.texts[0])
        no_acl, ephemeral, skip_unreadable = answers.switches
        confirm_replacing(file, operator)
        export_subtree(
            client,
            path,
            file,
            operator,
            acls=not no_acl,
            ephemeral=ephemeral,
            skip_unreadable=skip_unreadable,
        )

    stem = re.sub(r"[^\w.,-]+", "_", paths.name(path))[:80].lstrip(".") or "zookeeper"
    form = Form(
        f"Export {printable(path)}",
        [Field("File", f"{stem}.yaml")],
        lambda answers: answers if file_named(answers.texts[0]) else None,
        ("Leave out ACLs", "Include ephemeral nodes", "Skip unreadable nodes"),
        "It is written on the machine that runs zkui. A name ending in .gz is compressed.",
    )
    await browser.ask(form, lambda answers: browser.operate(lambda op: export(op, answers)))
