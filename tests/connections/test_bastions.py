from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zkui.connections.profile import Endpoint, Profile, Ssh
from zkui.connections.profiles.edits import check_savable
from zkui.connections.profiles.file import parse_profiles
from zkui.connections.profiles.summary import marks
from zkui.connections.tunnels.bastions import format_bastion, parse_bastion
from zkui.connections.tunnels.tunnel import Tunnel
from zkui.errors import InputError


def read(setting):
    text = f"profiles:\n  far:\n    hosts: zk:2181\n    ssh: {setting}\n"
    return parse_profiles(text, Path("/etc/zkui/profiles.yaml"))["far"]


@pytest.mark.parametrize(
    ("setting", "ssh"),
    [
        ("bastion", Ssh("bastion")),
        ("ops@gate.example.com:2222", Ssh("gate.example.com", "ops", 2222)),
        ("ops@corp@gate", Ssh("gate", "ops@corp")),
        ("'[fd00::1]:22'", Ssh("fd00::1", None, 22)),
        ("'[fd00::1]'", Ssh("fd00::1")),
        ("{host: gate, user: ops, port: 2, key: id}", Ssh("gate", "ops", 2, Path("/etc/zkui/id"))),
    ],
)
def test_the_ways_to_write_it(setting, ssh):
    assert read(setting).ssh == ssh
    assert marks(read(setting)) == [f"via {format_bastion(ssh)}"]


@pytest.mark.parametrize(
    ("setting", "problem"),
    [
        ("-v", "An SSH host"),
        ("ops@-v", "An SSH host"),
        ("gate -p 22", "An SSH host"),
        ("one,two", "An SSH host"),
        ("ssh://gate", "An SSH host"),
        ("{host: gate, user: -v}", "An SSH user"),
        ("ops:hunter2@gate", "no password"),
        ("gate:0", "port"),
        ("{host: 'gate:22', port: 23}", "Keep one"),
        ("{user: ops}", "needs 'host'"),
        ("{host: gate, prot: 22}", "Did you mean 'port'"),
        ("false", "leave it out"),
        ("", "empty"),
    ],
)
def test_a_bad_one_is_refused_with_its_line(setting, problem):
    message = str(read(setting))
    assert problem in message
    assert "4" in message.partition(": ")[0]
    assert "hunter2" not in message


def test_a_host_from_elsewhere_is_never_an_option():
    with pytest.raises(InputError):
        Tunnel(Ssh("-v"))


@given(
    st.builds(
        Ssh,
        st.sampled_from(["gate", "no", "10.0.0.1", "fd00::1", "tür", "a+b"]),
        st.sampled_from([None, "ops", "007", "a@b"]),
        st.none() | st.integers(1, 65535),
        st.sampled_from([None, Path("/keys/a b")]),
    )
)
def test_it_is_saved_as_it_was_given(ssh):
    profile = Profile("far", (Endpoint("zk"),), ssh=ssh)
    assert check_savable(profile) == profile
    assert parse_bastion(format_bastion(ssh)) == ssh._replace(key=None)
