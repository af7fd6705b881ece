"""`7`: the service instances under the selected node."""

from typing import TYPE_CHECKING

from zkui.reports.services import services_report
from zkui.screens.admin.scan_report import ScanScreen

if TYPE_CHECKING:
    from zkui.screens.browser import Browser


async def start(browser: "Browser") -> None:
    await browser.ask(ScanScreen(browser, "Services", services_report), browser.jump)
