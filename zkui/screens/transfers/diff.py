"""Compares the selected subtree with another path or any other source."""

from zkui.connections.locations import Location
from zkui.errors import InputError
from zkui.operations.diff import compare, show_differences
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.screens.transfers.source_field import SOURCE_FIELD, connected, source_named
from zkui.sources.opening import Place, Side
from zkui.znodes import paths
from zkui.znodes.printable import printable


async def diff(browser: BrowserBase) -> None:
    source, path = browser.source, browser.selected

    def read(answers: Answers) -> Location | Side:
        named, place = answers.texts
        if bool(named) == bool(place):
            raise InputError("Give a source or a path.")
        if place.startswith("/"):
            return Place(source, paths.check(place))
        return source_named(named or place)

    def task(operator: ScreenOperator, location: Location | Side) -> None:
        with connected(location, operator) as other:
            plan = compare(Place(source, path), other, operator)
        show_differences(plan, operator)

    # In the first field, a word that starts with a slash is a file.
    fields = [SOURCE_FIELD, Field("or path", placeholder="/path in this tree")]
    form = Form(f"Compare {printable(path)} with", fields, read)
    await browser.ask(form, lambda other: browser.operate(lambda operator: task(operator, other)))
