from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.commands import run_zkui
from tests.support.profiles import load_profiles
from zkui.connections.profile import Endpoint, Login, PasswordSource, Profile, Secret, Ssh, Tls
from zkui.connections.profiles.edits import add_profile, remove_profile
from zkui.errors import InputError

NEW = Profile("new", (Endpoint("zk"),))
PROD = "    prod:   # café\n        hosts: 'a:1'\n        # on since May\n        tls: yes\n"
BY_HAND = f"# Mine\n---\nprofiles:\n{PROD}\n    # The lab\n    lab: {{hosts: b}}\n# End\n"

text = st.text(st.characters(codec="utf-8", min_codepoint=32), min_size=1, max_size=12)
sources = st.builds(PasswordSource, st.none(), st.none(), st.none() | text)
profiles = st.builds(
    Profile,
    name=st.sampled_from(["no", "null", "1e3", "größe", "a-b"]),
    hosts=st.sampled_from([NEW.hosts, (Endpoint("::1", 7), Endpoint("b"))]),
    chroot=st.sampled_from(["/", "/a b", "/#é"]),
    digest=st.none() | st.builds(Login, text.filter(lambda user: ":" not in user), sources),
    tls=st.sampled_from(
        [None, Tls(), Tls(verify_hostname=False), Tls(Path("/ca.pem"), Path("/a b.pem"))]
    ),
    protected=st.booleans(),
    read_only=st.booleans(),
    undo=st.booleans(),
    max_request=st.integers(1024, 2**31 - 1),
    timeout=st.sampled_from([10, 0.25, 60]),
    connect_timeout=st.just(3),
    session_timeout=st.just(30),
    admin_port=st.integers(1, 65535),
    admin_tls=st.booleans(),
    sasl=st.sampled_from([None, Login("bob")]),
    kerberos=st.none(),
    ssh=st.sampled_from([None, Ssh("gate"), Ssh("gate", "ops", 22, Path("/id"))]),
    accept_read_only_server=st.just(True),
)


@given(profiles, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_adding_then_removing_restores_every_byte(config_file, profile, newline, encoding):
    before = BY_HAND.replace("\n", newline).encode(encoding)
    config_file.write_bytes(before)
    add_profile(profile)
    after = config_file.read_bytes()
    assert after.startswith(before)
    assert after.count(b"\n") == after.count(newline.encode())
    assert load_profiles()[profile.name] == profile
    remove_profile(profile.name)
    assert config_file.read_bytes() == before


def test_removing_keeps_the_comments_of_others(config_file):
    config_file.write_text(BY_HAND)
    remove_profile("prod")
    assert config_file.read_text() == BY_HAND.replace(PROD, "")
    remove_profile("lab")
    assert load_profiles() == {}


@pytest.mark.parametrize("start", ["", "# a", "---\n", "profiles:", "profiles: {}  # none\n"])
def test_the_first_profile(config_file, start):
    config_file.write_text(start)
    add_profile(NEW)
    assert load_profiles() == {"new": NEW}


def test_a_new_file_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("ZKUI_CONFIG", str(tmp_path / "a" / "b" / "p.yaml"))
    file = add_profile(NEW)
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(file.parent.iterdir()) == [file]


def test_a_symlink_and_the_mode_survive(config_file, tmp_path):
    real = tmp_path / "dotfiles.yaml"
    real.write_text(BY_HAND)
    real.chmod(0o640)
    config_file.symlink_to(real)
    add_profile(NEW)
    assert config_file.is_symlink()
    assert "new:" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("start", "edit", "message"),
    [
        (BY_HAND, lambda: add_profile(NEW._replace(name="lab")), "already"),
        (BY_HAND, lambda: add_profile(NEW._replace(name="get")), "shell command"),
        (BY_HAND, lambda: remove_profile("prdo"), "Did you mean 'prod'"),
        (
            BY_HAND,
            lambda: add_profile(NEW._replace(digest=Login("u", PasswordSource(Secret("x"))))),
            "does not save passwords",
        ),
        ("profiles: [", lambda: add_profile(NEW), "not valid YAML"),
        ("profiles: {a: {hosts: x}, b: {hosts: y}}", lambda: remove_profile("a"), "by hand"),
        ("profiles:\n a: &a {hosts: x}\n b: *a\n", lambda: remove_profile("a"), "by hand"),
    ],
)
def test_a_refused_edit_changes_nothing(config_file, start, edit, message):
    config_file.write_text(start)
    with pytest.raises(InputError, match=message):
        edit()
    assert config_file.read_text() == start


def test_processes_that_add_at_once_lose_nothing():
    names = [f"p{number}" for number in range(6)]
    with ThreadPoolExecutor(len(names)) as pool:
        results = list(pool.map(lambda name: run_zkui("profile", "add", name, "zk:1"), names))
    assert [result.returncode for result in results] == [0] * len(names)
    assert sorted(load_profiles()) == names
