"""Where a subtree goes when the user names a target and no path."""

from collections import Counter

from zkui.connections.client import Client
from zkui.errors import InputError
from zkui.sources.source import Source
from zkui.trees.subtree import Subtree
from zkui.writes.plan import Action, Plan
from zkui.znodes import paths
from zkui.znodes.printable import printable


def matching_path(subtree: Subtree[Source], other: Source) -> str:
    """The path that a bare TARGET stands for beside this subtree.

    Beside a live subtree it is the same path. Beside a file it is the place that the file came
    from, or the path that the exporter gave if that place is unknown or outside the chroot.
    """
    if not subtree.provenance.knows_root:
        raise InputError(
            f"{subtree.name} does not say where it belongs, as an export does. "
            f"Give a path, as in {other.name}:/config/application."
        )
    whole = subtree.server_root
    if subtree.is_live or not (subtree.provenance.chroot and paths.is_within(whole, other.chroot)):
        return subtree.local_root
    return paths.relative(whole, other.chroot)


def default_destination(subtree: Subtree[Source], client: Client) -> str:
    """The `matching_path`, unless the chroots make it a dangerous guess at where to write."""
    path, whole = matching_path(subtree, client), subtree.server_root
    landing = paths.under(client.chroot, path)
    if subtree.provenance.chroot is None or landing == whole:
        return path
    if not subtree.is_live:
        raise InputError(
            f"{subtree.name} was at {printable(whole)} on its server, outside the chroot "
            f"{printable(client.chroot)}. To put it in {printable(landing)}, give the path: "
            f"{client.name}:{printable(path)}."
        )
    if path == paths.ROOT and paths.is_within(whole, client.chroot):
        raise InputError(
            f"The source is {printable(whole)} on its server, and {client.name} has another "
            f"chroot, so give the path: {client.name}:"
            f"{printable(paths.relative(whole, client.chroot))} is the same place, and "
            f"{client.name}:/ is {printable(landing)}."
        )
    return path


def chroot_notes(source: Subtree[Source], target: Subtree[Client]) -> list[str]:
    """A note with both whole paths, if the two sides have different chroots."""
    if source.provenance.chroot in (None, target.source.chroot):
        return []
    origin = "The source is" if source.is_live else "The source was at"
    return [
        f"{origin} {printable(source.server_root)} on its server, and goes to "
        f"{printable(target.server_root)} on this one."
    ]


def require_own_applications(plan: Plan, names: list[str], file: str, client: Client) -> None:
    """Refuse to prune a top-level node that is not among the file's `names`.

    A version 1 export or a dump starts at `/` under any chroot, so the node may be another
    application's.
    """
    known = set(names)
    for change in reversed(plan.changes):
        if change.action is Action.DELETE and (name := paths.first_name(change.path)) not in known:
            raise InputError(
                f"{file} does not say whether it was made under a chroot, "
                f"and --prune would delete /{printable(name)}. Give the path that it came "
                f"from: {client.name}:/CHROOT, or {client.name}:/ if it holds the whole ensemble."
            )


def require_common_node(plan: Plan, tops: set[str], file: str, target: str) -> None:
    """Refuse to replace a tree with a smaller file that has nothing in common with it.

    Any stray text, such as an error message, may be valid configuration. The `tops` are the nodes
    that the file is put into, which match whatever it holds.
    """
    actions = Counter(change.action for change in plan.changes)
    existing = tops - {change.path for change in plan.changes if change.action is Action.CREATE}
    is_related = plan.unchanged > len(existing) or actions[Action.SET_DATA]
    if not is_related and actions[Action.DELETE] > actions[Action.CREATE]:
        raise InputError(
            f"{file} has no key in common with {printable(target)}, so --prune would delete all "
            f"{actions[Action.DELETE]:,} nodes there. Check that it is the right file, and not an "
            "error page. If it is right, import it without --prune first."
        )


def require_common_name(plan: Plan, folder: Subtree[Source], target: Subtree[Client]) -> None:
    """Refuse to replace a tree with an unrelated folder, such as the one above the right one."""
    if any(change.action is Action.DELETE for change in plan.changes):
        names = set(folder.source.children(folder.root))
        if names.isdisjoint(target.source.children(target.root)):
            raise InputError(
                f"{printable(folder.name)} has no name in common with {printable(target.name)}, so "
                "--prune would delete everything there. If it is the right folder, import it "
                "without --prune first."
            )
