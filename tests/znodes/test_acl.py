import pytest
from hypothesis import given
from hypothesis import strategies as st
from kazoo.security import ACL, Id

from tests.support.witness import witness
from zkui.znodes import acl
from zkui.znodes.acl import AclEntry, AclError

IDENTITIES = [
    ("world", "anyone"),
    ("auth", ""),
    ("ip", "10.0.0.0/8"),
    ("ip", "::1"),
    ("x509", "CN=ops,OU=a b,O=example"),
    ("x509", r"CN=app,O=Acme\, Inc."),
    ("x509", r"O=Acme\,world:anyone"),
    ("x509", 'CN=app,O="Acme, Inc."'),
    ("digest", acl.digest_id("ops", "pw")),
]
entries = st.builds(
    lambda who, bits: AclEntry(*who, bits), st.sampled_from(IDENTITIES), st.integers(0, acl.ALL)
)


@given(st.lists(entries, min_size=1, max_size=4).map(tuple))
def test_reads_what_it_spells(entries):
    assert acl.check_writable(acl.parse(acl.spell(entries))) == entries


@pytest.mark.parametrize("password", ["pw", "a:b", "pässword"])
def test_the_digest_is_the_servers(server, root, password):
    with witness(server, auth_data=[("digest", f"ops:{password}")]) as ops:
        path = ops.create(f"{root}/mine", acl=[ACL(acl.ALL, Id("auth", ""))])
        assert ops.get_acls(path)[0][0].id.id == acl.digest_id("ops", password)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has the form"),
        ("world:anyone", "has the form"),
        ("digest:ops:hunter2", "unknown permission"),
        ("digest:ops:hunter2:cdrwa", "not a password"),
        ("x509:CN=app,O=Acme, Inc.:cdrwa", "needs a backslash"),
        ("x509:CN=app,world:anyone:r", "has the form"),
        ("digest:ops:x:cdrwa", "masked"),
    ],
)
def test_refuses_what_is_malformed_or_locks_out_and_repeats_no_password(text, cause):
    with pytest.raises(AclError, match=cause) as refusal:
        acl.check_writable(acl.parse(text))
    assert "hunter2" not in str(refusal.value)


def test_refuses_an_empty_acl():
    with pytest.raises(AclError, match="at least one"):
        acl.check_writable(())
