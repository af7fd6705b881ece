"""An application's effective Spring Cloud configuration."""

from zkui.applications.properties import Application, read_configuration
from zkui.job import Job
from zkui.reports.properties import properties_report
from zkui.reports.report import Report
from zkui.screens.admin.report import ReportScreen
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.form import Answers, Field, Form

_LABELS = ("App", "Profiles", "Root", "Shared", "Separator")
# Each reading walks the contexts, so large ones must be read seldom.
_REST_FACTOR = 30


def _application(answers: Answers) -> Application:
    application = Application(*(text.strip() for text in answers.texts))
    application.contexts()
    return application


async def show_properties(browser: BrowserBase) -> None:
    async def show(application: Application) -> None:
        def read(job: Job) -> Report:
            found = read_configuration(browser.source, application, job)
            return properties_report(application, found, narrow=True)

        title = f"Properties of {application.name}"
        screen = ReportScreen(browser, title, read, rest_factor=_REST_FACTOR)
        await browser.ask(screen, browser.jump)

    guess = Application.at(browser.selected)
    form = Form(
        "Spring Cloud properties",
        [Field(label, value) for label, value in zip(_LABELS, guess, strict=True)],
        _application,
        hint="Put commas between profiles; the last wins. Shared is the default context.",
    )
    await browser.ask(form, show)
