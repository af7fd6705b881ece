import gzip
import re
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kazoo.security import make_acl

from tests.shell.test_edit import PREAMBLE, kept
from tests.support.commands import run_zkui
from tests.support.transfers import finish, on_terminal, stat, succeed, tree_of
from tests.support.trees import plant
from zkui.sources.export.edit_file import read_contents, write_contents

NODES = {
    "/a": b"one",
    "/b": b"two",
    "/dir/lines": b"x=1\ny=2\nz=3\n",
    "/dir/packed": gzip.compress(b"inner"),
    "/odd/binary": b"\xff\0",
    "/odd/crlf": b"\xef\xbb\xbfa \r\nb\r\n",
    "/odd/number": b"007",
}
SWAP = """
def swap(old, new):
    text = file.read_text()
    assert old in text, text
    file.write_text(text.replace(old, new))
"""


@pytest.fixture
def command(server, other, root, tmp_path):
    """Gives the words and the environment of an `edit -R` whose editor runs the code."""
    plant(other, root, NODES)
    (tmp_path / "drafts").mkdir()

    def make(code):
        editor = tmp_path / "editor.py"
        editor.write_text(PREAMBLE.format(address=server.address + root, node="/") + SWAP + code)
        env = {"VISUAL": shlex.join([sys.executable, str(editor)])}
        words = "shell", server.address + root, "edit", "-R", "/"
        return words, env | {"TMPDIR": str(tmp_path / "drafts")}

    return make


@pytest.fixture
def edit(command):
    def run(code, *flags):
        words, env = command(code)
        return run_zkui(*words, *(flags or ["--yes"]), env=env)

    return run


def written(other, root):
    return {path for path, found in tree_of(other, root, stat).items() if found.version}


def test_sets_creates_and_deletes_are_one_undo(edit, server, other, root, tmp_path):
    acl = [make_acl("world", "anyone", read=True, write=True, create=True, delete=True)]
    other.set_acls(f"{root}/dir", acl)
    before = tree_of(other, root)
    result = edit(
        "swap('inner', 'outer'); swap('y=2', 'y=é'); swap('/b: two', '/dir/p/q: 1\\n/dir/p/r: no')"
    )
    assert result.returncode == 0, result.stderr
    after = tree_of(other, root)
    assert gzip.decompress(after["/dir/packed"]) == b"outer"
    assert after["/dir/lines"] == "x=1\ny=é\nz=3\n".encode()
    assert (after["/dir/p/q"], after["/dir/p/r"], "/b" in after) == (b"1", b"no", False)
    assert other.get_acls(f"{root}/dir/p/r")[0] == acl
    assert written(other, root) == {"/dir/lines", "/dir/packed"}
    assert not list((tmp_path / "drafts").iterdir())
    succeed("shell", server.address + root, "undo", "--yes")
    assert tree_of(other, root) == before


def test_what_others_wrote_elsewhere_stays(edit, other, root):
    theirs = "k.set('/b', b'theirs'); k.create('/new', b'n'); k.delete('/odd/number')"
    result = edit(f"swap('/a: one', '/a: mine')\nwith someone() as k: {theirs}")
    assert result.returncode == 0, result.stderr
    after = tree_of(other, root)
    assert (after["/a"], after["/b"], after["/new"]) == (b"mine", b"theirs", b"n")
    assert "/odd/number" not in after


@pytest.mark.parametrize(
    "saved",
    [
        r"b'\xef\xbb\xbf' + text.replace(b'\n', b'\r\n')",
        r"b'# a note\n\n' + text.rstrip()",
    ],
)
def test_how_the_editor_saves_changes_no_value(edit, other, root, saved):
    result = edit(f"swap('/a: one', '/a: é'); text = file.read_bytes(); file.write_bytes({saved})")
    assert result.returncode == 0, result.stderr
    assert (written(other, root), other.get(f"{root}/a")[0]) == ({"/a"}, "é".encode())


