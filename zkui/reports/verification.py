"""What `zkui verify` prints."""

from collections.abc import Iterator

from zkui.reports.results import Result
from zkui.sources.datadir.moments import Moment
from zkui.sources.datadir.verification import Severity, Verification
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id
from zkui.znodes.text_spans import Line, Span


class VerificationReport(Result):
    def __init__(self, verification: Verification) -> None:
        self._found = verification

    def styled(self) -> Iterator[Line]:
        found = self._found
        yield [self._verdict()]
        for severity, text in found.findings:
            style = "bad" if severity is Severity.PROBLEM else "notice"
            yield [(f"  {severity}: ", style), (printable(text), "plain")]
        yield []
        moments = [str(span) for span in found.moments] or ["none that is exact"]
        for number, text in enumerate(moments):
            yield _row("" if number else "Moments", text)
        yield _row("Snapshots", self._files("snapshot"))
        logged = sum(each.count or 0 for each in found.files if each.kind == "log")
        yield _row("Logs", f"{self._files('log')} ({units.count(logged, 'transaction')})")
        if found.digests_matched:
            times = units.count(len(found.digests_matched), "moment")
            yield _row(
                "Digest",
                f"equal to the server's at {times}, up to {hex_id(found.digests_matched[-1])}",
            )
        else:
            yield _row("Digest", "not confirmed: that needs an exact moment and 3.6 or later")

    def json(self) -> object:
        found, start = self._found, self._found.start
        return {
            "ok": not found.problems,
            "start": {
                "will_start": start.will_start,
                "is_complete": start.is_complete,
                "snapshot": start.snapshot.path.name if start.snapshot else None,
                "zxid": None if start.zxid is None else hex_id(start.zxid),
            },
            "findings": [finding._asdict() for finding in found.findings],
            "moments": [
                {"first": _moment(span.first), "last": _moment(span.last)} for span in found.moments
            ],
            "digests_matched": list(map(hex_id, found.digests_matched)),
            "files": [
                {"name": file.path.name, "kind": kind, "state": state, "count": count}
                for file, kind, state, count in found.files
            ],
        }

    def _verdict(self) -> Span:
        start = self._found.start
        if start.zxid is None:
            return "A server will not start from this.", "bad"
        origin = printable(start.snapshot.path.name) if start.snapshot else "an empty tree"
        verdict = f"A server will start from {origin} and reach {hex_id(start.zxid)}"
        if start.losses:
            return f"{verdict}, but with data lost or wrong.", "bad"
        if start.risks:
            return f"{verdict}, but may lose data.", "bad"
        return f"{verdict}.", "good"

    def _files(self, kind: str) -> str:
        states = [each.state for each in self._found.files if each.kind == kind]
        counts = (f"{states.count(state):,} {state}" for state in sorted(set(states)))
        return ", ".join(counts) or "none"


def _row(heading: str, text: str) -> Line:
    return [(f"{heading:11}", "muted"), (text, "plain")]


def _moment(moment: Moment) -> dict[str, object]:
    return {"zxid": hex_id(moment.zxid), "time": moment.time}
