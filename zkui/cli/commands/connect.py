"""`zkui connect`."""

from zkui.cli.command import cli_command
from zkui.errors import InputError
from zkui.shell.grammar import LOG_DIR, Arguments, Kind, Parameter
from zkui.sources.location import DiskLocation, parse_source
from zkui.sources.opening import open_side, with_log_dir
from zkui.terminal.prompts import require_terminal
from zkui.znodes import paths

_HELP = "a profile, host:port[,...][/chroot], FILE or DIR[@WHEN], then :/path to open there"


@cli_command(
    "zkui connect",
    "Browse a live ZooKeeper, files or a data directory. With no argument, pick a profile.",
    LOG_DIR,
    Parameter("SOURCE", Kind.SOURCE, optional=True, help=_HELP),
)
def connect(arguments: Arguments) -> None:
    location = parse_source(arguments.words[0]) if arguments.words else None
    [location] = with_log_dir([location], arguments.value(LOG_DIR.name))
    if isinstance(location, DiskLocation) and location.file is None:
        raise InputError("The browser needs stdin for its keys. Name a file.")
    require_terminal("connect")

    from zkui.app import browse

    if isinstance(location, DiskLocation):
        from zkui.terminal.progress import running

        with running() as job:
            source, top = open_side(location, job)
        browse(source, top or paths.ROOT)
    else:
        profile, path = location or (None, None)
        browse(profile, path or paths.ROOT)
