"""The report of the systems under a path: a line of totals for each, then its parts."""

import posixpath

from zkui.applications.overview import Condition, Overview, Part
from zkui.applications.overviews import LAYOUTS, find_overviews
from zkui.applications.scan import Scan
from zkui.job import Job
from zkui.reports.findings import cell, unreadable_note
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import paths
from zkui.znodes.text_spans import Span

_COLUMNS = (
    Column("system", "muted"),
    Column("group", "key"),
    Column("name"),
    Column("state"),
    Column("details", cut_at_end=True),
)
_STYLES = {Condition.TROUBLE: "bad", Condition.WARNING: "notice", Condition.OK: "good"}


def apps_report(scan: Scan, job: Job, *, narrow: bool = False) -> Report:
    """With `narrow`, the rows leave out what they all share, to make room for the figures."""
    found = find_overviews(scan, job)
    parts = [(system, part) for system, overview in found.items() for part in overview.parts]
    parts.sort(key=lambda pair: pair[1].condition)
    prefixes = {name: _shared_folder(one) if narrow else "" for name, one in found.items()}
    first = int(narrow and len(found) == 1)
    rows = [_row(system, part, prefixes[system], first) for system, part in parts]
    headline = [(f"{name}: {one.summary}", _STYLES[one.condition]) for name, one in found.items()]
    notes = [note for overview in found.values() for note in overview.notes]
    if not found:
        headline = [(f"No known system under {scan.top}", "strong")]
        notes = [f"Looked for {', '.join(LAYOUTS)}."]
    data = [_json(*pair) for pair in found.items()]
    return Report(_COLUMNS[first:], rows, data, headline, unreadable_note(scan.unreadable) + notes)


def _shared_folder(overview: Overview) -> str:
    groups = {part.group for part in overview.parts}
    if not groups or not all(group.startswith("/") for group in groups):
        return ""
    return posixpath.commonpath([paths.parent(group) for group in groups]).rstrip("/") + "/"


def _row(system: str, part: Part, prefix: str, first_column: int) -> Row:
    group = part.group.removeprefix(prefix) or part.group
    state = cell(part.state), _STYLES[part.condition]
    cells: list[str | Span] = [system, cell(group), cell(part.name), state, cell(part.summary)]
    details = [(f"{part.name}: {part.state}", state[1])]
    details += [(line, "plain") for line in (part.summary, *part.details) if line]
    key = system, part.group, part.name, part.path
    return Row(key, cells[first_column:], part.path, [*details, (part.path, "key")])


def _json(system: str, overview: Overview) -> dict[str, object]:
    parts = [
        {
            "group": part.group,
            "name": part.name,
            "state": part.state,
            "condition": part.condition.name.lower(),
            "path": part.path,
            **part.facts,
        }
        for part in sorted(overview.parts, key=lambda part: part.condition)
    ]
    condition = overview.condition.name.lower()
    return {"system": system, "condition": condition, "summary": overview.summary, "parts": parts}
