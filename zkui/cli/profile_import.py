"""`zkui profile import`."""

from pathlib import Path
from typing import Annotated

import typer

from zkui.connections.profile import Profile
from zkui.connections.profiles import summary
from zkui.errors import InputError
from zkui.terminal.boundary import notify
from zkui.znodes import units
from zkui.znodes.printable import printable

_FILE_HELP = "PrettyZoo's configuration, by default from ~/.prettyZoo, or Java client properties."


def import_(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help=_FILE_HELP)] = None,
    name: Annotated[str | None, typer.Option(help="The profile's name, for properties.")] = None,
    hosts: Annotated[str | None, typer.Option(help="host:port[,...], for properties.")] = None,
) -> None:
    """Add profiles from another tool's file. None is overwritten."""
    from zkui.connections.importing.imported_profile import save
    from zkui.connections.importing.sources import read_connections
    from zkui.connections.profiles.file import profiles_path, read_profiles

    arrivals = read_connections(file, name, hosts)
    read_profiles()  # A broken profiles file is one error, not one for each connection.
    added = failed = 0
    for arrival in arrivals:
        try:
            is_new = save(arrival)
        except InputError as error:
            failed += 1
            notify(f"Skipped {arrival.name}: {printable(str(error))}")
            continue
        if not is_new:
            notify(f"Kept {arrival.name}, which is already there.")
            continue
        added += 1
        notify(f"Added {arrival.name}: {_summary(arrival.profile)}")
        for note in arrival.notes:
            notify(f"  {printable(note)}")
    if added:
        count = units.count(added, "profile")
        notify(f"Saved {count} in {profiles_path()}. Check with `zkui profile test NAME`.")
    if failed:
        raise InputError(f"Skipped {failed} of {units.count(len(arrivals), 'connection')}.")


def _summary(profile: Profile | InputError) -> str:
    assert isinstance(profile, Profile)
    return ", ".join([summary.address(profile), *summary.marks(profile)])
