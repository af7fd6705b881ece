import pytest
from kazoo.security import make_acl, make_digest_acl

from zkui.connections.errors import Stage
from zkui.connections.profile import Credentials, Login, Profile, Secret, Tls
from zkui.connections.profile_check import CheckStatus, check_hosts

OWNER = make_digest_acl("ops", "right", all=True)
READER = make_digest_acl("ops", "right", read=True)
WORLD_READS = make_acl("world", "anyone", read=True)
WORLD_ALL = make_acl("world", "anyone", all=True)


def check(profile, password=None):
    ((_, findings),) = check_hosts(profile, Credentials(password and Secret(password)))
    return {finding.stage: finding.outcome for finding in findings}


@pytest.mark.parametrize(
    ("acl", "right", "wrong"),
    [
        ([OWNER], CheckStatus.OK, CheckStatus.FAILED),
        ([READER], CheckStatus.OK, CheckStatus.FAILED),
        ([OWNER, WORLD_READS], CheckStatus.OK, CheckStatus.FAILED),
        ([OWNER, WORLD_ALL], CheckStatus.OK, CheckStatus.FAILED),
        pytest.param(
            [READER, WORLD_READS],
            CheckStatus.UNVERIFIED,
            CheckStatus.UNVERIFIED,
            marks=pytest.mark.zookeeper("Keeper does not mask digests."),
        ),
        ([WORLD_ALL], CheckStatus.UNVERIFIED, CheckStatus.UNVERIFIED),
    ],
)
def test_a_password_is_judged_only_where_the_acl_can(profile, other, root, acl, right, wrong):
    other.set_acls(root, acl)
    profile = profile._replace(chroot=root, digest=Login("ops"))
    assert check(profile, "right")[Stage.AUTH] is right
    assert check(profile, "wrong")[Stage.AUTH] is wrong


def test_a_missing_chroot(profile, root):
    outcomes = check(profile._replace(chroot=f"{root}/absent"))
    assert (outcomes[Stage.SESSION], outcomes[Stage.CHROOT]) == (CheckStatus.OK, CheckStatus.FAILED)


def test_tls(mutual_tls_server, certificates):
    profile = Profile("p", (mutual_tls_server.secure_endpoint,), connect_timeout=30)
    good = Tls(certificates.ca, certificates.client_key_and_cert)
    outcomes = check(profile._replace(tls=good))
    assert outcomes[Stage.TLS] is outcomes[Stage.SESSION] is CheckStatus.OK
    for tls in None, good._replace(ca=certificates.other_ca):
        assert check(profile._replace(tls=tls)) == {
            Stage.LOOKUP: CheckStatus.OK,
            Stage.TCP: CheckStatus.OK,
            Stage.TLS: CheckStatus.FAILED,
        }
