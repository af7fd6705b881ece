"""Asks which charset the selected node's data is in."""

from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.znodes.codecs import charsets


async def choose_charset(browser: BrowserBase) -> None:
    path, panels = browser.selected, browser.panels
    field = Field("Charset", panels.charset or "", "GBK, Big5, Shift_JIS, ISO-8859-1, UTF-16…")
    hint = "For viewing and editing this node. Leave it empty for UTF-8."
    await browser.ask(
        Form("Read the data in another charset", [field], _read, hint=hint),
        lambda name: panels.name_charset(path, name or None),
    )


def _read(answers: Answers) -> str:
    name = answers.texts[0].strip()
    return name and charsets.check(name)
