"""Puts the profiles of a configuration file beside the application's node, at APP,PROFILE."""

import glob
import shlex
from typing import TYPE_CHECKING, cast

from zkui.errors import InputError
from zkui.sources.source import Source
from zkui.sources.stored import StoredSource
from zkui.trees.subtree import S, Subtree
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.scope import Scope

if TYPE_CHECKING:
    from zkui.sources.export.file_source import FileSource


def has_profiles(subtree: Subtree[Source]) -> bool:
    source = subtree.source
    return subtree.root == paths.ROOT and isinstance(source, StoredSource) and source.has_profiles


def place_profiles(
    file: Subtree[Source], application: Subtree[S], scope: Scope
) -> tuple[Subtree[Source], Subtree[S], Scope]:
    """Both sides at the application's parent, and a scope of only the nodes that the file fills."""
    if application.root == paths.ROOT:
        raise InputError(
            f"{file.name} has Spring profiles, which go beside the application's node, at "
            "APP,PROFILE. Give that node's path, as in /config/APP, with no chroot that ends there."
        )
    source = cast("FileSource", file.source)
    placed = source.as_application(application.root)
    parent, names = placed.top, frozenset(placed.children(placed.top))
    # The user's globs and depth count from the application's node, as they do without profiles.
    globs = (
        f"{glob.escape(name)}/{each.removeprefix('/')}"
        for name in sorted(names)
        for each in scope.exclude
    )
    scope = scope._replace(
        exclude=(*scope.exclude, *globs),
        depth=None if scope.depth is None else scope.depth + 1,
        only=lambda path: path == parent or paths.first_name(paths.relative(path, parent)) in names,
    )
    is_excluded = scope.excluder(parent)
    for condition in source.conditions():
        if not (is_excluded and is_excluded(application.root + condition)):
            raise InputError(
                printable(
                    f"{file.name} has a document for '{condition[1:]}', but Spring reads only "
                    "named profiles from ZooKeeper. List the document's profiles, as in "
                    f"'dev, test', or leave it out with --exclude "
                    f"{shlex.quote('*' + glob.escape(condition))}."
                )
            )
    return file.moved_to(placed, parent), application.moved_to(application.source, parent), scope


def placed_tops(placed: Subtree[Source], scope: Scope) -> set[str]:
    """The application's node, those of its profiles, and their parent, after `place_profiles`."""
    is_excluded = scope.excluder(placed.root)
    nodes = (paths.join(placed.root, name) for name in placed.source.children(placed.root))
    return {placed.root, *(path for path in nodes if not (is_excluded and is_excluded(path)))}


def align_profiles(
    a: Subtree[Source], b: Subtree[Source], scope: Scope
) -> tuple[Subtree[Source], Subtree[Source], Scope]:
    """The two sides of a diff. Two configuration files are laid out alike as they are."""
    if has_profiles(a) and b.provenance.knows_root:
        return place_profiles(a, b, scope)
    if has_profiles(b) and a.provenance.knows_root:
        b, a, scope = place_profiles(b, a, scope)
    return a, b, scope
