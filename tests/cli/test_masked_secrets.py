"""No command that shows a plan or a diff prints a secret, unless it is asked to."""

import gzip

import pytest

from tests.support.commands import run_zkui
from tests.support.servers import Server
from tests.support.transfers import succeed
from tests.support.trees import plant
from tests.support.witness import witness


def tree(number):
    secret = f"hunter{number}".encode()
    return {
        f"/v{number}/password": secret,
        f"/v{number}/secrets/db": secret,
        f"/v{number}/app": gzip.compress(b"token: hunter0\nport: %d\n" % number),
    }


def check(*words):
    for form in (), ("--json",):
        hidden, shown = (run_zkui(*words, *form, *flag) for flag in ((), ("--show-secrets",)))
        assert "<masked>" in hidden.stdout, hidden.stderr
        assert "hunter" not in hidden.stdout + hidden.stderr
        assert "hunter" in shown.stdout
        assert "masked" not in shown.stdout
        assert hidden.returncode == shown.returncode


@pytest.fixture
def at(server, other, root):
    plant(other, root, tree(1) | tree(2))
    return server.address + root


@pytest.mark.parametrize(
    "line",
    [
        "diff @:/v1 @:/v2",
        "diff @:/v1/secrets @:/v2/secrets",
        "diff @:/v1/password @:/v2/password",
        "copy @:/v1/secrets @:/plain --dry-run",
        "shell @ mv /v1/password /plain --dry-run",
        "shell @/v1/secrets deleteall /db --dry-run",
    ],
)
def test_plans_and_diffs(at, line):
    check(*line.replace("@", at).split())


def test_the_real_values_are_written_and_undo_masks_them(at, other, root):
    said = succeed("copy", f"{at}:/v1", f"{at}:/v2", "--yes").stderr
    assert "hunter" not in said
    assert "~ /v2/password\n    - <masked>\n    + <masked: changed>\n" in said
    assert "      token: <masked>\n    - port: 2\n    + port: 1\n" in said
    assert "--show-secrets" in said
    assert other.get(f"{root}/v2/password")[0] == b"hunter1"
    check("undo", at, "--dry-run")


def test_the_shell_passes_the_flag_on(at):
    assert "hunter1" in succeed("shell", "--show-secrets", at, input="diff /v1 /v2").stdout


@pytest.mark.zookeeper("It reads a data directory")
def test_the_log():
    with Server() as server, witness(server) as kazoo:
        plant(kazoo, "/app", tree(1))
        kazoo.set("/app/v1/password", b"hunter2")
        kazoo.create("/app/member", b"redis://:hunter3@cache", ephemeral=True)
        check("log", server.folder / "data", "--session", kazoo.client_id[0])


def test_a_folder_or_file_that_is_named_for_secrets(at, tmp_path):
    (tmp_path / "secrets").mkdir()
    (tmp_path / "secrets" / "db").write_text("hunter3")
    (tmp_path / "secrets.yml").write_text("db: hunter4\n---\nspring.profiles: dev\ndb: hunter5\n")
    for source in f"{tmp_path}/secrets/", f"{tmp_path}/secrets.yml":
        check("import", source, f"{at}:/plain", "--dry-run")
        check("diff", source, f"{at}:/v1")
