"""The three forms of the output of `log`: a list, a list that goes on, and a summary."""

import contextlib
import functools
import json
from collections.abc import Generator, Iterable, Iterator

from zkui.errors import InputError
from zkui.job import Job
from zkui.operations.log import Entry, entries, follow, is_match, missing_parts
from zkui.reports.log_entries import LogEntries
from zkui.reports.log_summary import LogSummaryReport
from zkui.reports.results import Result, Text
from zkui.shell.context import Shell
from zkui.shell.grammar import SHOW_SECRETS, Arguments
from zkui.shell.session_clients import SessionClients
from zkui.sources.datadir.changes.history import ChangeHistory
from zkui.sources.datadir.changes.node_change import ChangeFilter
from zkui.sources.datadir.changes.session_story import SessionStory, session_story
from zkui.sources.datadir.changes.summary import summarise
from zkui.trees.search import Pattern
from zkui.znodes.masking import Masking
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id


class LogOutput:
    """One run of the command, on a directory that is open."""

    def __init__(
        self,
        shell: Shell,
        arguments: Arguments,
        history: ChangeHistory,
        path: str,
        wanted: ChangeFilter,
        clients: SessionClients,
    ) -> None:
        self._console, self._arguments, self._history = shell.console, arguments, history
        self._path, self._wanted, self._clients = path, wanted, clients

    def list_changes(self) -> None:
        def read() -> Generator[SessionStory | Entry, None, None]:
            with self._console.job(streaming=True) as job:
                job.begin("Listing")
                yield from self._stories()
                missing = missing_parts(self._history, self._wanted)
                yield from entries(self._history, self._path, self._filter(job), missing, job)
            if not job.done:
                self._console.notice(f"No change of {printable(self._path)} in them matches.")

        with contextlib.closing(read()) as found:
            self._console.answer(self._result(found))

    def follow(self) -> None:
        with self._console.job(streaming=True) as job:
            job.begin("Following")
            self._console.show(self._result(self._stories()))
            for found in follow(self._history, self._path, self._filter(job), job):
                if isinstance(found, str):
                    self._console.notice(found)
                else:
                    self._clients.audit_logs.refresh()
                    self._console.show(self._result(found))
                    self._console.flush()

    def summarise(self, most: int) -> None:
        with self._console.job() as job:
            summary = summarise(self._history, self._path, self._filter(job), most)
        missing = missing_parts(self._history, self._wanted)
        report = LogSummaryReport(summary, self._clients.find, missing)
        is_json = self._arguments.has("--json")
        self._console.answer(Text([json.dumps(report.json())]) if is_json else report)

    def _filter(self, job: Job) -> ChangeFilter:
        if (text := self._arguments.value("--grep")) is None:
            return self._wanted
        pattern = Pattern(text, is_regex=True, any_case=False)
        return self._wanted._replace(matches=functools.partial(is_match, pattern, job))

    def _stories(self) -> Iterator[SessionStory]:
        for session in filter(None, self._wanted.sessions):
            if (story := session_story(self._history, session)) is None:
                raise InputError(
                    f"{self._history.directory.name} has no session {hex_id(session)}."
                )
            yield story

    def _result(self, found: Iterable[SessionStory | Entry]) -> Result:
        masking = Masking(enabled=not self._arguments.has(SHOW_SECRETS.name))
        result = LogEntries(found, self._clients.find, self._clients.unknown_address, masking)
        return Text(map(json.dumps, result.json())) if self._arguments.has("--json") else result
