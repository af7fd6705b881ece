"""`zkui connect`."""

from zkui.cli.command import cli_command
from zkui.errors import InputError
from zkui.shell.grammar import Arguments, Kind, Parameter
from zkui.sources.location import DiskLocation, parse_source
from zkui.terminal.prompts import require_terminal
from zkui.znodes import paths

_HELP = "a profile, host:port[,...][/chroot] or a file, then :/path to open there"


@cli_command(
    "zkui connect",
    "Browse a live ZooKeeper, or an export. With no argument, pick a profile.",
    Parameter("SOURCE", Kind.SOURCE, optional=True, help=_HELP),
)
def connect(arguments: Arguments) -> None:
    location = parse_source(arguments.words[0]) if arguments.words else None
    if isinstance(location, DiskLocation) and location.file is None:
        raise InputError("The browser needs stdin for its keys. Name a file.")
    require_terminal("connect")

    from zkui.app import browse

    if isinstance(location, DiskLocation):
        from zkui.sources.opening import open_side
        from zkui.terminal.progress import running

        with running() as job:
            source, top = open_side(location, job)
        browse(source, top or paths.ROOT)
    else:
        profile, path = location or (None, None)
        browse(profile, path or paths.ROOT)
