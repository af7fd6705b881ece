"""The report of an application's effective properties, and where each comes from."""

from zkui.applications.properties import Application, Configuration, PropertyValue, is_tied
from zkui.reports.findings import cell, unreadable_note
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import paths, units

_COLUMNS = (Column("key", "key"), Column("value"), Column("from"), Column("overrides", "muted"))


def properties_report(
    application: Application, found: Configuration, *, narrow: bool = False
) -> Report:
    """A `narrow` table names contexts, and leaves the whole paths to each row's details."""
    keys = sorted(found.values.items())
    data = (
        {
            "key": key,
            **_json(values[0]),
            "overrides": [_json(one) for one in values[1:]],
            "tied": is_tied(values),
        }
        for key, values in keys
    )
    count = units.count(len(keys), "property", "properties")
    headline = [(f"{count} from {' > '.join(found.contexts)}", "strong")]
    notes = [f"{note} More may be set there." for note in unreadable_note(found.unreadable)]
    if tied := [key for key, values in keys if is_tied(values)]:
        notes.append(f"Set twice in one context, so either may win: {cell(', '.join(tied))}")
    own = application._replace(default_context="").contexts()
    if not any(context in found.contexts for context in own):
        headline.append((f"{own[-1]} does not exist, so these are only the defaults.", "notice"))
    return Report(_COLUMNS, [_row(*item, narrow) for item in keys], data, headline, notes)


def _json(one: PropertyValue) -> dict[str, object]:
    return {"value": one.value, "path": one.path}


def _row(key: str, values: list[PropertyValue], narrow: bool) -> Row:
    first = values[0]
    value = ("unreadable", "bad") if first.value is None else first.value
    origin, *overridden = [paths.name(one.context) if narrow else one.path for one in values]
    details = [(f"{first.path} = {_shown(first)}", "plain")]
    details += [(f"overrides {one.path} = {_shown(one)}", "muted") for one in values[1:]]
    return Row(key, [key, value, origin, " ".join(overridden)], first.path, details)


def _shown(one: PropertyValue) -> str:
    return "(unreadable)" if one.value is None else cell(one.value)
