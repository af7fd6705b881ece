"""Each page's code blocks, run from top to bottom on a terminal, as a reader would."""

import contextlib
import functools
import os
import re
import shlex
import subprocess
import sys

import pytest
import yaml

from tests.docs import world
from tests.docs.fenced_zkui import is_stray
from tests.docs.pages import PAGES, PROJECT, Example, examples_in, tokens
from tests.docs.parsing import parse
from tests.support import keytool
from tests.support.bastion import Bastion
from tests.support.keeper import Keeper
from tests.support.terminal import Terminal

# scripts/check-install runs commands such as these.
INSTALLS = {
    "pipx install .",
    'pipx install "git+file://$PWD"',
    "python3 -m pip wheel --no-deps --wheel-dir dist .",
    "pipx install dist/zkui-*.whl",
}
RUN_THE_TESTS = {
    ".ci/run",
    "scripts/test",
    "scripts/test tests/docs",
    "scripts/test tests/sources/datadir/test_proof.py",
    "ZKUI_SEEDS=20 scripts/test tests/sources/datadir/test_proof.py",
    "ZKUI_MASH=20 scripts/test tests/browser/test_mashing.py",
    "scripts/check-install",
    "ZOOKEEPER=3.4 scripts/test",
    "ZOOKEEPER=keeper scripts/test",
    "PYTHON=python3.13 scripts/test",
}
TAKE_MINUTES = {
    ".venv/bin/python -m tests.faults",
    ".venv/bin/python -m tests.faults --seed 17",
    ".venv/bin/python -m tests.faults.soak --minutes 30",
}
NEED_A_KEYRING = {
    "zkui profile password prod",
    "zkui profile password prod --kind sasl",
    "zkui profile password prod --forget",
}
ONLY_PARSED = INSTALLS | RUN_THE_TESTS | TAKE_MINUTES | NEED_A_KEYRING

ANSWERS = {
    r"Password for .*:\s*\Z": f"{world.PASSWORD}\r",
    r"New password for .*:\s*\Z": "rotated\r",
    r"The same again:\s*\Z": "rotated\r",
    r"\[y/N\]\s*\Z": "y\r",
    r"Ctrl\+D quits": "\x04",
    r"sessions/subtrees/hosts": "q",
    # The browser, once it has a tree to show, and the list of profiles.
    r"(?s)(config|rate-limit).*\? help|New profile": "q",
}


def commands_of(page):
    blocks = (block for block in tokens(page, "fence") if block.info != "yaml")
    return [example.command for block in blocks for example in examples_in(block)]


def has_work(page):
    blocks = tokens(page, "fence")
    return any(block.info == "yaml" for block in blocks) or set(commands_of(page)) - ONLY_PARSED


@pytest.fixture(scope="module")
def prod(certificates):
    with world.prod_ensemble(certificates) as ensemble:
        yield ensemble


@pytest.fixture
def reader(page, prod, certificates, server, other, root, config_file, monkeypatch):
    folder = config_file.parent
    world.furnish(folder, certificates)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(PROJECT))
    monkeypatch.setenv("ZKUI_PROFILE", server.address)
    monkeypatch.setenv("ZK_PASSWORD", world.PASSWORD)
    monkeypatch.setenv("OPS_STORE", keytool.PASSWORD)
    if not any(command.startswith("zkui profile add prod") for command in commands_of(page)):
        hosts = world.on_loopback("zk1:2181,zk2:2181,zk3:2181", prod)
        profiles = {"prod": {"hosts": hosts}, "staging": {"hosts": server.address + root}}
        config_file.write_text(yaml.safe_dump({"profiles": profiles}))
    with contextlib.ExitStack() as stack:
        session = stack.enter_context(world.planted(prod, other, root))
        needs_keeper = any(world.KEEPER_HOST in command for command in commands_of(page))
        keeper = stack.enter_context(Keeper()) if needs_keeper else None
        yield Reader(prod, session, keeper, folder)


