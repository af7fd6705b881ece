import pytest

from zkui.connections.profile import Endpoint, Login, PasswordSource, Profile, Secret, Tls
from zkui.connections.profiles import secrets
from zkui.errors import InputError

PLAIN = Profile("prod", (Endpoint("zk"),))


def password(ask=pytest.fail, **source):
    profile = PLAIN._replace(digest=Login("ops", PasswordSource(**source)))
    return secrets.look_up(profile, ask).digest_password


def test_each_source(monkeypatch):
    monkeypatch.setenv("ZK_SECRET", " 007 ")
    assert password(literal=Secret("a")) == "a"
    assert password(env="ZK_SECRET") == " 007 "
    assert password(command=r"printf 'pä ss\r\nurl: x\n'") == "pä ss"
    assert password(ask=lambda prompt: prompt) == "Password for ops on prod"
    assert "007" not in repr(password(env="ZK_SECRET"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"env": "ZKUI_TEST_UNSET"}, "ZKUI_TEST_UNSET, which is not set"),
        ({"command": "echo hunter2; echo hunter2 >&2; exit 3"}, "status 3"),
        ({"command": "./hunter2"}, "not found"),
        ({"command": "true"}, "empty"),
    ],
)
def test_a_failing_source(source, message):
    with pytest.raises(InputError, match=message) as error:
        password(**source)
    assert "hunter2" not in str(error.value)


def test_a_command_has_a_deadline(monkeypatch):
    monkeypatch.setattr(secrets, "COMMAND_SECONDS", 0.1)
    with pytest.raises(InputError, match="did not finish"):
        password(command="exec sleep 60")


def test_what_ask_raises_passes_through():
    with pytest.raises(KeyError):
        password(ask={}.__getitem__)


def test_only_an_encrypted_key_needs_a_password(certificates):
    def look_up(key):
        profile = PLAIN._replace(tls=Tls(cert=certificates.client_cert, key=key))
        return secrets.look_up(profile, lambda prompt: prompt).key_password

    assert look_up(certificates.client_key) is None
    assert look_up(certificates.encrypted_client_key) == "Password for the TLS key of prod"
