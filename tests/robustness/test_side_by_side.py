"""Several zkui processes at once lose nothing of each other's."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.commands import run_zkui
from tests.support.transfers import export_text, finish, on_terminal, succeed, tree_of
from zkui.connections.profiles.file import read_profiles
from zkui.live.bookmarks import bookmarks_of

TURNS = 40
WRITER = f"""
import sys
from zkui.connections.profile import Endpoint, Profile
from zkui.connections.profiles.edits import add_profile
from zkui.live.bookmarks import toggle_bookmark
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.prompt import history

history.LARGEST_FILE = 4000
lines = history.PrivateHistory(Shell(Profile("unused", ()), StandardStreams()))
print(flush=True)
input()
for name in (f"{{sys.argv[1]}}-{{n}}" for n in range({TURNS})):
    add_profile(Profile(name, (Endpoint("zk.test"),)))
    toggle_bookmark("p", f"/{{name}}")
    lines.append_string(f"ls /{{name}}")
"""


def at_once(*commands):
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(lambda command: run_zkui(*command), commands))


def test_profiles_bookmarks_and_history(tmp_path):
    (history := tmp_path / "xdg/state/zkui/history").parent.mkdir(parents=True)
    history.write_text("pwd\n" * 900)  # So that it is trimmed meanwhile.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, who], **pipes) for who in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate()
        assert writer.returncode == 0
    names = {f"{who}-{n}" for who in "abc" for n in range(TURNS)}
    assert set(read_profiles()) == names
    assert set(bookmarks_of("p")) == {f"/{name}" for name in names}
    assert set(history.read_text().splitlines()) == {"pwd", *(f"ls /{name}" for name in names)}


def test_first_writes_share_a_new_journal(server, root):
    done = at_once(*(("shell", server.address, "create", f"{root}/{n}") for n in range(6)))
    assert [each.returncode for each in done] == [0] * 6, done
    assert len(json.loads(succeed("undo", server.address, "--list", "--json").stdout)) == 6


def both_agreeing(first, second):
    """Both have made their plan before either writes. Gives each one's status and words."""
    children = [on_terminal(*first), on_terminal(*second)]
    for child in children:
        child.expect_exact("[y/N]")
    for child in children:
        child.sendline("y")
    return list(map(finish, children))


def test_two_imports_to_one_place_and_two_undos_of_one_entry(tmp_path, server, other, root):
    other.create(f"{root}/kept", b"before")
    before, imports = tree_of(other, root), []
    for who in "ab":
        (file := tmp_path / f"{who}.yaml").write_text(
            export_text(root, f"/kept: {who}", f"/{who}: x")
        )
        imports.append(("import", file, f"{server.address}:{root}"))
    (a, _), (b, _) = ends = both_agreeing(*imports)
    assert {a, b} == {0, 1}, ends
    winner = "b" if a else "a"
    assert tree_of(other, root) == {"": b"", "/kept": winner.encode(), f"/{winner}": b"x"}

    ends += both_agreeing(*[("undo", server.address)] * 2)
    assert 0 in [status for status, _ in ends[2:]], ends
    assert not [said for _, said in ends if "bug in zkui" in said]
    assert tree_of(other, root) == before
    assert other.exists(f"{root}/kept").version == 2
