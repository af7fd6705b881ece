"""Finds the address and user of a session, in audit logs and on a live ensemble."""

from collections.abc import Callable, Iterable
from pathlib import Path

from zkui.connections.client import Client
from zkui.sources.datadir.changes.audit_log import AuditLogs, SessionClient


class SessionClients:
    def __init__(
        self, audit_logs: Iterable[Path], live: Client | None, notice: Callable[[str], None]
    ) -> None:
        files = list(audit_logs)
        self.audit_logs = AuditLogs(files)
        self._connected = _addresses(live, notice) if live else None
        reasons = [
            *(["the audit log does not name it"] if files else []),
            *(["no member lists it now"] if live else []),
        ]
        self.unknown_address = "unknown: " + (
            ", and ".join(reasons) or "--audit-log FILE or --live TARGET may tell"
        )
        """What to say of a session that `find` does not know."""

    def find(self, session: int) -> SessionClient | None:
        audited = self.audit_logs.clients.get(session)
        if not self._connected or not (address := self._connected(session)):
            return audited
        return SessionClient((address,)).merged(audited or SessionClient())


def _addresses(client: Client, notice: Callable[[str], None]) -> Callable[[int], str | None]:
    from zkui.ensemble.client_listings import connections
    from zkui.ensemble.sessions import SessionDirectory, ask_members, nobody_answered, problem_notes

    # The directory hides failures, which would read as sessions that are gone.
    listed, problems = ask_members(client, "cons", connections)
    if not listed:
        raise nobody_answered(problems, "cons")
    for note in problem_notes(client, problems):
        notice(note)
    return SessionDirectory(client).address_of
