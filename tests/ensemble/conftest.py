import pytest

from tests.support.waiting import PATIENCE
from zkui.ensemble import sessions
from zkui.ensemble.admin_queries import AdminQueries


@pytest.fixture(autouse=True)
def patient_queries(monkeypatch):
    """In this process, a slow member never counts as down and no cached listing grows old.

    A `zkui` process keeps its 2 s deadline, so tests run it again until every member has answered.
    """
    ask_all = AdminQueries.ask_all

    def patiently(queries, word, members, deadline=None):
        return ask_all(queries, word, members, PATIENCE)

    monkeypatch.setattr(AdminQueries, "ask_all", patiently)
    monkeypatch.setattr(sessions, "ADDRESS_SECONDS", 1000)
    monkeypatch.setattr(sessions, "DUMP_SECONDS", 1000)
