import pytest

from tests.support.clients import client_of
from tests.support.waiting import PATIENCE


@pytest.fixture(autouse=True)
def patient_keys(monkeypatch):
    """On a loaded machine, keys typed ahead would miss their dialog, and Tab would give up."""
    monkeypatch.setattr("zkui.screens.browser_base._SECONDS_THAT_KEYS_WAIT", PATIENCE)
    monkeypatch.setattr("zkui.screens.command.panel._SECONDS_TO_COMPLETE", PATIENCE)


@pytest.fixture
def client(server, root):
    """Confined to `root`, so that the tree holds only the test's own nodes."""
    with client_of(server.endpoint, chroot=root, connect_timeout=PATIENCE) as client:
        yield client