class Reader:
    def __init__(self, prod, session, keeper, folder):
        self._prod, self._session, self._keeper, self._folder = prod, session, keeper, folder

    @functools.cached_property
    def _moments(self):
        """The incident happens when a page first reads the data directory."""
        return world.lose_orders(self._session, self._prod.members[1], self._folder)

    def run(self, example, **variables):
        command = world.on_loopback(example.command, self._prod, self._keeper)
        if re.search(r" data\b", command):
            for time, zxid in self._moments.items():
                command = command.replace(time, hex(zxid))
        bash = ("bash", "-o", "pipefail", "-c")
        terminal = Terminal(command, program=bash, columns=160, PAGER="", **variables)
        try:
            self._answer(terminal)
            assert terminal.status() == example.status, f"{command}\n{terminal.text}"
        finally:
            terminal.child.close(force=True)
        if example.output is not None:
            shown = steady(example.output.replace("10.0.4.", "127.0.0."))
            expected = world.on_loopback(shown, self._prod)
            assert steady(terminal.text) == expected, f"{command}\n{terminal.text}"

    def _answer(self, terminal):
        """Each question once, until the command ends."""
        unused = dict(ANSWERS)

        def asked():
            return next((each for each in unused if re.search(each, terminal.text)), None)

        while not terminal.child.eof():
            terminal.until(lambda: asked() or terminal.child.eof())
            if question := asked():
                terminal.type(unused.pop(question))

    def try_profiles(self, text):
        (self._folder / "block.yaml").write_text(world.on_loopback(text, self._prod))
        for name, settings in yaml.safe_load(text)["profiles"].items():
            with contextlib.ExitStack() as stack:
                path = os.environ["PATH"]
                if "ssh" in settings:
                    assert settings["ssh"] == "bastion", "the test's sshd has no other name"
                    path = f"{stack.enter_context(Bastion()).folder}/bin:{path}"
                self.run(Example(f"zkui profile test {name}"), ZKUI_CONFIG="block.yaml", PATH=path)

    def try_export(self, text):
        """It imports, and comes back as the same bytes."""
        (self._folder / "block.yaml").write_text(text)
        self.run(Example("zkui profile add sample zk1:2181/kafka --user ops --password-env OPS"))
        self.run(Example("zkui import block.yaml sample"), OPS=world.EXPORT_PASSWORD)
        self.run(Example("zkui export sample:/config -o again.yaml"), OPS=world.EXPORT_PASSWORD)
        assert (self._folder / "again.yaml").read_text() == text


def steady(text):
    """Without what differs from run to run: a lock's addresses and ages, and so its padding."""
    text = re.sub(r"(?m)127\.0\.0\.\d+:\d+ +\d+ m?s *$", "ADDRESS AGE", text)
    # Only here is staging a chroot of the shared server, which a copy from it points out.
    text = re.sub(r"(?m)^Note: The source is /test-.*\n", "", text)
    return "\n".join(re.sub(r"(?<=\S) +", " ", line.rstrip()) for line in text.strip().splitlines())


@pytest.mark.since("3.6")
@pytest.mark.parametrize("page", list(filter(has_work, PAGES)))
def test_the_examples_run(page, reader):
    for block in tokens(page, "fence"):
        if block.info != "yaml":
            for example in examples_in(block):
                if example.command not in ONLY_PARSED:
                    reader.run(example)
        elif block.content.startswith("profiles:"):
            reader.try_profiles(block.content)
        else:
            reader.try_export(block.content)


@pytest.mark.parametrize("command", sorted(ONLY_PARSED))
def test_what_cannot_run_here_is_parsed(command):
    assert any(command in commands_of(page) for page in PAGES), "no page has it any more"
    subprocess.run(["bash", "-n", "-c", command], check=True)
    words = shlex.split(command)
    if words[0] == "zkui":
        parse(command)
    if words[0] == ".venv/bin/python":
        # argparse checks the values that come before --help, but not the names.
        asked = [sys.executable, *words[1:], "--help"]
        usage = subprocess.check_output(asked, cwd=PROJECT, text=True)
        assert all(f"[{word}" in usage for word in words if word.startswith("--"))
    for word in words:
        if word.startswith(("scripts/", "tests/", ".ci/")):
            assert (PROJECT / word).exists()


def test_no_code_block_escapes_by_being_indented():
    assert not [block.content for page in PAGES for block in tokens(page, "code_block")]


@pytest.mark.parametrize("host", ["localhost", "zk1", "db.example.com", "a:2181", "10.0.0.7:2182"])
def test_an_example_with_an_unknown_host_is_not_run(host):
    with pytest.raises(AssertionError, match="no server of this test's"):
        world.on_loopback(f"zkui status {host}", None)


def test_the_fence_lets_only_the_tests_servers_through():
    assert is_stray("socket.getaddrinfo", ("zk1", 40000, 0, 0, 0))
    assert is_stray("socket.connect", (None, ("127.0.0.1", 2181)))
    assert not is_stray("socket.connect", (None, ("127.0.0.1", 40000)))
