"""The commands watch and wait."""

import itertools
import json
from collections.abc import Iterator

from zkui.live.change_feed import ChangeFeed, FeedEvent, FeedEventKind
from zkui.live.watch_session import WaitResult, wait_for, watch_session
from zkui.reports.results import Result, Text
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, PATH, PATH_OR_HERE, Arguments, Flag, UsageError
from zkui.shell.node_results import data_json
from zkui.writes.preview import LineStyle, value_diff
from zkui.znodes import changes, units
from zkui.znodes.masking import Secrecy
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_MOST_NAMES = 20
_KIND_STYLES = {
    FeedEventKind.CREATED: "good",
    FeedEventKind.DELETED: "bad",
    FeedEventKind.GAP: "notice",
}
_DIFF_STYLES = {LineStyle.NEW: "good", LineStyle.OLD: "bad"}


@command(
    "watch",
    "Print changes as they happen",
    Flag("-R", "of all its descendants too"),
    Flag("--count", "end after this many changes", "N"),
    Flag("--timeout", "end after this long", "SECONDS"),
    JSON,
    PATH_OR_HERE,
)
def watch(shell: Shell, arguments: Arguments) -> None:
    path, console = shell.path_to_read(arguments.word(0)), shell.console
    count, timeout = arguments.number("--count", least=1), arguments.amount("--timeout", "seconds")
    client, seen = shell.client, 0
    with console.job(streaming=True) as job, watch_session(client, job, timeout) as session:
        feed = ChangeFeed(session, path, recursive=arguments.has("-R"))
        console.notice(" ".join([f"Watching {printable(path)}.", *feed.notes]))
        for report in feed.reports():
            shown = _ChangeResult(report)
            # One line each, even where other JSON is laid out.
            console.show(Text([json.dumps(shown.json())]) if arguments.has("--json") else shown)
            console.flush()
            seen += report.kind is not FeedEventKind.GAP
            if seen == count:
                return
            job.advance(1)


@command(
    "wait",
    "Wait until a node appears, changes or goes",
    Flag("--exists", "until it exists; the default"),
    Flag("--changed", "until it is set, created or deleted"),
    Flag("--gone", "until it does not exist"),
    Flag("--timeout", "fail after this long", "SECONDS"),
    JSON,
    PATH,
)
def wait(shell: Shell, arguments: Arguments) -> Result:
    path, timeout = shell.path_to_read(arguments.words[0]), arguments.amount("--timeout", "seconds")
    outcome, *others = [o for o in WaitResult if arguments.has(f"--{o}")] or [WaitResult.EXISTS]
    if others:
        raise UsageError("Give one of --exists, --changed and --gone.")
    client = shell.client
    shell.console.flush()
    with shell.console.job(streaming=True) as job, watch_session(client, job, timeout) as session:
        job.begin("Waiting")
        wait_for(session, path, outcome)
    return Text([], {"path": path, "event": outcome})


class _ChangeResult(Result):
    def __init__(self, report: FeedEvent) -> None:
        self._report = report

    def styled(self) -> Iterator[Line]:
        report = self._report
        count = units.count(report.missed, "more change")
        missed = f"  ({count} not seen)" if report.missed else ""
        yield [
            (f"{units.clock(report.time)} ", "muted"),
            (f"{report.kind} ", _KIND_STYLES.get(report.kind, "accent")),
            (printable(report.path), "strong"),
            (f"  {self._summary()}".rstrip(), "plain"),
            (missed, "notice"),
        ]
        if report.old and report.new and report.old[0] != report.new[0]:
            for style, text in value_diff(report.old[0], report.new[0], Secrecy.NONE):
                yield [(text, _DIFF_STYLES.get(style, "muted"))]

    def _summary(self) -> str:
        _, kind, _, old, new, _, added, removed = self._report
        if kind is FeedEventKind.GAP:
            return "out of touch with the server: changes may be missed until it has caught up"
        if kind is FeedEventKind.CHILDREN:
            names = itertools.chain((f"+{n}" for n in added), (f"-{n}" for n in removed))
            more = len(added) + len(removed) - _MOST_NAMES
            shown = printable(" ".join(itertools.islice(names, _MOST_NAMES)))
            return f"{shown} and {more:,} more" if more > 0 else shown
        if old and new:
            return changes.describe(old[0], new[0])
        if kind is FeedEventKind.DELETED:
            return f"was {changes.preview(old[0])}" if old else ""
        return changes.preview(new[0]) if new else "(its value could not be read in time)"

    def json(self) -> dict[str, object]:
        report = self._report
        entry = {"time": int(report.time * 1000), "event": report.kind, "path": report.path}
        for key, value in ("old", report.old), ("new", report.new):
            if value:
                entry[key] = data_json(value[0]) | {"version": value[1].version}
        if report.kind is FeedEventKind.CHILDREN:
            entry |= {"added": report.added, "removed": report.removed}
        return entry | ({"missed": report.missed} if report.missed else {})
