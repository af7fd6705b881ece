"""`zkui verify`."""

from zkui.cli.command import CliCommand
from zkui.connections.profile import DEFAULT_MAX_BUFFER
from zkui.files import user_path
from zkui.shell.console import StandardStreams
from zkui.shell.grammar import JSON, LOG_DIR, MAX_BUFFER, Arguments, Kind, Parameter, UsageError
from zkui.terminal.boundary import TROUBLE

_SUMMARY = """\
Check a server's data directory: will a server start, and which moments does it hold?
Exits 0 if it is sound, 1 if there is a problem, and 2 if it could not be checked."""


def _verify(arguments: Arguments) -> int:
    from zkui.reports.verification import VerificationReport
    from zkui.sources.datadir.directory import DataDirectory
    from zkui.sources.datadir.verification import verify

    max_buffer = arguments.number(MAX_BUFFER.name, least=1) or DEFAULT_MAX_BUFFER
    name, log_dir = arguments.words[0], arguments.value(LOG_DIR.name)
    if "" in (name, log_dir):
        # An unset variable in a script must not check the working directory.
        raise UsageError("DIR must not be empty.")
    console = StandardStreams()
    with console.job():
        directory = DataDirectory(user_path(name), user_path(log_dir) if log_dir else None)
        found = verify(directory, max_buffer)
    console.answer(VerificationReport(found), arguments.has(JSON.name))
    return 1 if found.problems else 0


VERIFY = CliCommand(
    "zkui verify",
    _SUMMARY,
    LOG_DIR,
    MAX_BUFFER,
    JSON,
    Parameter("DIR", Kind.FILE, help="a data directory, one snapshot or log, or a zoo.cfg"),
    run=_verify,
    failed=TROUBLE,
)
