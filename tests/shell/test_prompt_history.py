import pytest

from zkui.connections.profile import Profile
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.prompt.history import LARGEST_FILE, PrivateHistory


@pytest.fixture
def history():
    return PrivateHistory(Shell(Profile("unused", ()), StandardStreams()))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "xdg/state/zkui/history"


@pytest.mark.parametrize(
    "text",
    [
        "addauth digest bob:hunter2",
        "addAuth digest bob:hunter2",
        "addauthdigest bob:hunter2",
        "# addauth digest bob:hunter2",
        "digest bob hunter2",
        "hunter2",
        "bob:hunter2",
        "set /db/password hunter2",
        "sett /db/a /hunter2",
        'create /db {"Password":"hunter2"}',
        "set /db postgres://bob:hunter2@db",
        "setAcl /a digest:bob:hunter2:r",
        "connect bob:hunter2@zk",
        "cd /db/secret\nset . hunter2",
        " ls /hunter2",
    ],
)
def test_a_credential_is_not_even_recalled(history, file, text):
    history.append_string(f"pwd\n{text}")
    assert "hunter2" not in str(history.get_strings()) + file.read_text()


@pytest.mark.parametrize(
    ("line", "saved"),
    [
        ("get /db/password", "get /db/password\n"),
        ("set /a --file a.json", "set /a --file a.json\n"),
        ("set -v 3 /a hunter2", "set -v 3 /a \n"),
        ("create /a -- -hunter2", "create /a -- \n"),
        ("set /a -hunter2", ""),
        ("txn --yes 'set /a hunter2'", "txn --yes \n"),
        ("lss /a", ""),
    ],
)
def test_values_and_typos_are_recalled_but_not_saved(history, file, line, saved):
    history.append_string(f"pwd\n{line}")
    assert history.get_strings() == ["pwd", line]
    assert file.read_text() == f"pwd\n{saved}"


def test_the_file_is_private_and_bounded(history, file):
    for number in range(200):
        history.append_string(f"ls /{'x' * 2000}{number}")
        assert file.stat().st_size <= LARGEST_FILE
        assert file.stat().st_mode & 0o777 == 0o600
    lines = list(history.load_history_strings())
    assert lines[0].endswith("x199")
    assert all(line.startswith("ls /") for line in lines)


def test_an_edited_file_is_read(history, file):
    file.parent.mkdir(parents=True)
    file.write_bytes(b"\xef\xbb\xbfls /a\r\n\r\nls \x1b[2J\r\nls /b")
    assert list(history.load_history_strings()) == ["ls /b", "ls /a"]


def test_an_unusable_file_costs_only_the_saving(history, file):
    file.mkdir(parents=True)
    history.append_string("pwd")
    assert (history.get_strings(), list(history.load_history_strings())) == (["pwd"], [])


def test_a_line_that_is_not_utf8_is_not_recalled_as_another(history, file):
    file.parent.mkdir(parents=True)
    file.write_bytes(b"\xef\xbb\xbfls /a\r\n\r\nrmr /caf\xe9\rls /b")
    assert history.load_history_strings() == ["ls /b", "ls /a"]