@pytest.mark.parametrize("code", ["pass", "file.write_text('')", "file.write_text('# no\\n')"])
def test_an_untouched_or_empty_file_changes_nothing(edit, other, root, code):
    before = tree_of(other, root, stat)
    assert "Nothing to change" in edit(code).stderr
    assert tree_of(other, root, stat) == before


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("/a: changed", "k.set('/a', b'theirs')"),
        ("/a: changed", "k.delete('/a')"),
        ("", "k.set('/a', b'theirs')"),
        ("", "k.create('/a/theirs')"),
        ("/a: one\n/c: new", "k.create('/c', b'theirs')"),
        ("/a: one\n/a/c: new", "k.delete('/a')"),
    ],
)
def test_a_conflict_writes_nothing_and_keeps_the_text(edit, other, root, mine, theirs):
    code = f"swap('/a: one', {mine!r}); swap('/b: two', '/b: mine')\nwith someone() as k: {theirs}"
    assert b"/b: mine" in kept(edit(code))
    assert not {b"mine", b"changed", b"new"} & set(tree_of(other, root).values())
    assert bool(other.exists(f"{root}/a")) == ("delete" not in theirs)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("/a: one", "/a: 'one", "not valid YAML"),
        ("/a: one", '/a: {"k": 1}', "line 5: data must be text"),
        ("/a: one", "/a: one\n  more", "runs into the next line"),
        ("/a: one", "/a: one #2", "would cut the value short"),
        ("/a: one", "/a: #2", "would cut the value short"),
        ("/a: one", "/a: &one two", "put quotes"),
        ("/a: one", "/a: one\n/a: two", "there twice"),
        ("/a: one", "a: one", "must start with /"),
        ("/dir: ''\n", "", "The line of /dir is gone"),
        ("/dir/packed", "/dir/renamed", "Rename it with mv"),
    ],
)
def test_a_mistake_writes_nothing_and_keeps_the_text(edit, other, root, old, new, cause):
    before = tree_of(other, root, stat)
    result = edit(f"swap({old!r}, {new!r}); swap('/b: two', '/b: mine')")
    assert cause in result.stderr
    assert b"/b: mine" in kept(result)
    assert tree_of(other, root, stat) == before


def test_what_is_left_out_of_the_file_is_never_deleted(edit, other, root):
    other.create(f"{root}/a/live", ephemeral=True)
    assert "children that were not in the file" in edit("swap('/a: one', '')").stderr
    code = "assert 'lines' not in file.read_text(); swap('/b: two', '')"
    assert edit(code, "--depth=1", "--yes").returncode == 0
    assert tree_of(other, root).keys() == {"", "/a/live", "/dir", "/odd", *NODES} - {"/b"}


def test_a_dry_run_keeps_the_text(edit, other, root):
    result = edit("swap('/a: one', '/a: mine')", "--dry-run")
    assert "+ mine" in result.stdout
    assert "/a: mine" in Path(re.search("kept in (.*)", result.stderr)[1]).read_text()
    assert not written(other, root)


def test_on_a_terminal_the_text_is_opened_again_until_it_is_right(command, other, root):
    words, env = command(r"""
text = file.read_text()
if '/a: one' in text:
    swap('/a: one', "/a: 'mine"); swap('x=1', 'x=mine'); swap('/b: two', '/b: mine')
    with someone() as k: k.set('/dir/lines', b'x=1\ny=2\nz=theirs\n'); k.set('/b', b'theirs')
elif "'mine\n" in text:
    swap("'mine\n", 'mine\n')
elif '# seen' not in text:
    file.write_text(text + '# seen\n')
else:
    swap('  <<<<<<< theirs\n', ''); swap('  =======\n', ''); swap('  >>>>>>> yours\n', '')
""")
    child = on_terminal(*words, env=env)
    for said in "not valid YAML", "Changed by someone else", "Choose between", "3 values to change":
        child.expect_exact(said)
        child.expect_exact("[y/N]")
        child.sendline("y")
    assert finish(child)[0] == 0
    after = tree_of(other, root)
    assert (after["/a"], after["/b"]) == (b"mine", b"theirs\nmine")
    assert after["/dir/lines"] == b"x=mine\ny=2\nz=theirs\n"


def test_a_write_during_the_question_is_not_reverted(command, other, root):
    words, env = command("swap('/a: one', '/a: mine')")
    child = on_terminal(*words, env=env)
    child.expect_exact("Go ahead? [y/N]")
    other.set(f"{root}/a", b"theirs")
    child.sendline("y")
    child.expect_exact("Edit it again? [y/N]")
    child.sendline("n")
    status, said = finish(child)
    assert (status, other.get(f"{root}/a")[0]) == (1, b"theirs")
    assert "Your text is kept in" in said


TEXTS = st.text() | st.text(" \t\r\n#:-.'a\xa0\ufeff\x85")


@given(st.lists(st.none() | st.binary() | TEXTS.map(str.encode), min_size=1))
def test_every_value_reads_back_however_the_lines_end(values):
    contents = {f"/n #{number}: é": value for number, value in enumerate(values)}
    text = write_contents(contents)
    for saved in text, text.replace(b"\n", b"\r\n"), re.sub(rb"(?m)^(?=['/])", b"\n", text):
        assert read_contents(saved, "file", "/") == contents
