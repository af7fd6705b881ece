"""Outside the prompt, zkCli's commands print zkCli's text on a terminal too."""

import pytest

from tests.support.commands import run_zkui
from tests.support.terminal import spawn


def on_terminal(*arguments):
    with spawn("shell", *arguments, encoding="utf-8") as child:
        return child.read().replace("\r\n", "\n")


def test_one_command_prints_as_it_does_in_a_pipe(server, other, root):
    other.create(f"{root}/ids/1", b'{"host":"a","port":9092}', makepath=True)
    other.create(f"{root}/ids/2", b"a=1\r\nb=2")
    assert on_terminal(server.address, "ls", f"{root}/ids") == "[1, 2]\n"
    assert on_terminal(server.address, "get", f"{root}/ids/1") == '{"host":"a","port":9092}\n'
    assert on_terminal(server.address, "get", f"{root}/ids/2") == "a=1\nb=2\n"


def test_pretty_asks_for_the_prompts_form(server, other, root):
    other.create(f"{root}/1", b'{"a":1}')
    other.create(f"{root}/2")
    assert on_terminal("--pretty", server.address, "ls", root) == "1  2\n"
    assert "\x1b[" in on_terminal(server.address, "get", "--pretty", f"{root}/1")
    piped = run_zkui("shell", server.address, "get", "--pretty", f"{root}/1")
    assert piped.stdout == '{\n  "a": 1\n}\n'


@pytest.mark.parametrize("options", [[], ["--pretty"]])
def test_no_escape_sequence_reaches_the_terminal(server, other, root, options):
    other.create(f"{root}/a\u202eb", "\x1b]0;title\x07\x9b2J\rover".encode())
    lines = ["ls .", "ls -R .", "get a\u202eb", "get --raw a\u202eb", "get --decode a\u202eb"]
    script = [word for line in (f"cd {root}", *lines) for word in ("-c", line)]
    shown = on_terminal(*options, server.address, *script)
    assert "a\\u202eb" in shown
    assert options or "\\x1b]0;title\\x07\\x9b2J\\rover" in shown
    assert not any(text in shown for text in ("\x1b]", "\x07", "\x9b", "\r", "\u202e"))
