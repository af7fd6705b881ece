import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.profiles import load_profiles
from zkui.connections.locations import resolve_target
from zkui.connections.profile import Endpoint, Login, PasswordSource, Profile, Tls
from zkui.connections.profiles.file import MAX_BYTES, read_profiles
from zkui.errors import InputError

FULL = """\
profiles:
  prod:
    hosts: zk1:2281, zk2
    chroot: /käfka
    digest: {user: ops, password_env: ZK_PASSWORD}
    tls: {ca: ca.pem, cert: ~/ops.pem, key: /keys/ops.key, key_password_command: pass zk}
    protected: true
    read_only: Yes
    undo: off
    max_request: 4000000
    timeout: 0.5
    connect_timeout: 7
    session_timeout: 12
"""


def with_setting(setting):
    return f"profiles:\n  prod:\n    hosts: zk:1\n    {setting}\n"


@pytest.mark.parametrize(
    "text",
    [FULL, "\ufeff" + FULL, FULL.replace("\n", "\r\n\r\n"), "# mine\n---\n" + FULL.rstrip()],
    ids=["clean", "bom", "crlf", "header"],
)
def test_every_setting(config_file, tmp_path, monkeypatch, text):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    config_file.write_bytes(text.encode())
    files = (tmp_path / name for name in ("ca.pem", "home/ops.pem", "/keys/ops.key"))
    assert load_profiles() == {
        "prod": Profile(
            "prod",
            (Endpoint("zk1", 2281), Endpoint("zk2")),
            "/käfka",
            Login("ops", PasswordSource(env="ZK_PASSWORD")),
            Tls(*files, PasswordSource(command="pass zk")),
            protected=True,
            read_only=True,
            undo=False,
            max_request=4_000_000,
            timeout=0.5,
            connect_timeout=7,
            session_timeout=12,
        )
    }


@pytest.mark.parametrize("text", [None, "", "# none\n", "---\n", "profiles:\n", "profiles: {}"])
def test_no_profiles(config_file, text):
    if text is not None:
        config_file.write_text(text)
    assert load_profiles() == {}


def test_lists_and_merges(config_file):
    config_file.write_text(
        "profiles:\n  a: &a\n    hosts:\n    - x:1\n    - '[::1]:2'\n    tls: true\n    undo: no\n"
        "  b: {<<: *a, undo: yes}\n"
    )
    assert load_profiles()["b"] == Profile("b", (("x", 1), ("::1", 2)), tls=Tls())


@pytest.mark.parametrize("password", ["007", "no", "null", "~", "1e3", "12:30", "pä ss"])
def test_a_password_is_the_text_as_typed(config_file, password):
    config_file.write_text(with_setting(f"digest:\n      user: u\n      password: {password}"))
    assert load_profiles()["prod"].digest.password.literal == password


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("tsl: true", "'tsl' is unknown.*Did you mean 'tls'"),
        ("TLS: true", "Did you mean 'tls'"),
        ("tls:", "ambiguous"),
        ("tls: {}", "ambiguous"),
        ("tls: {key: a.key}", "needs 'cert'"),
        ("hosts: zk:2", "twice"),
        ("sasl: {password: x}", "needs 'user'"),
        ("kerberos:", "ambiguous"),
        ("ssh: -oProxyCommand=x", "An SSH host is written"),
        ("read_only: maybe", "true or false"),
        ("timeout: nan", "seconds"),
        ("timeout: 0", "above 0"),
        ("max_request: 1MB", "bytes"),
        ("chroot: kafka", "must start with /"),
        ("digest: {password: hunter2}", "needs 'user'"),
        ("digest: ops:hunter2", "key: value"),
        ("digest: {user: 'ops:hunter2'}", "colon"),
        ("digest: {user: u, password:hunter2}", "unknown"),
        ("digest: {user: u, password: a,hunter2}", "unknown"),
        ("digest: {user: u, password: *hunter2}", "Quote"),
        ("digest: {user: u, password: !hunter2 x}", "quotes"),
        ("digest: {user: u, password: @hunter2}", "quote"),
        ("digest: {user: u, password: hunter2, password_env: X}", "not both"),
        ("digest: &d {<<: *d}", "limit of 100 merges"),
        pytest.param("chroot: " + "[" * 30 + "]" * 30, "limit of 20 levels", id="deep"),
        pytest.param("chroot: " + "[" * 200_000, "nest", id="deeper than the C stack"),
    ],
)
def test_a_fault_names_its_line_and_no_password(config_file, setting, message):
    config_file.write_text(with_setting(setting))
    with pytest.raises(InputError, match=f"profiles.yaml, line 4: .*{message}") as error:
        load_profiles()
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("name", ["ls", "getAcl", "localhost", "zk.example.com", "'a:1'", "10"])
def test_a_broken_profile_does_not_stop_another(config_file, name):
    config_file.write_text(f"profiles:\n  {name}: {{hosts: a}}\n  good: {{hosts: b}}\n")
    assert resolve_target("good").hosts == (("b", 2181),)
    with pytest.raises(InputError, match="line 2: A profile cannot be named"):
        load_profiles()


@pytest.mark.parametrize("stray", ["  tls: true", "  TLS: {ca: a}", "tls: true", "  prod: {}"])
def test_a_stray_setting_never_leaves_a_profile_in_clear_text(config_file, stray):
    config_file.write_text(f"profiles:\n  prod:\n    hosts: zk:1\n{stray}\n")
    with pytest.raises(InputError, match="line 4"):
        resolve_target("prod")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"#" * (MAX_BYTES + 1), "limit"), (FULL.encode("utf-16"), "UTF-8"), (b"a\0", "byte 2")],
    ids=["large", "utf-16", "binary"],
)
def test_an_unreadable_file(config_file, content, message):
    config_file.write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_profiles()


@given(
    st.integers(0, len(FULL)), st.integers(0, 30), st.text(":{}[],#&*!|>-?'\"\n\t a1", max_size=5)
)
def test_a_damaged_file_gives_profiles_or_a_located_error(config_file, start, length, noise):
    config_file.write_text(FULL[:start] + noise + FULL[start + length :])
    try:
        entries = list(read_profiles().values())
    except InputError as error:
        entries = [error]
    for entry in entries:
        assert isinstance(entry, Profile) or "profiles.yaml, line " in str(entry)
