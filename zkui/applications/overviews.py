"""Finds the systems that live under a path, and reads the state of each."""

from collections.abc import Iterable, Iterator, Sequence

from zkui.applications.known_systems import SYSTEMS
from zkui.applications.overview import Overview
from zkui.applications.scan import Listed, Scan
from zkui.connections.errors import Refused
from zkui.job import Job
from zkui.sources.stored import StoredSource
from zkui.znodes import paths
from zkui.znodes.printable import printable

LAYOUTS = {system.name: system.layout for system in SYSTEMS if system.layout}
_WIDEST_ANCESTOR = 1_000


def find_overviews(scan: Scan, job: Job) -> dict[str, Overview]:
    """Each system's overview by its name, the worst first."""
    roots: dict[str, list[Listed]] = {name: [] for name in LAYOUTS}
    for path, names in _around(scan, job) or scan.listings(job, _claimed):
        for name, layout in LAYOUTS.items():
            if layout.claim(path, names):
                roots[name].append((path, names))
    found = {}
    for name, listed in roots.items():
        if listed and (overview := LAYOUTS[name].read(scan, listed, job)):
            scan.follow(path for path, _ in listed)
            found[name] = overview
    if found and isinstance(scan.source, StoredSource) and not scan.source.has_ephemerals:
        raise Refused(
            f"{printable(scan.source.name)} holds no ephemeral nodes, so it cannot tell which "
            f"parts of {' and '.join(found)} were running. Export with --ephemeral."
        )
    return dict(sorted(found.items(), key=lambda item: (item[1].condition, item[0])))


def _claimed(path: str, names: Sequence[str]) -> set[str]:
    return {name for layout in LAYOUTS.values() for name in layout.claim(path, names)}


def _around(scan: Scan, job: Job) -> list[Listed]:
    """The root of the system that the path lies inside, if there is one."""
    return [
        (path, names)
        for path, names in _narrow_listings(scan, paths.ancestors(scan.top), job)
        if paths.first_name(paths.relative(scan.top, path)) in _claimed(path, names)
        and scan.source.exists(scan.top)
    ]


def _narrow_listings(scan: Scan, places: Iterable[str], job: Job) -> Iterator[Listed]:
    # A scan of its own, since what is unreadable above the path is not missing from the result.
    above = Scan(scan.source, paths.ROOT)
    stats = above.stats(places, job)
    narrow = (path for path, stat in stats.items() if stat.num_children <= _WIDEST_ANCESTOR)
    return above.list_children(narrow, job)
