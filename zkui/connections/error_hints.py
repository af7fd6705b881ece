"""The advice that follows a server's error, where the logins or the kind of server explain it."""

from collections.abc import Sequence

from zkui.connections.errors import AuthFailed, InvalidAcl, ServerError
from zkui.znodes.printable import printable

ON_KEEPER: dict[type[ServerError], str] = {
    InvalidAcl: "ClickHouse Keeper takes only `world`, `auth` and `digest` entries.",
    AuthFailed: "ClickHouse Keeper has no SASL. It takes only `digest` logins, with no colon in "
    "the password.",
}


def permission_hint(digest_users: Sequence[str], sasl_user: str | None) -> str:
    sasl = [f"sasl:{sasl_user}"] if sasl_user else []
    users = printable(" or ".join([*sasl, *digest_users]))
    if not digest_users:
        return f"Its ACL does not allow {users}." if sasl else "This session has no digest login."
    return (
        f"Either its ACL does not allow {users}, or the password "
        "is wrong: ZooKeeper accepts any password at login."
    )
