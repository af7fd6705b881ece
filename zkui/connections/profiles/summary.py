"""Short descriptions of a profile, for lists."""

from zkui.connections.hosts import format_hosts
from zkui.connections.profile import Profile
from zkui.connections.tunnels.bastions import format_bastion
from zkui.znodes import paths
from zkui.znodes.printable import printable


def address(profile: Profile) -> str:
    """The connect string."""
    chroot = "" if profile.chroot == paths.ROOT else profile.chroot
    return printable(format_hosts(profile.hosts) + chroot)


def marks(profile: Profile) -> list[str]:
    """Labels for the settings that matter before connecting."""
    candidates = (
        profile.ssh and f"via {printable(format_bastion(profile.ssh))}",
        profile.tls and ("TLS" if profile.tls.verify_hostname else "TLS (name unchecked)"),
        profile.digest and f"user {printable(profile.digest.user)}",
        profile.sasl and f"SASL user {printable(profile.sasl.user)}",
        profile.kerberos and "Kerberos",
        profile.protected and "protected",
        profile.read_only and "read-only",
    )
    return [mark for mark in candidates if mark]
