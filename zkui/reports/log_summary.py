"""The rankings of `log --summary`."""

from collections.abc import Callable, Iterator

from zkui.reports import node_changes
from zkui.reports.results import Column, Result, Table
from zkui.sources.datadir.changes.audit_log import SessionClient
from zkui.sources.datadir.changes.node_change import MissingPart
from zkui.sources.datadir.changes.summary import CountedNodes, LogSummary, PathTotals, Totals
from zkui.znodes import paths, units
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id
from zkui.znodes.text_spans import Line

_AMOUNTS = [Column(name, "number", right_aligned=True) for name in Totals._fields]


class LogSummaryReport(Result):
    def __init__(
        self,
        summary: LogSummary,
        client_of: Callable[[int], SessionClient | None],
        missing: list[MissingPart],
    ) -> None:
        self._summary, self._client_of, self._missing = summary, client_of, missing

    def _headline(self) -> str:
        totals, start, end = self._summary[:3]
        if start is None or end is None:
            return "No changes."
        return (
            f"{units.count(totals.writes, 'write')} from {units.moment(start)} to "
            f"{units.moment(end)}: {units.size(totals.bytes)} of values, and a growth of "
            f"{units.signed_size(totals.growth)} and {totals.nodes:+,} nodes."
        )

    def _notes(self) -> Iterator[str]:
        yield from map(node_changes.missing_text, self._missing)
        if unknown := self._summary.unknown_sizes:
            yield f"The growth leaves out {units.count(unknown, 'value')} of unknown old size."

    def _rankings(self) -> Iterator[tuple[str, str, list[tuple[Totals, str]]]]:
        """What is ranked, by what, and the rows."""
        for measure, ranked in self._summary.paths.items():
            yield "path", measure, [(entry.totals, _pattern(entry)) for entry in ranked]
        for measure, sessions in self._summary.sessions.items():
            yield "session", measure, [(totals, self._name(id_)) for id_, totals in sessions]

    def _name(self, session: int) -> str:
        who = node_changes.client_name(self._client_of(session))
        return node_changes.session_name(session) + (f"  [{who}]" if who else "")

    def plain(self) -> Iterator[str]:
        yield f"# {self._headline()}"
        for what, measure, rows in self._rankings():
            if rows:
                yield f"# {what}s by {measure}: {', '.join(Totals._fields)}, {what}"
            yield from ("\t".join([*map(str, totals), printable(name)]) for totals, name in rows)
        yield from (f"# {note}" for note in self._notes())

    def styled(self) -> Iterator[Line]:
        yield [(self._headline(), "plain")]
        for what, measure, rows in self._rankings():
            if rows:
                yield [("", "plain")]
                yield [(f"{what.title()}s by {measure}", "strong")]
                cells = [[*_cells(totals), name] for totals, name in rows]
                yield from Table([*_AMOUNTS, Column(what, "key")], cells, None).styled()
        yield from ([(note, "notice")] for note in self._notes())

    def json(self) -> dict[str, object]:
        summary = self._summary
        return {
            "event": "summary",
            "start": summary.start_ms,
            "end": summary.end_ms,
            **summary.totals._asdict(),
            "unknown_sizes": summary.unknown_sizes,
            "missing": list(map(node_changes.missing_json, self._missing)),
            "paths": {
                measure: [
                    {"path": e.path, "counts": e.counted, **e.totals._asdict()} for e in ranked
                ]
                for measure, ranked in summary.paths.items()
            },
            "sessions": {
                measure: [self._session_json(*entry) for entry in ranked]
                for measure, ranked in summary.sessions.items()
            },
        }

    def _session_json(self, session: int, totals: Totals) -> dict[str, object]:
        client = node_changes.client_json(self._client_of(session))
        return {"session": hex_id(session), **client, **totals._asdict()}


def _pattern(entry: PathTotals) -> str:
    if entry.counted is CountedNodes.NODE:
        return entry.path
    return paths.join(entry.path, "*" if entry.counted is CountedNodes.CHILDREN else "**")


def _cells(totals: Totals) -> list[str]:
    nodes = f"{totals.nodes:+,}" if totals.nodes else "0"
    return [f"{totals.writes:,}", units.size(totals.bytes), units.signed_size(totals.growth), nodes]
