"""An application's effective properties, and where each comes from."""

from zkui.applications.properties import Application, Configuration, PropertySource, is_tied
from zkui.reports.findings import cell, unreadable_note
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import paths, units

_COLUMNS = (Column("key", "key"), Column("value"), Column("from"), Column("overrides", "muted"))


def properties_report(
    application: Application, found: Configuration, *, narrow: bool = False
) -> Report:
    """A `narrow` table names contexts, and leaves the whole paths to each row's details."""
    keys = sorted(found.sources.items())
    data = (
        {
            "key": key,
            **_json(sources[0]),
            "overrides": [_json(source) for source in sources[1:]],
            "tied": is_tied(sources),
        }
        for key, sources in keys
    )
    count = units.count(len(keys), "property", "properties")
    headline = [(f"{count} from {' > '.join(found.contexts)}", "strong")]
    notes = [f"{note} More may be set there." for note in unreadable_note(found.unreadable)]
    if tied := [key for key, sources in keys if is_tied(sources)]:
        notes.append(f"Set twice in one context, so either may win: {cell(', '.join(tied))}")
    own = application._replace(default_context="").contexts()
    if not any(context in found.contexts for context in own):
        headline.append((f"{own[-1]} does not exist, so these are only the defaults.", "notice"))
    return Report(_COLUMNS, [_row(*item, narrow) for item in keys], data, headline, notes)


def _json(source: PropertySource) -> dict[str, object]:
    return {"value": source.value, "path": source.path}


def _row(key: str, sources: list[PropertySource], narrow: bool) -> Row:
    first = sources[0]
    value = ("unreadable", "bad") if first.value is None else first.value
    origin, *overridden = [paths.name(one.context) if narrow else one.path for one in sources]
    details = [(f"{first.path} = {_shown(first)}", "plain")]
    details += [(f"overrides {one.path} = {_shown(one)}", "muted") for one in sources[1:]]
    return Row(key, [key, value, origin, " ".join(overridden)], first.path, details)


def _shown(source: PropertySource) -> str:
    return "(unreadable)" if source.value is None else cell(source.value)
