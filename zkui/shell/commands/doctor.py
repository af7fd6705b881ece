"""The command doctor."""

from zkui.connections.request_limit import LEAST
from zkui.doctor.checks import BY_WORD, DoctorCheck
from zkui.doctor.examination import MOST_CASES, DoctorOptions, examine
from zkui.reports.doctor import DoctorReport
from zkui.reports.results import Result
from zkui.shell import subtree_flags as flags
from zkui.shell.command import TopLevel, command
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    LOG_DIR,
    MAX_BUFFER,
    PATH_OR_HERE,
    Arguments,
    Flag,
    Kind,
    Parameter,
    UsageError,
)
from zkui.shell.places import Places
from zkui.sources.opening import open_side, with_log_dir
from zkui.terminal.boundary import TROUBLE
from zkui.znodes import paths
from zkui.znodes.printable import printable

_SUMMARY = """\
Report what is about to go wrong, and how to cure it.
Exits 0 if nothing was found, 1 if something was, and 2 if the source could not be read."""


@command(
    "doctor",
    "Report what is about to go wrong, and how to cure it",
    Flag("--skip", "leave out these checks, such as secrets,acls", "CHECK", choices=tuple(BY_WORD)),
    Flag("--top", f"name this many cases of each finding; {MOST_CASES} by default", "N"),
    Flag("--quiet", "print nothing if nothing was found, for cron", short="-q"),
    MAX_BUFFER,
    flags.EXCLUDE,
    flags.RATE,
    LOG_DIR,
    JSON,
    PATH_OR_HERE,
    top_level=TopLevel(
        _SUMMARY,
        [Parameter("SOURCE", Kind.SOURCE, help="TARGET, FILE or DIR[@WHEN], and perhaps :/path")],
        failed=TROUBLE,
    ),
)
def doctor(shell: Shell, arguments: Arguments) -> Result | None:
    options = DoctorOptions(
        [_check(word) for value in arguments.flags.get("--skip", ()) for word in value.split(",")],
        flags.scope(arguments),
        arguments.number(MAX_BUFFER.name, least=LEAST),
        arguments.number("--top", least=1) or MOST_CASES,
    )
    with Places(shell) as places:
        (side,) = with_log_dir([places.source(arguments.word(0))], arguments.value(LOG_DIR.name))
        with shell.console.job(flags.rate(arguments)) as job:
            source, path = open_side(side, job)
            found = examine(source, path or paths.ROOT, options, job)
    shell.exit_status = 1 if found.findings else 0
    return None if arguments.has("--quiet") and not found.findings else DoctorReport(source, found)


def _check(word: str) -> DoctorCheck:
    if (check := BY_WORD.get(word.strip().lower())) is None:
        raise UsageError(f"--skip takes {', '.join(BY_WORD)}, not '{printable(word)}'.")
    return check
