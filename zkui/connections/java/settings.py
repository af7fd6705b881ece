"""Adds Java's settings to a profile, without removing or replacing any of its own."""

from collections.abc import Mapping
from pathlib import Path

from zkui.connections.java.logins import with_login
from zkui.connections.java.properties import Settings, parse_flags, parse_properties, read_text
from zkui.connections.java.tls_settings import with_tls
from zkui.connections.profile import Profile
from zkui.errors import InputError


def read_client_properties(file: Path, base: Profile) -> Profile:
    """`base` with the file's TLS and SASL. Passwords come as literals."""
    return apply(gather(file, {}), base)


def gather(file: Path | None, jvm_flags: Mapping[str, str]) -> Settings:
    """The settings that zkCli would use: -client-configuration overrides the -D flags."""
    settings = parse_flags(jvm_flags)
    if file is not None:
        own = parse_properties(read_text(file), file)
        # Nearly any text parses as properties, and the wrong file must not mean clear text.
        if not any(key.startswith(("zookeeper.", "jute.", "java.")) for key in own):
            raise InputError(f"{file} holds no setting of a ZooKeeper client (zookeeper.*).")
        settings |= own
    return settings


def apply(settings: Settings, base: Profile) -> Profile:
    return with_login(settings, with_tls(settings, base))
