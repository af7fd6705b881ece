import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zkui.connections.hosts import parse_hosts
from zkui.connections.locations import resolve_location, resolve_target
from zkui.connections.profile import Endpoint
from zkui.errors import InputError

hosts = st.from_regex(r"[a-z][a-z0-9-]{0,8}(\.[a-z]{1,5}){0,2}", fullmatch=True)
endpoints = st.builds(Endpoint, hosts | st.ip_addresses().map(str), st.integers(1, 65535))
znodes = st.lists(st.text("abé -", min_size=1).map(lambda name: f"/{name}x"), max_size=3).map(
    lambda names: "".join(names) or "/"
)


@pytest.fixture(autouse=True)
def prod(config_file):
    config_file.write_text("profiles:\n  prod: {hosts: 'zk1:2281', tls: true}\n")


@given(st.lists(endpoints, min_size=1, unique=True), st.sampled_from([",", ", "]), znodes, znodes)
def test_a_spelt_location_reads_back(servers, comma, chroot, path):
    target = comma.join(map(str, servers)) + chroot.removesuffix("/")
    profile, found = resolve_location(f"{target}:{path}")
    assert (profile.hosts, profile.chroot, found) == (tuple(servers), chroot, path)
    assert resolve_location(target) == (profile, None)


@given(st.text("prod1.:,/[]@ -\n\x1b²") | st.text())
def test_any_text_gives_a_location_or_a_clear_error(text):
    try:
        assert all(0 < port < 65536 for _, port in resolve_location(text).profile.hosts)
    except InputError as error:
        assert "\x1b" not in str(error)


def test_the_port_is_optional():
    assert parse_hosts("a, [::1],b:7,a,") == (("a", 2181), ("::1", 2181), ("b", 7))
    for host in "localhost", "zk.example.com", "127.0.0.1":
        assert resolve_target(f"{host}/app").hosts == ((host, 2181),)


def test_a_profile_with_a_path():
    profile, path = resolve_location("prod:/config")
    assert (profile.name, path) == ("prod", "/config")
    assert profile.tls is not None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prdo", "Did you mean 'prod'.*prdo:2181"),
        ("Prod", "Did you mean 'prod'"),
        ("prod/config", "prod:/config"),
        ("prod:/config/", "ends with /"),
        ("::1", "brackets"),
        ("zk:70000", "1 to 65535"),
        ("2181", "localhost:2181"),
        ("zk://host:2181", "not a URL"),
        ("a:1/kafka,b:1/kafka", "once, after the last host"),
        ("a:1 b:1", "commas"),
        ("", "No host"),
        ("ops:hunter2@zk:2181", "no user or password"),
    ],
)
def test_what_is_ambiguous_is_refused(text, message):
    with pytest.raises(InputError, match=message) as error:
        resolve_location(text)
    assert "hunter2" not in str(error.value)


def test_a_connect_string_pays_for_nothing_heavy(config_file):
    config_file.write_text("[broken")
    script = (
        "import sys, zkui.__main__, zkui.terminal.prompts, zkui.connections.profiles.secrets\n"
        "from zkui.connections.locations import resolve_location\n"
        "resolve_location('zk:2181/a:/b')\n"
        "print({'yaml', 'platformdirs', 'typer', 'rich', 'subprocess'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("text", ["/var/lib/zookeeper:/config", "./conf", "/config"])
def test_a_path_is_no_target(text):
    with pytest.raises(InputError, match="is a path, and a server is needed"):
        resolve_location(text)
