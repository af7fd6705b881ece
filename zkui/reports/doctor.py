"""The report of `doctor`: paragraphs at the shell, and a row for each case in the browser."""

import shlex
from collections.abc import Iterator

from zkui.doctor.diagnosis import Diagnosis, DoctorCase, DoctorFinding
from zkui.reports.report import Report, Row
from zkui.reports.results import Column
from zkui.sources.source import Source, server_of
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line, Span

_COLUMNS = (Column("severity"), Column("check"), Column("path"), Column("found"))


class DoctorReport(Report):
    def __init__(self, source: Source, found: Diagnosis) -> None:
        self._findings = findings = found.findings
        self._target = source.name if server_of(source) else None
        unchecked = [
            {"checks": [check.word for check in checks], "reason": reason}
            for reason, checks in found.unchecked.items()
        ]
        data = {
            "ok": not findings,
            "source": source.name,
            "path": found.top,
            "nodes": found.nodes,
            "findings": list(map(self._finding_json, findings)),
            "unchecked": unchecked,
            "notes": found.notes,
        }
        self._unchecked = {
            reason: ", ".join(check.word for check in checks)
            for reason, checks in found.unchecked.items()
        }
        rows = [row for finding in findings for row in self._rows(finding)]
        for reason, words in self._unchecked.items():
            first = words.partition(",")[0] + ("…" if "," in words else "")
            cells = [(text, "muted") for text in ("unchecked", first, "-", reason)]
            rows.append(Row(reason, cells, None, [(_unchecked_line(words, reason), "plain")]))
        super().__init__(_COLUMNS, rows, data, [_headline(source, found)], found.notes)

    def plain(self) -> Iterator[str]:
        return ("".join(text for text, _ in line) for line in self.styled())

    def styled(self) -> Iterator[Line]:
        return ([(printable(text), style) for text, style in line] for line in self._lines())

    def _lines(self) -> Iterator[Line]:
        yield list(self.headline)
        for finding in self._findings:
            title, cure = finding.check.value
            yield []
            yield [
                _severity(finding.is_problem),
                (f": {title}", "strong"),
                (f" ({finding.check.word})", "muted"),
            ]
            for case in finding.cases:
                yield [
                    (f"  {case.path}  " if case.path else "  ", "accent"),
                    (case.detail, "plain"),
                ]
            if more := _more(finding):
                yield [(f"  {more}", "muted")]
            yield [("  Cure: ", "muted"), (cure, "plain")]
            for command in filter(None, map(self._command, finding.cases)):
                yield [(f"    {command}", "good")]
        notes = [_unchecked_line(words, reason) for reason, words in self._unchecked.items()]
        notes += self.notes
        if self._findings and notes:
            yield []
        yield from ([(note, "muted")] for note in notes)

    def _rows(self, finding: DoctorFinding) -> Iterator[Row]:
        title, cure = finding.check.value
        word = finding.check.word
        for number, case in enumerate(finding.cases):
            details = [(title, "strong"), (case.detail, "plain"), (cure, "plain")]
            if command := self._command(case):
                details.append((command, "good"))
            cells = _severity(case.is_problem), word, case.path or "-", case.detail
            yield Row((word, number), cells, case.path, details)
        if more := _more(finding):
            hint = f"`doctor --top {finding.count}` lists them all.", "muted"
            yield Row(word, ["", word, (more, "muted"), ""], None, [(title, "strong"), hint])

    def _finding_json(self, finding: DoctorFinding) -> dict[str, object]:
        return {
            "check": finding.check.word,
            "severity": _severity(finding.is_problem)[0],
            **finding.check.value._asdict(),
            "count": finding.count,
            "cases": [
                {
                    "severity": _severity(case.is_problem)[0],
                    "path": case.path,
                    "detail": case.detail,
                    "command": self._command(case),
                }
                for case in finding.cases
            ],
        }

    def _command(self, case: DoctorCase) -> str | None:
        """A line for a POSIX shell. A name that is shown with escapes would be another node's."""
        if not (self._target and case.command):
            return None
        line = shlex.join(["zkui", "shell", self._target, *case.command])
        return line if printable(line) == line else None


def _headline(source: Source, found: Diagnosis) -> Span:
    findings = found.findings
    where = f"{source.name}:{found.top} ({units.count(found.nodes, 'node')})"
    if not findings:
        return f"Nothing found in {where}.", "good"
    problems = sum(finding.is_problem for finding in findings)
    counts = (problems, "problem"), (len(findings) - problems, "warning")
    total = " and ".join(units.count(number, noun) for number, noun in counts if number)
    return f"{total} in {where}.", "bad" if problems else "notice"


def _unchecked_line(words: str, reason: str) -> str:
    return f"Not checked ({words}): {reason}."


def _severity(is_problem: bool) -> Span:
    return ("problem", "bad") if is_problem else ("warning", "notice")


def _more(finding: DoctorFinding) -> str:
    rest = finding.count - len(finding.cases)
    return f"and {rest:,} more" if rest else ""
