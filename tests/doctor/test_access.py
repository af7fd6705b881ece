"""Secrets that anyone can read, and nodes that anyone can write."""

import gzip
import shlex
import subprocess

import pytest
from kazoo.exceptions import NoAuthError
from kazoo.security import make_acl, make_digest_acl

from tests.support.commands import ZKUI, run_zkui
from tests.support.doctor import cases, doctor, unchecked
from tests.support.transfers import fail, save_profiles, succeed
from tests.support.trees import plant
from tests.support.witness import witness

OWNER = make_digest_acl("app", "pw", all=True)
PROTECTED = [OWNER, make_acl("world", "anyone", read=True)]
SECRETS = {
    "/db/password": b"hunter2",
    "/secrets/stripe": b"hunter2",
    "/db/url": b"postgres://app:hunter2@db/orders",
    "/json": b'{"user": "app", "apiKey": "hunter2"}',
    "/packed": gzip.compress(b"db.password=hunter2\n"),
    "/default": b"password=${DB_PASSWORD:hunter2}",
    "/rails": b"SECRET_KEY_BASE=hunter2hunter2\n",
    "/xml": b"<db><password>\n  hunter2\n</password></db>",
    "/pem": b"-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----",
    "/k8s/token": b"hunter2",
}
HARMLESS = {
    "/k8s/replicas": b"3",
    "/reference": b"password=${DB_PASSWORD}\ntoken: '{cipher}AQB1'\nsecret=ENC(abc)\n",
    "/switches": b'{"forwardCredentials": false, "password": "", "token": null}',
    "/limits": b"maxTokenChars=255\ntoken.ttl=60\n",
    "/flags/use-token": b"true",
    "/tables/tokens/01/replicas/one/host": b"host: ch1\nport: 9009\n",
    "/config/topics/tokens": b'{"version":1,"config":{}}',
    "/noise": bytes(range(256)),
}


@pytest.fixture
def owner(server, config_file):
    """The application's session. The profile `app` has its login too."""
    save_profiles(config_file, server, app="digest: {user: app, password: pw}")
    with witness(server, auth_data=[("digest", "app:pw")]) as kazoo:
        yield kazoo


def cure(report, check):
    """Paste each command into a POSIX shell, and agree to its plan."""
    for case in report["findings"][check]["cases"]:
        script = f'zkui() {{ {shlex.join(ZKUI)} "$@" --yes; }}\n{case["command"]}'
        result = subprocess.run(["sh", "-c", script], capture_output=True)
        assert result.returncode == 0, result.stderr


def test_secrets_are_found_and_never_printed(server, owner, root):
    plant(owner, root, SECRETS | HARMLESS)
    owner.create(f"{root}/closed/password", b"hunter2", [OWNER], makepath=True)
    owner.create(f"{root}/lock/token", b"web-1", ephemeral=True, makepath=True)
    report = doctor(f"app:{root}", "--top", 100)
    assert set(cases(report, "secrets")) == {root + path for path in SECRETS}
    text = run_zkui("doctor", f"app:{root}").stdout
    assert "hunter2" not in text + str(report)
    assert text.count("Secrets that anyone can read") == 1 and "and 5 more" in text
    assert doctor(f"app:{root}", "--skip", "Secrets")["ok"]
    assert not cases(
        doctor(f"app:{root}/db", "--exclude", "password", "--exclude", "url"), "secrets"
    )

    anonymous = doctor(f"{server.address}:{root}")
    assert f"1 unreadable subtree, such as {root}/closed" in str(anonymous["unchecked"])
    assert f"{root}/closed" in fail("doctor", f"{server.address}:{root}/closed", status=2)


def test_the_cure_for_a_secret_can_be_pasted_whatever_its_name(owner, other, root):
    path = owner.create(f"""{root}/it's "a" $(exit 3); `x` * [b]""", b"password=hunter2")
    cure(doctor(f"app:{root}"), "secrets")
    with pytest.raises(NoAuthError):
        other.get(path)
    assert owner.get(path)[0] and doctor(f"app:{root}")["ok"]

    owner.create(f"{root}/turned\u202e", b"password=hunter2")
    text = run_zkui("doctor", f"app:{root}").stdout
    assert "turned\\u202e" in text and "zkui shell" not in text


def test_only_open_nodes_below_a_protected_one_are_found(server, owner, other, root, tmp_path):
    plant(owner, root, {"/default/a": b"", "/safe-sibling": b""})
    owner.create(f"{root}/safe/also", acl=PROTECTED, makepath=True)
    plant(owner, root, {"/safe/also/forgotten/a": b"", "/safe/also/forgotten/b": b""})
    succeed("export", f"app:{root}", "-o", tmp_path / "tree.yaml")
    forgotten = f"{root}/safe/also/forgotten"
    for source in tmp_path / "tree.yaml", f"app:{forgotten}", f"app:{root}":
        report = doctor(source)
        assert cases(report, "acls") == {forgotten: "warning"}
        assert "with 2 more" in report["findings"]["acls"]["cases"][0]["detail"]
    assert "can write 4 nodes" in report["notes"][0]

    cure(report, "acls")
    with pytest.raises(NoAuthError):
        other.set(f"{forgotten}/a", b"x")
    assert other.get(f"{forgotten}/a") and owner.set(f"{forgotten}/a", b"x")
    assert doctor(f"app:{root}")["ok"]


def test_keeper_s_empty_acl_is_open(keeper):
    with witness(keeper) as kazoo:
        kazoo.create("/doctor/password", b"hunter2", makepath=True)
        report = doctor(f"{keeper.address}:/doctor")
        kazoo.delete("/doctor", recursive=True)
    assert cases(report, "secrets") == {"/doctor/password": "warning"}


def test_a_file_with_no_acls_says_so(tmp_path):
    (tmp_path / "app.yaml").write_text("db:\n  password: hunter2\n")
    report = doctor(tmp_path / "app.yaml")
    assert report["ok"]
    assert {"secrets", "acls", "counters", "quotas", "fsync", "zxid"} <= unchecked(report)
