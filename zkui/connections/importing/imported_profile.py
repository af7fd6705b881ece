"""A connection that another tool saved, and how it becomes a saved profile."""

from dataclasses import dataclass, field

from zkui.connections.profile import PasswordSource, Profile, Secret
from zkui.connections.profiles import keyrings
from zkui.connections.profiles.edits import add_profile, check_savable
from zkui.connections.profiles.file import read_profiles
from zkui.errors import InputError

# For each kind of password: the profile's field, that value's field, and what the user calls it.
_PASSWORDS: dict[keyrings.Kind, tuple[str, str, str]] = {
    "digest": ("digest", "password", "digest"),
    "sasl": ("sasl", "password", "SASL"),
    "key": ("tls", "key_password", "TLS key's"),
    "keystore": ("tls", "keystore_password", "key store's"),
    "truststore": ("tls", "truststore_password", "trust store's"),
}


@dataclass
class ImportedProfile:
    name: str
    profile: Profile | InputError
    """The profile, with its passwords as literals, or the reason that it cannot be imported."""
    notes: list[str] = field(default_factory=list)
    """Notes on the settings that were changed or left out."""


def save(arrival: ImportedProfile) -> bool:
    """Whether it was added; False if it was there already. Notes what became of it."""
    if isinstance(arrival.profile, InputError):
        raise arrival.profile
    profile, passwords = _without_passwords(arrival.profile._replace(name=arrival.name))
    profile = check_savable(profile)
    if (existing := read_profiles().get(profile.name)) is not None:
        if isinstance(existing, Profile) and _identity(existing) == _identity(profile):
            arrival.notes = [
                f"Its {key} stays {getattr(existing, key)}. The import has {value}."
                for key in ("max_request", "timeout", "connect_timeout", "session_timeout")
                if (value := getattr(profile, key))
                not in (getattr(existing, key), Profile._field_defaults[key])
            ]
            return False
        raise InputError("There is already a different profile of that name. Rename one of them.")
    add_profile(profile)
    # Stored last, or an existing profile of that name would lose its password.
    for kind, password in passwords.items():
        kept = keyrings.store(profile.name, kind, password)
        fate = "is in the keyring" if kept else "will be asked for, since no keyring took it"
        arrival.notes.append(f"The {_PASSWORDS[kind][2]} password {fate}.")
    return True


def _identity(profile: Profile) -> tuple[object, ...]:
    """The settings that decide whether two profiles are the same connection."""
    users = (login and login.user for login in (profile.digest, profile.sasl))
    tls = profile.tls and [part for part in profile.tls if not isinstance(part, PasswordSource)]
    return profile.hosts, profile.chroot, profile.ssh, profile.kerberos, tls, *users


def _without_passwords(profile: Profile) -> tuple[Profile, dict[keyrings.Kind, Secret]]:
    passwords = {}
    for kind, (part, key, _) in _PASSWORDS.items():
        holder = getattr(profile, part)
        if holder and (literal := getattr(holder, key).literal) is not None:
            profile = profile._replace(**{part: holder._replace(**{key: PasswordSource()})})
            if literal:
                passwords[kind] = literal
    return profile, passwords
