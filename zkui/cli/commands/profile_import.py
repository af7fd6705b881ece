"""`zkui profile import`."""

from pathlib import Path

from zkui.cli.command import cli_command
from zkui.connections.profile import Profile
from zkui.connections.profiles import summary
from zkui.errors import InputError
from zkui.shell.grammar import Arguments, Flag, Kind, Parameter
from zkui.terminal.boundary import notify
from zkui.znodes import units
from zkui.znodes.printable import printable

_FILE_HELP = "PrettyZoo's configuration, by default from ~/.prettyZoo, or Java client properties"


@cli_command(
    "zkui profile import",
    "Add profiles from another tool's file. None is overwritten.",
    Parameter("FILE", Kind.FILE, optional=True, help=_FILE_HELP),
    Flag("--name", "the profile's name, for properties", "NAME"),
    Flag("--hosts", "host:port[,...], for properties", "HOSTS"),
)
def import_(arguments: Arguments) -> None:
    from zkui.connections.importing.imported_profile import save
    from zkui.connections.importing.sources import read_connections
    from zkui.connections.profiles.file import profiles_path, read_profiles

    file = Path(arguments.words[0]) if arguments.words else None
    connections = read_connections(file, arguments.value("--name"), arguments.value("--hosts"))
    read_profiles()  # A broken profiles file is one error, not one for each connection.
    added = failed = 0
    for imported in connections:
        try:
            is_new = save(imported)
        except InputError as error:
            failed += 1
            notify(f"Skipped {imported.name}: {printable(str(error))}")
            continue
        if not is_new:
            notify(f"Kept {imported.name}, which is already there.")
            continue
        added += 1
        notify(f"Added {imported.name}: {_summary(imported.profile)}")
        for note in imported.notes:
            notify(f"  {printable(note)}")
    if added:
        count = units.count(added, "profile")
        notify(f"Saved {count} in {profiles_path()}. Check with `zkui profile test NAME`.")
    if failed:
        raise InputError(f"Skipped {failed} of {units.count(len(connections), 'connection')}.")


def _summary(profile: Profile | InputError) -> str:
    assert isinstance(profile, Profile)
    return ", ".join([summary.address(profile), *summary.marks(profile)])
