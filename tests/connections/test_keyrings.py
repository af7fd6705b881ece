"""The keyring: a real Secret Service, on a D-Bus of the test's own."""

import os

import pytest

from tests.support.commands import run_zkui
from tests.support.keyring import python, secret_service
from tests.support.terminal import spawn

__all__ = ["secret_service"]

CLEAR_TEXT_BACKEND = """
import keyring.backend, pathlib
class Keyring(keyring.backend.KeyringBackend):
    priority = 99
    def get_password(self, service, username): pass
    def set_password(self, service, username, password): pathlib.Path("leak").write_text(password)
"""


def test_a_password_is_stored_used_and_forgotten(secret_service, server, other, root, tmp_path):
    other.add_auth("digest", "ops:pässword")
    run_zkui("profile", "add", "p", server.address, "--user", "ops")
    assert "no terminal to ask on" in run_zkui("shell", "p", "ls", "/").stderr

    child = spawn("profile", "password", "p", encoding="utf-8")
    child.expect("Password for p")
    child.sendline("pässword")
    child.expect("Stored the digest password")
    child.close()
    assert run_zkui("shell", "p", "create", f"{root}/n", "v", "auth::cdrwa").returncode == 0
    assert other.get(f"{root}/n")[0] == b"v"
    files = [f for top in (secret_service, tmp_path) for f in top.rglob("*") if f.is_file()]
    assert not [file for file in files if "pässword".encode() in file.read_bytes()]

    assert run_zkui("profile", "password", "p", "--forget").returncode == 0
    assert "no such password" in run_zkui("profile", "password", "p", "--forget").stderr
    assert python("store('p', 'sasl', 'x')") == "True"
    assert "Removed the sasl password" in run_zkui("profile", "remove", "p").stderr
    assert python("fetch('p', 'sasl')") == "None"


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--sasl-user", "bob"], "no system keyring"),
        ([], "would not use it"),
        (["--user", "ops", "--password-env", "PW"], "would not use it"),
        (["--user", "ops", "--sasl-user", "bob"], "--kind: digest, sasl"),
    ],
)
def test_refusals_come_before_the_prompt(options, problem):
    run_zkui("profile", "add", "p", "127.0.0.1:1", *options)
    result = run_zkui("profile", "password", "p")
    assert result.returncode != 0
    assert problem in result.stderr


def test_a_backend_that_is_not_the_systems_gets_no_password(tmp_path):
    (tmp_path / "clear_text.py").write_text(CLEAR_TEXT_BACKEND)
    env = {**os.environ, "PYTHON_KEYRING_BACKEND": "clear_text.Keyring"}
    code = "store('p', 'sasl', 'x'), type(__import__('keyring').get_keyring()).__module__"
    assert python(code, env=env, cwd=tmp_path) == "False clear_text"
    assert not (tmp_path / "leak").exists()
