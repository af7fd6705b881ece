"""What a read-only or a protected profile allows.

Every change passes `require_consent` just before it is sent: a plan, a reconfiguration, or a
four-letter word that resets something.
"""

from zkui.connections.errors import ReadOnly, Refused
from zkui.connections.profile import Profile


def require_writable(profile: Profile, reason: str = "") -> None:
    """Refuses a read-only profile. `reason` says what would change, where that is not obvious."""
    if profile.read_only:
        because = f", and {reason}" if reason else ""
        raise ReadOnly(f"The profile {profile.name} is read-only{because}.")


def require_consent(profile: Profile, *, confirmed: bool) -> None:
    require_writable(profile)
    if profile.protected and not confirmed:
        raise Refused(
            f"The profile {profile.name} is protected: confirm the change, or pass --yes."
        )


def question(profile: Profile, change: str, caveat: str) -> str:
    where = f"the protected profile {profile.name}" if profile.protected else profile.name
    return " ".join(filter(None, (f"On {where}: {change}.", caveat, "Go ahead?")))
