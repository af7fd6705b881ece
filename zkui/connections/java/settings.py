"""Adds Java's settings to a profile, without removing or replacing any of its own."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from zkui.connections.java.limits import limit_keys_kept, with_limits
from zkui.connections.java.logins import login_keys_kept, with_login
from zkui.connections.java.properties import Settings, parse_flags, parse_properties, read_text
from zkui.connections.java.properties_syntax import decode_properties
from zkui.connections.java.tls_settings import tls_keys_kept, with_tls
from zkui.connections.profile import Profile
from zkui.errors import InputError

CLIENT_PREFIXES = ("zookeeper.", "jute.", "java.", "javax.net.ssl.")


def flags_in(variables: Iterable[str]) -> dict[str, str]:
    return {name: os.environ.get(name, "") for name in variables}


def gather(file: Path | None, jvm_flags: Mapping[str, str]) -> Settings:
    """The settings that zkCli would use: -client-configuration overrides the -D flags."""
    settings = parse_flags(jvm_flags)
    if file is not None:
        own = parse_properties(read_text(file, decode_properties), file)
        # Nearly any text parses as properties, and the wrong file must not mean clear text.
        if not any(key.startswith(CLIENT_PREFIXES) for key in own):
            raise InputError(f"{file} holds no setting of a ZooKeeper client (zookeeper.*).")
        settings |= own
    return settings


def apply(settings: Settings, base: Profile) -> Profile:
    """`base` with the settings' TLS, login and limits. Passwords come as literals."""
    return with_limits(settings, with_login(settings, with_tls(settings, base)))


def keys_kept(settings: Settings, profile: Profile) -> set[str]:
    """The keys that `apply` went by, when it made this profile from a connect string."""
    return tls_keys_kept(settings, profile) | login_keys_kept(profile) | limit_keys_kept(settings)
