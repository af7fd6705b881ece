import sys

import pytest

from tests.support.prompt import CTRL_C, CTRL_D, CTRL_R, RIGHT, UP, Prompt
from tests.support.releases import SYSTEM_NODE
from tests.support.transfers import save_profiles
from tests.support.trees import plant, plant_children

# zkui with three more commands: one that crashes, one that never ends, and a quiet search.
WITH_ODD_COMMANDS = (
    sys.executable,
    "-c",
    """
import itertools, sys, time
from zkui.__main__ import main
from zkui.shell import table
from zkui.shell.command import Command
from zkui.reports.results import Text

def search(shell):
    with shell.console.job(streaming=True) as job:
        yield from (f"match {n}" for n in range(100))
        while True:
            job.pace(1)
            time.sleep(0.01)

for name, run in {
    "crash": lambda *_: 1 / 0,
    "endless": lambda *_: Text(f"line {n}" for n in itertools.count()),
    "search": lambda shell, _: Text(search(shell)),
}.items():
    table.COMMANDS[name] = lambda made=Command(name, "", run=run): made
sys.exit(main())
""",
)


@pytest.fixture
def start(server):
    started = []

    def start(target=server.address, **options):
        started.append(Prompt(target, **options))
        return started[-1]

    yield start
    for prompt in started:
        prompt.child.close(force=True)


@pytest.fixture
def prompt(start, root):
    prompt = start().ready()
    prompt.run(f"cd {root}")
    return prompt


def test_it_shows_where_it_is_and_quits(prompt, server, root):
    assert prompt.line == f"{server.address} (connected) {root}>"
    prompt.run("get missing")
    prompt.type(CTRL_D)
    assert prompt.status() == 0


def test_it_fails_clearly_if_it_cannot_connect(start, relay):
    relay.cut(stay_down=True)
    prompt = start(relay.address)
    assert prompt.status() == 1
    assert "Cannot connect" in prompt.text


def test_it_names_a_missing_chroot_and_can_make_it(start, server, other, root):
    prompt = start(f"{server.address}{root}/new").ready()
    assert f"The chroot {root}/new does not" in prompt.text
    prompt.run("create / made")
    assert other.get(f"{root}/new")[0] == b"made"


def test_the_state_is_kept_current(start, relay):
    prompt = start(str(relay.endpoint)).ready()
    prompt.type("ls /zoo", "ls /zoo")
    relay.cut(stay_down=True)
    prompt.sees("(reconnecting) /> ls /zoo")
    relay.resume()
    prompt.sees("(connected) /> ls /zoo")


@pytest.mark.parametrize(("no_color", "colour"), [("", "red"), ("1", "default")])
def test_a_protected_profile_stands_out(start, server, config_file, no_color, colour):
    save_profiles(config_file, server, prod="protected: true")
    prompt = start("prod", NO_COLOR=no_color).ready()
    prompt.run("stat --json /")
    assert prompt.colour_of("prod protected") == colour
    assert (prompt.colour_of('"cZxid"') == "default") == bool(no_color)


def test_hints_and_highlighting_follow_the_line(prompt):
    prompt.type("delete -q -v ")
    prompt.sees("-v: only if it is at this version")
    assert prompt.lines[-2].startswith("delete [-v version]")
    assert prompt.colour_of("-q") == "red"


def test_tab_completes_and_offers_a_menu(prompt, other, root):
    plant(other, root, {"/two words/inner": b"found", "/two wings": b""})
    prompt.type("get t\t", 'get "two w"')
    prompt.sees("two wings")
    prompt.type("\t\t", 'get "two words"')
    prompt.type("/\t", 'get "two words/inner"')
    prompt.enter()
    assert "found" in prompt.lines


def test_typing_goes_on_while_the_server_is_silent(start, relay):
    prompt = start(str(relay.endpoint)).ready()
    relay.stall()
    prompt.type("ls /zoo\t")
    prompt.sees("Looking…")
    prompt.type("more", "ls /zoomore")
    prompt.enter(CTRL_C)
    prompt.run("pwd")
    assert "/" in prompt.lines


def test_a_watch_event_leaves_the_line_whole(prompt, other, root):
    prompt.run("get -w .")
    prompt.type("create half", "create half")
    other.set(root, b"new")
    prompt.sees("NodeDataChanged")
    prompt.type("way", f"{root}> create halfway")
    assert prompt.text.count("create half") == 1
    prompt.enter()
    assert other.exists(f"{root}/halfway")


