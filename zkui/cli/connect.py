"""`zkui connect`."""

from pathlib import Path

from zkui.cli.quick import Quick
from zkui.cli.sides import file_or_location
from zkui.errors import InputError
from zkui.shell.grammar import Arguments
from zkui.terminal.prompts import require_terminal


def _connect(arguments: Arguments) -> None:
    location = arguments.word(0)
    source = None if location is None else file_or_location(location, bare_hosts=True)
    if location is not None and source is None:
        raise InputError("The browser needs stdin for its keys. Name a file.")
    require_terminal("connect")

    from zkui.app import browse

    if isinstance(source, Path):
        from zkui.sources.export.opened import open_file
        from zkui.terminal.progress import running

        with running() as job:
            client, top = open_file(source, job)
        browse(client, top)
    else:
        profile, path = source or (None, None)
        browse(profile, path or "/")


CONNECT = Quick(
    "Browse a live ZooKeeper, or an export. With no argument, pick a profile.",
    {"[LOCATION]": "A profile or host:port[,...][/chroot], then :/path to open there; or a file."},
    (),
    _connect,
)
