"""The errors of connecting to a server and of its replies."""

from collections.abc import Sequence
from enum import StrEnum
from typing import ClassVar

from zkui.errors import ZkuiError
from zkui.znodes.printable import printable


class Stage(StrEnum):
    """The steps of connecting, in order."""

    TUNNEL = "SSH tunnel"
    LOOKUP = "name lookup"
    TCP = "TCP"
    TLS = "TLS"
    SESSION = "session"
    AUTH = "auth"
    CHROOT = "chroot"


class ConnectError(ZkuiError):
    def __init__(self, stage: Stage, message: str) -> None:
        super().__init__(message)
        self.stage = stage


class ConnectionLost(ZkuiError):
    """The call got no answer. Unless it is an `OutcomeUnknown`, it changed nothing."""


class OutcomeUnknown(ConnectionLost):
    """A write was sent and its reply was lost. Check the node; never resend blindly."""


class Refused(ZkuiError):
    """The client did not send the request."""


class MissingChroot(Refused):
    pass


class ReadOnly(Refused):
    pass


class TooLarge(Refused):
    pass


class Unsupported(Refused):
    pass


_RARE_ERRORS = {
    -1: "The server had an internal error on {path}. Its log says more.",
    -2: "The server found its own state inconsistent on {path}.",
    -3: "The server found its data inconsistent on {path}.",
    -4: "The server lost a connection while it worked on {path}.",
    -5: "The server could not decode the request for {path}.",
    -7: "The server timed out on {path}.",
    -12: "The server does not know this session, and refused {path}.",
    -100: "The server refused the request for {path} as a misuse of its interface.",
    -113: "The server refused the callback for {path}.",
    -118: "The session has moved to another server, so this one refused {path}.",
    -120: "Cannot create {path}: an ephemeral node needs a global session, and this server keeps "
    "sessions local. It needs localSessionsUpgradingEnabled=true in its configuration.",
    -122: "The request for {path} timed out.",
}
"""Messages for the error codes that have no class of their own."""


class ServerError(ZkuiError):
    """The server answered with an error code."""

    template: ClassVar[str] = "The server failed on {path} with error code {code}."
    by_code: ClassVar[dict[int, type["ServerError"]]] = {}

    code: int
    index = 0
    """Which operation of a `multi` failed."""

    def __init_subclass__(cls, code: int, template: str) -> None:
        cls.template, cls.code = template, code
        cls.by_code[code] = cls

    def __init__(self, code: int, path: str, hint: str = "") -> None:
        self.code, self.path, self.hint = code, path, hint

    def __str__(self) -> str:
        template = _RARE_ERRORS.get(self.code, self.template)
        message = template.format(path=printable(self.path), code=self.code)
        return f"{message} {self.hint}".rstrip()


class Unimplemented(
    ServerError,
    code=-6,
    template="The server does not support this on {path}. "
    "TTL nodes need extendedTypesEnabled=true in its configuration.",
):
    pass


class BadArguments(ServerError, code=-8, template="The server refused the arguments for {path}."):
    pass


class NoQuorumForConfig(
    ServerError, code=-13, template="The proposed members have no connected quorum."
):
    pass


class ReconfigInProgress(ServerError, code=-14, template="Another reconfiguration is under way."):
    pass


class NoNode(ServerError, code=-101, template="{path} does not exist."):
    pass


class NoAuth(ServerError, code=-102, template="Permission denied on {path}."):
    pass


class BadVersion(ServerError, code=-103, template="{path} was changed by someone else."):
    pass


class EphemeralParent(
    ServerError, code=-108, template="Cannot create {path}: ephemeral nodes have no children."
):
    pass


class NodeExists(ServerError, code=-110, template="{path} already exists."):
    pass


class NotEmpty(ServerError, code=-111, template="{path} has children."):
    pass


class SessionExpired(ServerError, code=-112, template="The session expired before {path}."):
    pass


class InvalidAcl(
    ServerError,
    code=-114,
    template="The server refused the ACL for {path}. `auth` entries need a login, and `sasl` "
    "and `x509` entries need that provider on the server.",
):
    pass


class AuthFailed(ServerError, code=-115, template="The server refused the credentials."):
    pass


class ServerReadOnly(
    ServerError, code=-119, template="Cannot write {path}: the server has lost its quorum."
):
    pass


class NoWatcher(ServerError, code=-121, template="There is no such watch on {path}."):
    pass


class ReconfigDisabled(
    ServerError, code=-123, template="Reconfiguration needs reconfigEnabled=true on the server."
):
    pass


class LoginRequired(
    ServerError,
    code=-124,
    template="The server requires a login, most likely by SASL. Set `sasl` or `kerberos` in a "
    "profile; `digest` is another kind of login. If it enforces that one, run `addauth` first.",
):
    pass


class QuotaExceeded(ServerError, code=-125, template="Writing {path} would exceed a quota."):
    pass


class Throttled(ServerError, code=-127, template="The server is overloaded and dropped {path}."):
    pass


ON_KEEPER: dict[type[ServerError], str] = {
    InvalidAcl: "ClickHouse Keeper takes only `world`, `auth` and `digest` entries.",
    AuthFailed: "ClickHouse Keeper has no SASL. It takes only `digest` logins, with no colon in "
    "the password.",
}
"""The advice that follows an error, where the kind of server explains it."""


SASL_LOGIN = (
    "A SASL user logs in by `sasl` in a profile or by a JAAS file, not by `digest` or `addauth`."
)


def permission_hint(digest_users: Sequence[str], sasl_user: str | None) -> str:
    """The advice that follows NoAuth, from the session's logins."""
    sasl = [f"sasl:{sasl_user}"] if sasl_user else []
    users = printable(" or ".join([*sasl, *digest_users]))
    if not digest_users:
        return f"Its ACL does not allow {users}." if sasl else "This session has no digest login."
    return (
        f"Either its ACL does not allow {users}, or the password "
        "is wrong: ZooKeeper accepts any password at login."
    ) + ("" if sasl else f" {SASL_LOGIN}")
