"""Exports the selected subtree to a file."""

import re

from zkui.operations.export import export_tree
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form, confirm_replacing, file_named
from zkui.sources.opening import Place
from zkui.znodes import paths
from zkui.znodes.printable import printable


async def export(browser: BrowserBase) -> None:
    source, path = browser.source, browser.selected

    def task(operator: ScreenOperator, answers: Answers) -> None:
        file = file_named(answers.texts[0])
        no_acl, ephemeral, skip_unreadable = answers.switches
        confirm_replacing(file, operator)
        export_tree(
            Place(source, path),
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
    await browser.ask(form, lambda answers: browser.operate(lambda op: task(op, answers)))
