"""The prompt and the pager in tiny terminals, and through resizes."""

import shutil

import pytest

from tests.support.prompt import CTRL_D, CTRL_R, Prompt
from tests.support.trees import plant_children

SIZES = [(1, 1), (10, 3), (20, 5), (40, 10)]
USUAL = (100, 24)
CTRL_G, CTRL_U = "\x07", "\x15"
NEXT_PROMPT = b"\x1b[?2004h"


@pytest.fixture
def prompt(server, other, root):
    plant_children(other, f"{root}/wide", 100)
    prompt = Prompt(server.address + root).ready()
    yield prompt
    prompt.child.close(force=True)


def resize(prompt, size):
    prompt.screen.resize(*reversed(size))
    prompt.child.setwinsize(*reversed(size))


def type_until(prompt, keys, wanted):
    mark = len(prompt.output)
    prompt.type(keys)
    prompt.until(lambda: wanted in prompt.output[mark:])


def leave(prompt):
    prompt.type(CTRL_D)
    assert prompt.status() == 0
    assert b"Traceback" not in prompt.output
    assert b"crash" not in prompt.output


@pytest.mark.parametrize("size", SIZES)
def test_the_prompt_completes_searches_and_runs(prompt, other, root, size):
    prompt.type("create /half", expecting="/half")
    resize(prompt, size)
    prompt.type("-way value\r")
    prompt.until(lambda: other.exists(f"{root}/half-way"))
    prompt.until(lambda: prompt.output.rfind(NEXT_PROMPT) > prompt.output.rfind(b"Created") > 0)
    type_until(prompt, "create /wide/n0000\t\t", b"\x1b[")
    prompt.type(f"{CTRL_U}{CTRL_R}half{CTRL_G}{CTRL_U}create /after\r")
    prompt.until(lambda: other.exists(f"{root}/after"))
    resize(prompt, USUAL)
    prompt.type("stat /half-way\r")
    prompt.sees("dataLength = 5")
    leave(prompt.ready())


@pytest.mark.skipif(not shutil.which("less"), reason="needs less")
@pytest.mark.parametrize("size", SIZES)
def test_the_pager_opens_small_and_follows_a_resize(prompt, size):
    resize(prompt, size)
    type_until(prompt, "find /wide\r", b"\x1b=")  # less takes over the keypad.
    prompt.until(lambda: b"\x1b[K" in prompt.output.rpartition(b"\x1b=")[2])  # Its prompt.
    resize(prompt, USUAL)
    prompt.type("g")  # On one row it has shown no line, and so has no place to keep.
    prompt.until(lambda: "/wide/n00015" in prompt.lines and prompt.line == ":")
    type_until(prompt, "G", b"n00099")
    type_until(prompt, "q", NEXT_PROMPT)
    leave(prompt)
