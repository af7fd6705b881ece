"""Asks for a time or a zxid, and moves there."""

import time

from zkui.errors import InputError
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.sources.datadir.moments import parse_zxid, spell_spans
from zkui.znodes.when import parse_when

_FIELD = Field("When", placeholder="03:11, 2027-01-04T03:11Z, -10m, 0x1f4, start or end")


async def go_to_time(browser: BrowserBase) -> None:
    travel = browser.travel

    async def ask(held: str) -> None:
        form = Form("Go to a time", [_FIELD], _read, hint=f"It holds {held}.")
        await browser.ask(form, travel.go_to_time)

    await browser.read_then(lambda: spell_spans(travel.index.spans), ask)


def _read(answers: Answers) -> str:
    """Check only the spelling. Finding the moment may mean reading a snapshot."""
    if not (when := answers.texts[0].strip().removeprefix("@")):
        raise InputError("Give a time or a zxid.")
    if when not in ("start", "end") and parse_zxid(when) is None:
        parse_when(when, time.time())
    return when
