"""What `log` prints: stories of sessions, changes, gaps and damage."""

from collections.abc import Callable, Iterable, Iterator

from zkui.reports import node_changes
from zkui.reports.results import Result
from zkui.reports.session_story import story_json, story_lines
from zkui.sources.datadir.changes.audit_log import SessionClient
from zkui.sources.datadir.changes.node_change import MissingPart, NodeChange
from zkui.sources.datadir.changes.session_story import SessionStory
from zkui.znodes.masking import Masking
from zkui.znodes.text_spans import Line


class LogEntries(Result):
    """Entries that are read while they are printed. Its JSON is an object for each."""

    def __init__(
        self,
        entries: Iterable[SessionStory | NodeChange | MissingPart],
        client_of: Callable[[int], SessionClient | None],
        unknown_address: str,
        masking: Masking,
    ) -> None:
        self._masking = masking
        self._entries, self._client_of, self._unknown_address = entries, client_of, unknown_address

    def plain(self) -> Iterator[str]:
        return ("".join([text for text, _ in line]) for line in self.styled())

    def styled(self) -> Iterator[Line]:
        for entry in self._entries:
            if isinstance(entry, NodeChange):
                yield node_changes.heading(entry, self._client_of(entry.session))
                yield from node_changes.details(entry, self._masking)
            elif isinstance(entry, MissingPart):
                yield [(f"! {node_changes.missing_text(entry)}", "notice")]
            else:
                client = self._client_of(entry.session)
                yield from story_lines(entry, client, self._unknown_address, self._masking)

    def json(self) -> Iterator[dict[str, object]]:
        for entry in self._entries:
            if isinstance(entry, NodeChange):
                yield node_changes.change_json(entry, self._client_of(entry.session), self._masking)
            elif isinstance(entry, MissingPart):
                yield node_changes.missing_json(entry)
            else:
                yield story_json(entry, self._client_of(entry.session), self._masking)
