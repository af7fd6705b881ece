import pytest
from kazoo.security import make_digest_acl_credential

from tests.support.transfers import fail, finish, on_terminal, succeed
from zkui.shell.runner import holds_secret

ID = make_digest_acl_credential("ann", "p:w")


@pytest.mark.parametrize("words", [["ann", "p:w"], ["ann:p:w"]])
def test_it_gives_the_id_and_with_an_algorithm_does_not_connect(relay, words):
    assert (
        succeed("shell", relay.address, "digest", "--algorithm", "sha1", *words).stdout == f"{ID}\n"
    )
    assert relay.connections == 0
    assert succeed("shell", relay.address, "digest", *words).stdout == f"{ID}\n"
    assert holds_secret(["digest", *words])
    assert holds_secret(["txn", " ".join(["digest", *words])])


def test_it_asks_without_echo(relay):
    child = on_terminal("shell", relay.address, "digest", "ann")
    child.expect("Password for ann: ")
    child.sendline("p:w")
    status, said = finish(child)
    assert (status, said.strip()) == (0, ID)
    assert "no terminal" in fail("shell", relay.address, "digest", "ann")


def test_an_error_does_not_repeat_the_password(relay):
    assert "hunter" not in fail("shell", relay.address, "digest", "ann:hunter", "2")


def test_an_unknown_algorithm_is_refused(relay):
    assert "SHA-256" in fail("shell", relay.address, "digest", "--algorithm", "crc", "ann", "pw")