def test_ctrl_c_clears_a_line_and_cancels_a_command(prompt, other, root):
    prompt.run("create -e mine")
    prompt.type("create unwanted")
    prompt.enter(CTRL_C)
    prompt.type("deleteall .\r", "[y/N]")
    prompt.enter(CTRL_C)
    prompt.run("pwd")
    assert other.get_children(root) == ["mine"]


def test_a_paste_runs_in_turn_until_a_vital_failure(prompt, other, root):
    prompt.paste("create a\r\nget missing\r\n\r\n# why\r\ncreate a/b\r\ncd gone\r\ncreate c\r\n")
    assert not other.get_children(root)
    prompt.enter()
    assert "1 of the 5 lines did not run" in prompt.text
    assert other.get_children(root) == ["a"]
    assert other.exists(f"{root}/a/b")


def test_a_paste_that_the_terminal_does_not_mark_stops_too(prompt, other, root):
    prompt.type("create a\rcd gone\rcreate c\r")
    prompt.sees(f"{root}/gone")
    prompt.ready().run("create d")
    assert sorted(other.get_children(root)) == ["a", "d"]


def test_history_lasts_and_holds_no_credential(prompt, start, root, tmp_path):
    for line in ("addauht digest a:hunter2", "hunter2", "create password hunter2", " ls hunter2"):
        prompt.run(line)
    prompt.run(f"stat {SYSTEM_NODE}")
    prompt.type("\x0c")
    prompt.run("history")
    assert "hunter2" not in prompt.text
    prompt.run("create db hunter2")
    saved = (tmp_path / "xdg/state/zkui/history").read_text()
    assert saved == f"cd {root}\nstat {SYSTEM_NODE}\nhistory\ncreate db \n"

    later = start().ready()
    later.type("st", f"stat {SYSTEM_NODE}")
    later.type(RIGHT)
    later.enter()
    assert "numChildren" in later.text
    later.type(UP, f"> stat {SYSTEM_NODE}")
    later.enter(CTRL_C)
    later.type(f"{CTRL_R}test-", f"cd {root}")


@pytest.mark.parametrize("command", ["ls -R", "tree", "find"])
def test_a_long_result_is_paged_and_a_short_one_is_not(prompt, other, root, command):
    plant_children(other, root, 300)
    prompt.run(f"{command} n00007")
    prompt.type(f"{command}\r", ":")
    assert "n00299" not in prompt.text
    assert prompt.text.count("n00003") == 1
    prompt.type("G")
    prompt.sees("n00299")
    prompt.enter("q")


@pytest.mark.parametrize(("command", "first"), [("endless", "line 0"), ("search", "match 0")])
def test_quitting_the_pager_stops_the_work(start, command, first):
    prompt = start(program=WITH_ODD_COMMANDS).ready()
    prompt.type(f"{command}\r", ":")
    assert first in prompt.lines
    prompt.enter("q")
    assert "bug in zkui" not in prompt.text


def test_ctrl_c_stops_a_stream(start):
    prompt = start(program=WITH_ODD_COMMANDS, PAGER="").ready()
    prompt.type("search\r")
    prompt.sees("match 99")
    prompt.enter(CTRL_C)


@pytest.mark.parametrize(
    ("pager", "said"), [("no-such-pager", "Cannot run the pager"), ("false", "ended with status 1")]
)
def test_a_broken_pager_keeps_the_session(start, pager, said):
    prompt = start(PAGER=pager).ready()
    prompt.run("help")
    assert said in prompt.text


def test_a_crash_keeps_the_session(start):
    prompt = start(program=WITH_ODD_COMMANDS).ready()
    prompt.run("crash")
    assert "unexpected ZeroDivisionError" in prompt.text
    prompt.run("stat /")
    assert "numChildren" in prompt.text


@pytest.mark.since("3.6")
def test_watch_is_never_paged(prompt, other, root):
    prompt.type("watch -R\r")
    prompt.sees("atching")
    plant_children(other, root, 60)
    prompt.sees("n00059")
    prompt.enter(CTRL_C)


def test_an_open_transaction_shows(prompt):
    prompt.run("txn")
    assert prompt.line.endswith(" txn>")
    prompt.type(CTRL_D)
    assert prompt.status() == 1
    assert "had no `commit`" in prompt.text
