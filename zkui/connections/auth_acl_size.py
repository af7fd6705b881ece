"""Estimates how large an ACL's `auth` entry is once the server has expanded it."""

from collections.abc import Callable, Sequence

from zkui.connections.profile import Profile
from zkui.connections.replies import AuthId

_ACL_ENTRY = 12
"""The bytes of an entry's permissions, and of the lengths of its scheme and id."""
_LONGEST_HASH = 88
"""SHA-512 in base64. A server's digestAlg may be any."""
_KERBEROS_REALM = 256
_UNKNOWN_ID = 4096


def expanded_auth_size(
    profile: Profile,
    logins: Sequence[tuple[str, str]],
    sasl_user: str | None,
    who_am_i: Callable[[], list[AuthId] | None],
) -> int:
    """The most bytes that the entry becomes: one entry for each of the session's ids."""
    users = (login.partition(":")[0] for scheme, login in logins if scheme == "digest")
    ids = [("digest", len(user.encode()) + 1 + _LONGEST_HASH) for user in users]
    if sasl_user is not None:
        realm = _KERBEROS_REALM if profile.kerberos else 0
        ids.append(("sasl", len(sasl_user.encode()) + realm))
    # Only the server knows what it makes of a certificate, or of another provider's login.
    others = {scheme for scheme, _ in logins} - {"digest", "ip"}
    if profile.tls and profile.tls.identity:
        others.add("x509")
    if others and (reported := who_am_i()) is not None:
        known = ("digest", "ip") if sasl_user is None else ("digest", "ip", "sasl")
        ids += ((scheme, len(id.encode())) for scheme, id in reported if scheme not in known)
    else:
        ids += ((scheme, _UNKNOWN_ID) for scheme in others)
    return sum(_ACL_ENTRY + len(scheme) + length for scheme, length in ids)
