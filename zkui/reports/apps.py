"""The report of the systems under a path: a line of totals for each, then its parts."""

from zkui.applications.overview import Condition, Overview, Part
from zkui.applications.overviews import LAYOUTS, find_overviews
from zkui.applications.scan import Scan
from zkui.job import Job
from zkui.reports.findings import cell, unreadable_note
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes.text_spans import Span

_COLUMNS = (
    Column("system", "muted"),
    Column("group", "key"),
    Column("name"),
    Column("state"),
    Column("details"),
)
_STYLES = {Condition.TROUBLE: "bad", Condition.WARNING: "notice", Condition.OK: "good"}


def apps_report(scan: Scan, job: Job) -> Report:
    found = find_overviews(scan, job)
    parts = [(system, part) for system, overview in found.items() for part in overview.parts]
    rows = [_row(*pair) for pair in sorted(parts, key=lambda pair: pair[1].condition)]
    headline = [(f"{name}: {one.summary}", _STYLES[one.condition]) for name, one in found.items()]
    notes = [note for overview in found.values() for note in overview.notes]
    if not found:
        headline = [(f"No known system under {scan.top}", "strong")]
        notes = [f"Looked for {', '.join(LAYOUTS)}."]
    data = [_json(*pair) for pair in found.items()]
    return Report(_COLUMNS, rows, data, headline, unreadable_note(scan.unreadable) + notes)


def _row(system: str, part: Part) -> Row:
    state = cell(part.state), _STYLES[part.condition]
    cells: list[str | Span] = [system, cell(part.group), cell(part.name), state, cell(part.summary)]
    details = [(f"{part.name}: {part.state}", state[1])]
    details += [(line, "plain") for line in (part.summary, *part.details) if line]
    key = system, part.group, part.name, part.path
    return Row(key, cells, part.path, [*details, (part.path, "key")])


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
