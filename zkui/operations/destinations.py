"""Where a subtree goes when the user names a target and no path."""

from zkui.connections.client import Client
from zkui.errors import InputError
from zkui.sources.export.contents import FileContents
from zkui.writes.plan import Action, Plan
from zkui.znodes import paths
from zkui.znodes.printable import printable


def recorded_root(snapshot: FileContents, client: Client) -> str:
    """The client's path for the place that the file came from.

    Where that is unknown or outside its chroot, it is the path that the exporter gave.
    """
    if not snapshot.knows_root:
        raise InputError(
            f"{snapshot.name} does not say where it belongs, as an export does. "
            f"Give a path, as in {client.profile.name}:/config/application."
        )
    chroot = client.profile.chroot
    if snapshot.chroot is None or not paths.is_within(snapshot.server_root, chroot):
        return snapshot.root
    return paths.relative(snapshot.server_root, chroot)


def restore_path(snapshot: FileContents, client: Client) -> str:
    """Like `recorded_root`, but never another place than the one that the file came from."""
    path, profile = recorded_root(snapshot, client), client.profile
    whole = paths.under(profile.chroot, path)
    if snapshot.chroot is not None and whole != snapshot.server_root:
        raise InputError(
            f"{snapshot.name} was exported from {printable(snapshot.server_root)}, which is "
            f"outside the chroot {printable(profile.chroot)}. To put it in {printable(whole)}, "
            f"give the path: {profile.name}:{printable(path)}."
        )
    return path


def require_own_applications(plan: Plan, names: set[str], file: str, client: Client) -> None:
    """Refuse to prune a top-level node that is not among a version 1 export's `names`.

    Such a file says `root: /` under any chroot, so the node may be another application's.
    """
    for change in reversed(plan.changes):
        if change.action is Action.DELETE and (name := paths.first_name(change.path)) not in names:
            target = client.profile.name
            raise InputError(
                f"{file} is a version 1 export, which does not say whether it was made under a "
                f"chroot, and --prune would delete /{printable(name)}. Give the path that it came "
                f"from: {target}:/CHROOT, or {target}:/ if it holds the whole ensemble."
            )


def same_path(origin: Client, root: str, client: Client) -> str:
    """The source's path, for a copy or a move, unless the two chroots make it mean two places."""
    ours, theirs = origin.profile.chroot, client.profile.chroot
    whole = paths.under(ours, root)
    if ours != theirs and paths.is_within(whole, theirs):
        name = client.profile.name
        raise InputError(
            f"The source is {printable(whole)} on its server, and {name} has another chroot, so "
            f"give the path: {name}:{printable(paths.relative(whole, theirs))} is the same place, "
            f"and {name}:{printable(root)} is {printable(paths.under(theirs, root))}."
        )
    return root
