"""Whatever is typed gives a result, or a ZkuiError."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.mutations import AWKWARD, mutated
from zkui.connections.client import Client
from zkui.connections.hosts import format_hosts, parse_connect_string, parse_hosts
from zkui.connections.tunnels.bastions import format_bastion, parse_bastion
from zkui.errors import ZkuiError
from zkui.shell import runner, table
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.grammar import Kind
from zkui.znodes import acl

# None of these waits, asks, writes a file or reaches another server.
COMMANDS = """
    ls ls2 get stat getAcl getAllChildrenNumber create set delete deleteall tree find grep du cd
    redo help getEphemerals listquota sync check locks services properties
""".split()  # noqa: SIM905
WORDS = [*AWKWARD, "\udcff", "[z-a]", "(?", "a{99999999999}", "+7d", "utf-16", "/", "/a", "/a/b"]


@given(
    mutated("world:anyone:r,ip:::1:rw,x509:CN=a,O=b:cdrwa", f"digest:{acl.digest_id('a', 'b')}:r")
)
def test_an_acl(text):
    with suppress(ZkuiError):
        entries = acl.check_writable(acl.parse(text))
        assert [acl.parse_entry(str(entry)) for entry in entries] == list(entries)


@given(mutated("me@gate.example:22", "[::1]:22", "me@realm@gate"))
def test_a_bastion(text):
    try:
        ssh = parse_bastion(text)
    except ZkuiError:
        return
    assert not format_bastion(ssh).startswith("-")
    assert not set(format_bastion(ssh)) & set(" \n\0'\"$;&|<>%")


@given(mutated("zk1.example:2181,[fe80::1%eth0]:2,10.0.0.1/app/x"))
def test_a_connect_string(text):
    try:
        hosts = parse_connect_string(text).hosts
    except ZkuiError:
        return
    assert parse_hosts(format_hosts(hosts)) == hosts
    assert format_hosts(hosts).isprintable()


@st.composite
def lines(draw):
    command, words = table.require(draw(st.sampled_from(COMMANDS))), st.sampled_from(WORDS)
    line = [command.name]
    for flag in command.flags.values():
        if flag.kind is not Kind.FILE and flag.name != "-w" and draw(st.integers(0, 3)) == 3:
            line += [flag.name, draw(words)] if flag.value else [flag.name]
    line.append("--")
    for parameter in command.parameters:
        if parameter.kind is Kind.PATH:
            line.append(draw(st.sampled_from(["/", "/a", "/a/b"]) | words))
        elif not parameter.optional or draw(st.booleans()):
            line.append(draw(words))
    return line


@pytest.fixture
def confined(profile, root):
    with Client(profile._replace(chroot=root, undo=False)) as client:
        yield client


@settings(max_examples=3 * settings().max_examples)
@given(lines())
def test_a_command_with_any_words_leaves_the_session_working(confined, line):
    shell = Shell(confined.profile, StandardStreams(), confined)
    runner.run_words(shell, line)
    assert not runner.run_words(shell, ["stat", "/"]).failed
