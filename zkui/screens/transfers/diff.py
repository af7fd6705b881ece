"""Compares the selected subtree with another path or any other source."""

import contextlib
from pathlib import Path

from zkui.connections.client import Client
from zkui.connections.locations import Location, resolve_location
from zkui.connections.profiles.secrets import look_up
from zkui.connections.stale_warning import warn_if_stale
from zkui.errors import InputError
from zkui.operations.diff import Place, compare, show_differences
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.file_names import file_named
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.znodes import paths
from zkui.znodes.printable import printable


async def diff(browser: BrowserBase) -> None:
    client, path = browser.client, browser.selected

    def read(answers: Answers) -> Place | Location | Path:
        file, place = answers.texts
        if bool(file) == bool(place):
            raise InputError("Give a file or a place.")
        if file:
            return file_named(file)
        return Place(client, paths.check(place)) if place[0] == "/" else resolve_location(place)

    def task(operator: ScreenOperator, other: Place | Location | Path) -> None:
        with contextlib.ExitStack() as stack:
            if isinstance(other, Location):
                elsewhere = Client(other.profile, look_up(other.profile, operator.ask_password))
                other = Place(stack.enter_context(elsewhere), other.path)
                warn_if_stale(elsewhere, operator.notice)
            plan = compare(Place(client, path), other, operator)
        show_differences(plan, operator)

    fields = [
        Field("File", placeholder="an export, or plain YAML"),
        Field("or place", placeholder="/path, PROFILE or PROFILE:/path"),
    ]
    form = Form(f"Compare {printable(path)} with", fields, read)
    await browser.ask(form, lambda other: browser.operate(lambda operator: task(operator, other)))
