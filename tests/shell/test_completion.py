import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.releases import SYSTEM_NODE
from tests.support.transfers import save_profiles
from tests.support.trees import plant, plant_children
from zkui.connections.capabilities import Capability
from zkui.shell import partial_line, table, words
from zkui.shell.completion import complete, forget_names
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.znodes.printable import printable


@pytest.fixture
def shell(profile, client, root):
    shell = Shell(profile, StandardStreams(), client)
    shell.cwd = root
    return shell


def tab(shell, marked):
    """| marks the cursor."""
    edit = complete(shell, marked.replace("|", ""), marked.index("|")).shared
    return f"{edit.line[: edit.cursor]}|{edit.line[edit.cursor :]}" if edit else marked


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("getAc|", "getAcl |"),
        ("help pw|", "help pwd |"),
        ("get --r|", "get --raw |"),
        ("addWatch -m PERSISTENT_|", "addWatch -m PERSISTENT_RECURSIVE |"),
        pytest.param(
            "ls /zookeeper/q|", "ls /zookeeper/quota|", marks=pytest.mark.needs(Capability.QUOTAS)
        ),
        (f"ls ..{SYSTEM_NODE[:5]}|", f"ls ..{SYSTEM_NODE}|"),
        ("ls app|", "ls app/db|"),
        ("set -v 3 a| value", "set -v 3 app| value"),
        ("set -v a|", "set -v a|"),
        ("set app a|", "set app a|"),
        ("ls t|", 'ls "two w|"'),
        ('ls "two wo|"', 'ls "two words"|'),
        ("ls 'two wo|", 'ls "two words"|'),
        ("delete -- -|", "delete -- ./-R|"),
        ("setAcl app ip:10.0.0.1:r,w|", "setAcl app ip:10.0.0.1:r,world:anyone:|"),
        ("ls missing/|", "ls missing/|"),
        ("cp app pr|", "cp app ./prod:|"),
        ("cp app prod:/|", "cp app prod:/|"),
        ("ls //|", "ls //|"),
        ("# l|", "# l|"),
    ],
)
def test_what_tab_inserts(shell, other, root, before, after):
    plant(
        other, root, dict.fromkeys(["/app/db", "/two words", "/two wings", "/-R", "/prod:/a"], b"")
    )
    assert tab(shell, before) == after


def test_files_and_profiles(shell, server, config_file, tmp_path, monkeypatch):
    save_profiles(config_file, server, prod="protected: true")
    (tmp_path / "my data").mkdir()
    monkeypatch.chdir(tmp_path)
    assert tab(shell, "set a --file m|") == 'set a --file "my data/|"'
    assert tab(shell, "set a --file ~nobody-at-all/|") == "set a --file ~nobody-at-all/|"
    (item,) = complete(shell, "connect ", 8).items
    assert (item.display, item.help) == ("prod", f"{server.address}, protected")


def test_the_shared_part_counts_names_that_are_not_listed(shell, other, root):
    plant_children(other, root, 1001)
    found = complete(shell, "ls ", 3)
    assert (len(found.items), found.total, found.shared.line) == (200, 1001, "ls n0")


def test_a_closed_session_is_not_opened(shell):
    shell.close()
    assert not complete(shell, "ls /", 4).items


@given(
    st.text("ab -#'\"\\\u202e\xa0é", min_size=1, max_size=5),
    st.sampled_from(["", " value", ' "a b"', " it's"]),
)
def test_a_name_never_changes_the_meaning_of_the_line(shell, other, root, name, rest):
    other.create(f"{root}/{name}")
    forget_names()
    (item,) = complete(shell, f"set {rest}", 4).items
    other.delete(f"{root}/{name}")
    assert item.display == printable(name)
    if item.edit:
        assert printable(item.edit.line) == item.edit.line
        arguments = table.parse(shell, words.split(item.edit.line)).arguments
        assert shell.path(arguments.words[0]) == f"{root}/{name}"
        assert (arguments.words[1:], arguments.flags) == (words.split(rest), {})
    else:
        assert "\u202e" in name or {" ", "'", '"'} <= set(name)


@given(st.lists(st.sampled_from(["set", "ls", " ", "-", "v", '"', "'", "/", "="])), st.data())
def test_any_line_can_be_completed_and_hinted(shell, parts, data):
    line = "".join(parts)
    cursor = data.draw(st.integers(0, len(line)))
    partial_line.hint(line, cursor, 80)
    for item in complete(shell, line, cursor).items:
        assert not item.edit or item.edit.cursor <= len(item.edit.line)


def test_a_hint_marks_the_place_and_fits():
    usage, meaning = partial_line.hint("create /a ", 10, 40)
    assert "".join(text for text, _ in usage) == "create [flags] path [data] [acl]"
    assert ("[data]", "match") in usage
    assert meaning == "Create a node"
