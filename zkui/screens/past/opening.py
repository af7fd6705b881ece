"""Opens a data directory above the browser, and returns from it."""

from zkui.errors import InputError
from zkui.screens.browser_base import BrowserBase
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Answers, Field, Form
from zkui.sources.location import DiskLocation, parse_file
from zkui.sources.opening import is_directory, open_side
from zkui.znodes import paths
from zkui.znodes.printable import printable

_HINT = "A server's dataDir or zoo.cfg on this machine, or a copy. zkui only reads it."


async def open_or_return(browser: BrowserBase) -> None:
    if browser.came_from:
        browser.app.clear_notifications()
        await browser.app.pop_screen()
    elif browser.data_directory:
        await _open(browser, DiskLocation(browser.data_directory))
    else:
        field = Field("Directory", placeholder="DIR, DIR@03:11 or DIR@03:11:/path")
        form = Form("Open a data directory", [field], _read, hint=_HINT)
        await browser.ask(form, lambda location: _open(browser, location))


def _read(answers: Answers) -> DiskLocation:
    if not (text := answers.texts[0].strip()):
        raise InputError("Name a data directory.")
    location = parse_file(text)
    if not is_directory(location):
        raise InputError(f"{printable(text)} is not a server's data directory.")
    return location


async def _open(browser: BrowserBase, location: DiskLocation) -> None:
    path = location.path or paths.under(browser.source.chroot, browser.selected)

    def task(operator: ScreenOperator) -> BrowserBase.OpenPast:
        with operator.job() as job:
            return BrowserBase.OpenPast(open_side(location, job).source, path)

    await browser.operate(task, browser.post_message)
