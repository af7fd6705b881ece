"""The report of an application's effective properties, and where each comes from."""

from zkui.applications.properties import (
    Application,
    Configuration,
    Loading,
    PropertyValue,
    in_order,
    is_tied,
)
from zkui.reports.findings import cell, unreadable_note
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.znodes import paths, units
from zkui.znodes.text_spans import Span

_COLUMNS = (Column("key", "key"), Column("value"), Column("from"), Column("overrides", "muted"))
_LOADINGS = {Loading.BOOTSTRAP: "a bootstrap file", Loading.IMPORT: "spring.config.import"}


def properties_report(
    application: Application, found: Configuration, *, narrow: bool = False
) -> Report:
    """A `narrow` table names contexts, and leaves the whole paths to each row's details."""
    orders = {loading: application.contexts(loading) for loading in Loading}
    rows, data, differing, tied = [], [], 0, []
    for key, values in sorted(found.values.items()):
        ranked = {loading: in_order(values, contexts) for loading, contexts in orders.items()}
        if ranked[Loading.BOOTSTRAP][:1] == ranked[Loading.IMPORT][:1]:
            rows.append(_row(key, values, narrow))
        else:
            differing += 1
            rows += [_row(key, ranked[loading], narrow, loading) for loading in Loading]
        if either_tied := any(map(is_tied, ranked.values())):
            tied.append(key)
        data.append(
            {
                "key": key,
                **_json(values[0]),
                "overrides": [_json(one) for one in values[1:]],
                "tied": either_tied,
                **{way.value: _json(them[0]) if them else None for way, them in ranked.items()},
            }
        )
    count = units.count(len(data), "property", "properties")
    headline = [(f"{count} from {' > '.join(found.contexts)}", "strong")]
    notes = [f"{note} More may be set there." for note in unreadable_note(found.unreadable)]
    if tied:
        notes.append(f"Set twice in one context, so either may win: {cell(', '.join(tied))}")
    own = application._replace(default_context="").contexts()
    if not any(context in found.contexts for context in own):
        headline.append((f"{own[-1]} does not exist, so these are only the defaults.", "notice"))
    if not differing:
        return Report(_COLUMNS, rows, data, headline, notes)
    keys = units.count(differing, "key")
    headline.append((f"For {keys}, the winner depends on how Spring loads them.", "notice"))
    for loading, contexts in orders.items():
        names = " > ".join(paths.name(one) for one in contexts if one in found.contexts)
        notes.append(f"With {_LOADINGS[loading]}: {names or 'none of them'}")
    rows = [row._replace(cells=[*row.cells, ""][: len(_COLUMNS) + 1]) for row in rows]
    return Report((*_COLUMNS, Column("with", "notice")), rows, data, headline, notes)


def _json(one: PropertyValue) -> dict[str, object]:
    return {"value": one.value, "path": one.path}


def _row(
    key: str, values: list[PropertyValue], narrow: bool, loading: Loading | None = None
) -> Row:
    """The row of a key, or of a key under one `loading`."""
    way: list[str | Span] = [loading.value] if loading else []
    details = [(f"With {_LOADINGS[loading]}:", "notice")] if loading else []
    if not values:
        details.append(("It is not set.", "plain"))
        return Row((key, loading), [key, ("not set", "muted"), "", "", *way], None, details)
    first = values[0]
    value = ("unreadable", "bad") if first.value is None else first.value
    origin, *overridden = [paths.name(one.context) if narrow else one.path for one in values]
    details.append((f"{first.path} = {_shown(first)}", "plain"))
    details += [(f"overrides {one.path} = {_shown(one)}", "muted") for one in values[1:]]
    cells = [key, value, origin, " ".join(overridden), *way]
    return Row((key, loading), cells, first.path, details)


def _shown(one: PropertyValue) -> str:
    return "(unreadable)" if one.value is None else cell(one.value)
