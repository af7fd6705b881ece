"""Tries a profile against each of its hosts, stage by stage."""

from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from zkui import background
from zkui.connections import dial
from zkui.connections.client import Client
from zkui.connections.errors import SASL_LOGIN, ConnectError, LoginRequired, NoAuth, Stage
from zkui.connections.profile import Credentials, Endpoint, Profile
from zkui.connections.tls import start_tls, tls_context
from zkui.connections.tunnels.bastions import format_bastion
from zkui.errors import ZkuiError
from zkui.znodes import acl, paths


class CheckStatus(StrEnum):
    OK = "ok"
    FAILED = "FAILED"
    UNVERIFIED = "unverified"
    UNUSED = "not used"


class Finding(NamedTuple):
    stage: Stage
    outcome: CheckStatus
    detail: str = ""


def check_hosts(
    profile: Profile, credentials: Credentials
) -> Iterator[tuple[Endpoint, list[Finding]]]:
    """The hosts are tried side by side, and reported in the profile's order."""
    try:
        dial.open_tunnel(profile)
    except ConnectError as error:
        for endpoint in profile.hosts:
            yield endpoint, [Finding(Stage.TUNNEL, CheckStatus.FAILED, str(error))]
        return
    results = {
        host: background.submit("check", partial(check_host, profile, credentials, host))
        for host in profile.hosts
    }
    for endpoint, result in results.items():
        yield endpoint, result.result()


def check_host(profile: Profile, credentials: Credentials, endpoint: Endpoint) -> list[Finding]:
    """Check one host. There is a finding for each stage that it reached."""
    findings: list[Finding] = []
    try:
        findings.extend(_check_transport(profile, credentials, endpoint))
        findings.extend(_check_session(profile._replace(hosts=(endpoint,)), credentials))
    except ZkuiError as error:
        stage = error.stage if isinstance(error, ConnectError) else Stage.SESSION
        # A server may refuse TLS only once a session is asked for, after that stage seemed fine.
        earlier = list(Stage)[: list(Stage).index(stage)]
        findings = [finding for finding in findings if finding.stage in earlier]
        cause = str(error).removeprefix("Cannot connect to ").removeprefix(f"{endpoint}: ")
        findings.append(Finding(stage, CheckStatus.FAILED, cause))
    return findings


def _check_transport(
    profile: Profile, credentials: Credentials, endpoint: Endpoint
) -> Iterator[Finding]:
    if profile.ssh:
        yield Finding(Stage.TUNNEL, CheckStatus.OK, format_bastion(profile.ssh))
        yield Finding(Stage.LOOKUP, CheckStatus.UNUSED, "left to the far side")
        connection = dial.reach(endpoint, profile.connect_timeout, profile.ssh)
    else:
        addresses = dial.look_up(endpoint)
        yield Finding(
            Stage.LOOKUP, CheckStatus.OK, ", ".join(address[0] for _, address in addresses)
        )
        connection = dial.open_tcp(endpoint, addresses, profile.connect_timeout)
    with connection:
        yield Finding(Stage.TCP, CheckStatus.OK)
        if profile.tls is None:
            yield Finding(Stage.TLS, CheckStatus.UNUSED, "clear text")
            return
        context = tls_context(profile.tls, credentials)
        with start_tls(endpoint, connection, context) as secured:
            expiry = (secured.getpeercert() or {}).get("notAfter")
            name = "" if context.check_hostname else ", name unchecked"
            detail = f"{secured.version()}, certificate valid until {expiry}{name}"
            yield Finding(Stage.TLS, CheckStatus.OK, detail)


def _check_session(profile: Profile, credentials: Credentials) -> Iterator[Finding]:
    # With no chroot, so that a missing one does not hide the stages before it.
    # Named after its one host, a failure is one line.
    alone = profile._replace(
        name=str(profile.hosts[0]), chroot=paths.ROOT, accept_read_only_server=False
    )
    with Client(alone, credentials) as client:
        yield Finding(Stage.SESSION, CheckStatus.OK)
        top = profile.chroot
        try:
            exists = client.exists(top) is not None
        except NoAuth:
            exists = True
        except LoginRequired as error:
            raise ConnectError(Stage.AUTH, str(error)) from None
        yield _check_login(client, top if exists else paths.ROOT)
        if top == paths.ROOT:
            yield Finding(Stage.CHROOT, CheckStatus.UNUSED)
        elif exists:
            yield Finding(Stage.CHROOT, CheckStatus.OK, top)
        else:
            yield Finding(Stage.CHROOT, CheckStatus.FAILED, f"{top} does not exist.")


def _check_login(client: Client, path: str) -> Finding:
    """Check the login. ZooKeeper accepts any digest password, so an ACL must confirm it."""
    try:
        entries, _ = client.get_acl(path)
    except NoAuth as error:
        return Finding(Stage.AUTH, CheckStatus.FAILED, str(error))
    login, password = client.profile.digest, client.credentials.digest_password
    if login is None or password is None:
        if client.sasl_user:
            mechanism = "Kerberos" if client.profile.kerberos else "SASL DIGEST-MD5"
            return Finding(Stage.AUTH, CheckStatus.OK, f"{client.sasl_user}, by {mechanism}")
        return Finding(Stage.AUTH, CheckStatus.UNUSED, "no digest login")
    matches = _password_matches(entries, login.user, password)
    if matches is None:
        if not client.sasl_user and ("sasl", login.user) in (entry[:2] for entry in entries):
            problem = f"The ACL of {path} knows {login.user} only as a SASL user. {SASL_LOGIN}"
            return Finding(Stage.AUTH, CheckStatus.FAILED, problem)
        return Finding(
            Stage.AUTH,
            CheckStatus.UNVERIFIED,
            f"ZooKeeper accepts any password, and the ACL of {path} cannot confirm {login.user}'s.",
        )
    verdict = "matches" if matches else "does not match"
    return Finding(
        Stage.AUTH,
        CheckStatus.OK if matches else CheckStatus.FAILED,
        f"The password of {login.user} {verdict} the ACL of {path}.",
    )


def _password_matches(entries: acl.Acl, user: str, password: str) -> bool | None:
    """Whether the password matches the user's entry in the ACL. None if it cannot be told."""
    own = [e for e in entries if e.scheme == "digest" and e.id.partition(":")[0] == user]
    if not own:
        return None
    if any(entry.is_masked for entry in own):
        # The server masks digests from those without ADMIN, which the right password would give.
        if all(entry.permissions & acl.ADMIN for entry in own):
            return False
        others_read = any(entry.permissions & acl.READ for entry in entries if entry not in own)
        return None if others_read else True
    digests = {acl.digest_id(user, password, algorithm) for algorithm in acl.DIGEST_ALGORITHMS}
    return any(entry.id in digests for entry in own)
