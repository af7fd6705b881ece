import gzip
import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.support.commands import run_zkui
from tests.support.transfers import succeed
from zkui.connections.capabilities import Capability

PREAMBLE = """
import contextlib, pathlib, sys
file = pathlib.Path(sys.argv[1])
@contextlib.contextmanager
def someone():
    from kazoo.client import KazooClient
    kazoo = KazooClient({address!r})
    kazoo.start(60)
    yield kazoo
    kazoo.stop()
node = {node!r}
"""


@pytest.fixture
def drafts(tmp_path):
    (tmp_path / "drafts").mkdir()
    return tmp_path / "drafts"


@pytest.fixture
def edit(server, root, tmp_path, drafts):
    def run(code, target=server.address, flags=()):
        editor = tmp_path / "my editor.py"
        editor.write_text(PREAMBLE.format(address=server.address, node=root) + code)
        env = {"VISUAL": shlex.join([sys.executable, str(editor)]), "TMPDIR": str(drafts)}
        return run_zkui("shell", target, "edit", *flags, root, env=env)

    return run


def kept(result):
    assert result.returncode == 1
    return Path(re.search("Your text is kept in (.*)", result.stderr)[1]).read_bytes()


@pytest.mark.parametrize(
    ("before", "saved", "after"),
    [
        (b"a", b"b\n", b"b"),
        (b"a\n", b"b\n", b"b\n"),
        (b"a\r\nb", b"a\r\nc\r\n", b"a\r\nc"),
        (b"\xff\0", b"\xfe\r\0", b"\xfe\r\0"),
        (b"a", b"", b""),
        (b"a", b"a\n", b"a"),
        pytest.param(None, b"", None, marks=pytest.mark.needs(Capability.NULL_DATA)),
        (None, b"x\n", b"x"),
    ],
)
def test_bytes_are_exact(edit, other, root, drafts, before, saved, after):
    other.set(root, before)
    result = edit(f"assert file.read_bytes() == {before or b''}; file.write_bytes({saved})")
    assert result.returncode == 0, result.stderr
    data, stat = other.get(root)
    assert (data, stat.version) == (after, 1 + (after != before))
    assert not list(drafts.iterdir())


def test_the_file_is_private_and_the_edit_is_undone(edit, server, other, root):
    other.set(root, b'{"k": 1}')
    edit("file.write_text(f'{file.name} {file.stat().st_mode:o} {file.parent.stat().st_mode:o}')")
    assert other.get(root)[0] == b"value.json 100600 40700"
    succeed("shell", server.address, "undo", "--yes")
    assert other.get(root)[0] == b'{"k": 1}'


@pytest.mark.parametrize(
    ("meanwhile", "left"),
    [
        ("k.set(node, b'theirs')", b"theirs"),
        ("k.delete(node); k.create(node, b'theirs')", b"theirs"),
        ("k.delete(node)", None),
    ],
)
def test_a_conflict_overwrites_nothing(edit, other, root, meanwhile, left):
    assert kept(edit(f"file.write_text('mine')\nwith someone() as k: {meanwhile}")) == b"mine"
    assert (other.exists(root) and other.get(root)[0]) == left


def test_a_lost_connection_keeps_the_text(edit, relay):
    relay.cut_before_reply(b"my own text")
    assert kept(edit("file.write_text('my own text')", relay.address)) == b"my own text"


def test_a_failed_editor_writes_nothing(edit, other, root, drafts):
    assert edit("sys.exit(3)").returncode == 1
    assert not list(drafts.iterdir())
    assert kept(edit("file.write_text('mine'); sys.exit(3)")) == b"mine"
    assert other.exists(root).version == 0


def test_an_encoded_value_is_edited_decoded(edit, other, root):
    other.set(root, gzip.compress("你好".encode("gbk")))
    code = "file.write_bytes(file.read_bytes().replace('好'.encode(), '们'.encode()))"
    assert edit(code, flags=["--charset", "ascii"]).returncode == 1
    assert edit(code, flags=["--charset", "gbk"]).returncode == 0
    assert gzip.decompress(other.get(root)[0]).decode("gbk") == "你们"
