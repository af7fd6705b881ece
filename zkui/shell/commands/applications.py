"""The commands apps, locks, release, services and properties."""

from collections.abc import Callable

from zkui.applications import properties as spring
from zkui.applications.lock_release import RECORDED, plan_release
from zkui.applications.scan import Scan
from zkui.ensemble.sessions import SessionDirectory
from zkui.job import Job
from zkui.reports.apps import apps_report
from zkui.reports.locks import locks_report
from zkui.reports.properties import properties_report
from zkui.reports.report import Report
from zkui.reports.services import services_report
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    PATH,
    PATH_OR_HERE,
    PLAN_FLAGS,
    YES,
    Arguments,
    Flag,
    Kind,
    Parameter,
)
from zkui.shell.subtree_flags import RATE, rate
from zkui.shell.walks import fail_if_unreadable
from zkui.shell.writes import options_of
from zkui.writes.policy import write

_SETTINGS = {
    "root": Flag("--root", f"where the contexts are; {spring.ROOT} by default", "PATH", Kind.PATH),
    "default_context": Flag(
        "--default-context", f"the shared one; {spring.DEFAULT_CONTEXT} by default", "NAME"
    ),
    "separator": Flag("--separator", "between a name and a profile; a comma by default", "TEXT"),
}


def _show_scan(
    shell: Shell, arguments: Arguments, report_on: Callable[[Scan, SessionDirectory, Job], Report]
) -> None:
    scan = Scan(shell.source, shell.path_to_read(arguments.word(0)))
    with shell.console.job(rate(arguments)) as job:
        report = report_on(scan, SessionDirectory(shell.source), job)
    shell.console.answer(report, arguments.has(JSON.name))
    fail_if_unreadable(shell, sorted(scan.unreadable))


@command("apps", "Show the state of the systems under a path", RATE, JSON, PATH_OR_HERE)
def apps(shell: Shell, arguments: Arguments) -> None:
    _show_scan(shell, arguments, lambda scan, _, job: apps_report(scan, job))


@command("locks", "List locks, elections, semaphores and queues", RATE, JSON, PATH_OR_HERE)
def locks(shell: Shell, arguments: Arguments) -> None:
    _show_scan(shell, arguments, locks_report)


@command(
    "release",
    "Take a stuck lock from its holder",
    *PLAN_FLAGS,
    YES,
    PATH,
)
def release(shell: Shell, arguments: Arguments) -> None:
    options = options_of(arguments)._replace(record=RECORDED)
    path = shell.path(arguments.words[0])
    write(
        shell.client, lambda job, _: plan_release(shell.client, path, job), shell.console, options
    )


@command("services", "List the registered instances of services", RATE, JSON, PATH_OR_HERE)
def services(shell: Shell, arguments: Arguments) -> None:
    _show_scan(shell, arguments, services_report)


@command(
    "properties",
    "Show an application's effective Spring Cloud configuration",
    *_SETTINGS.values(),
    JSON,
    Parameter("app"),
    Parameter("profile", optional=True),
)
def properties(shell: Shell, arguments: Arguments) -> None:
    given = ((name, arguments.value(flag.name)) for name, flag in _SETTINGS.items())
    settings = {name: value for name, value in given if value is not None}
    application = spring.Application(arguments.words[0], arguments.word(1) or "", **settings)
    with shell.console.job() as job:
        found = spring.read_configuration(shell.source, application, job)
    shell.console.answer(properties_report(application, found), arguments.has(JSON.name))
    fail_if_unreadable(shell, found.unreadable)
