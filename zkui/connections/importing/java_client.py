"""Makes a profile of a Java client's settings, and notes each one that the profile lacks."""

import re
from collections.abc import Iterator
from pathlib import Path

from zkui.connections.hosts import parse_connect_string
from zkui.connections.importing.imported_profile import ImportedProfile
from zkui.connections.java import settings as java
from zkui.connections.java.properties import Setting, Settings
from zkui.connections.profile import JVM_VARIABLES, Profile
from zkui.connections.profiles.names import check_name
from zkui.errors import InputError
from zkui.znodes import units

_HOSTS = "zookeeper.connect"
_MOST_NAMED = 5


def read(file: Path | None, name: str, hosts: str | None) -> ImportedProfile:
    """The file's settings and the JVM's flags, as `zkui shell` would use them."""
    settings = java.gather(file, java.flags_in(JVM_VARIABLES))
    base = _address(settings, file) if hosts is None else parse_connect_string(hosts)
    profile = java.apply(settings, base._replace(name=check_name(name)))
    kept = java.keys_kept(settings, profile) | ({_HOSTS} if hosts is None else set())
    notes = list(_notes(settings, kept))
    if not (profile.tls or profile.sasl or profile.kerberos):
        notes.append(f"{file or 'The environment'} switches on neither TLS nor SASL.")
    return ImportedProfile(name, profile, notes)


def _address(settings: Settings, file: Path | None) -> Profile:
    if _HOSTS not in settings:
        raise InputError(f"{file or 'The environment'} has no {_HOSTS}. Add --hosts HOST:PORT.")
    try:
        return parse_connect_string(str(settings[_HOSTS].value))
    except InputError as error:
        raise settings[_HOSTS].error(f"is no connect string. {error}") from None


def _notes(settings: Settings, kept: set[str]) -> Iterator[str]:
    others = []
    for key, setting in settings.items():
        if key in kept:
            if setting.origin.startswith("$"):
                yield f"{setting.name} is taken from {setting.origin}."
        elif key == _HOSTS:
            yield f"{setting.name} is left behind, since --hosts was given."
        elif key == "java.security.krb5.conf":
            yield f"{setting.name} is left behind. Name that file in $KRB5_CONFIG."
        elif key.startswith(java.CLIENT_PREFIXES):
            yield f"{_label(setting)} is left behind: it has no effect on this profile."
        else:
            others.append(_label(setting))
    if others:
        yield f"Left behind, as not for ZooKeeper: {units.first_few(others, _MOST_NAMED)}."


def _label(setting: Setting) -> str:
    """A setting's name, unless it may hold a password, as on a line that lacks its `=`."""
    is_name = setting.value and re.fullmatch(r"[\w-]+(\.[\w-]+)+", setting.name)
    return setting.name if is_name else f"A setting ({setting.origin})"
