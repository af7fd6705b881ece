"""Reads PrettyZoo's saved connections. Errors quote no login, since each holds a password."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any, TypeVar

from zkui.connections.hosts import parse_connect_string
from zkui.connections.importing.imported_profile import ImportedProfile
from zkui.connections.profile import Login, PasswordSource, Profile, Secret, Ssh
from zkui.connections.profiles.names import check_name
from zkui.errors import InputError
from zkui.files import error_at

MAX_SERVERS = 1000
_MAX_NAME = 60
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}

Settings = dict[str, Any]
T = TypeVar("T")


def usual_file() -> Path:
    folder = Path.home() / ".prettyZoo"
    current, before_1_5 = folder / "prettyZoo.cfg", folder / "server-input.history"
    return before_1_5 if before_1_5.exists() and not current.exists() else current


def read(text: str, file: Path) -> list[ImportedProfile]:
    arrivals: dict[str, ImportedProfile] = {}
    for number, server in enumerate(_servers(text, file), 1):
        notes: list[str] = []
        label = f"server-{number}"
        profile: Profile | InputError
        try:
            alias = _get(server, "alias", str)
            label = alias or label
            profile = _profile(server, notes)
            label = alias or str(profile.hosts[0])
        except InputError as error:
            profile = error
        name = stem = legal_name(label)
        copies = 1
        while name in arrivals:
            copies += 1
            name = f"{stem}-{copies}"
        if name != label:
            notes.insert(0, f"It was '{label}' in PrettyZoo.")
        arrivals[name] = ImportedProfile(name, profile, notes)
    return list(arrivals.values())


def legal_name(alias: str) -> str:
    words = re.findall(r"\w+", unicodedata.normalize("NFC", alias))
    name = "-".join(words)[:_MAX_NAME] or "zk"
    try:
        return check_name(name)
    except InputError:
        return f"zk-{name}"


def _servers(text: str, file: Path) -> list[Settings]:
    try:
        top = json.loads(re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text), object_hook=_lower_case_keys)
    except json.JSONDecodeError as error:
        raise error_at(file, error.lineno - 1, f"not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{file} is nested too deeply, or holds too long a number.") from None
    servers = top.get("servers") if isinstance(top, dict) else None
    if not isinstance(servers, list) or not all(isinstance(each, dict) for each in servers):
        raise InputError(f"{file} is not PrettyZoo's configuration: it has no list of 'servers'.")
    if not servers:
        raise InputError(f"{file} holds no connections.")
    if len(servers) > MAX_SERVERS:
        raise InputError(f"{file} holds more than the limit of {MAX_SERVERS:,} connections.")
    return servers


def _lower_case_keys(settings: Settings) -> Settings:
    """Lower the keys' case, so that a retyped tunnel setting is not silently ignored."""
    return {key.lower(): value for key, value in settings.items()}


def _get(settings: Settings, key: str, kind: type[T]) -> T | None:
    """A field's value, or None if absent, null or blank: PrettyZoo writes all three."""
    value = settings.get(key.lower())
    if isinstance(value, str):
        value = value.strip() or None
        if value and kind is int and re.fullmatch("[0-9]{1,10}", value):
            value = int(value)
    elif kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is not None and (
        type(value) is not kind or (isinstance(value, int) and value.bit_length() > 63)
    ):
        raise InputError(f"'{key}' must be {_KINDS.get(kind, 'an object')}.")
    return value


def _need(settings: Settings, key: str, kind: type[T]) -> T:
    if (value := _get(settings, key, kind)) is None:
        raise InputError(f"'{key}' is missing.")
    return value


def _profile(server: Settings, notes: list[str]) -> Profile:
    if _get(server, "sshTunnelEnabled", bool):
        # The server's own host and port are then only the tunnel's local end.
        tunnel = _need(server, "sshTunnelConfig", dict)
        profile = _address(tunnel, "remoteHost", "remotePort")._replace(ssh=_ssh(tunnel, notes))
    else:
        profile = _address(server, "host", "port")
    profile = profile._replace(digest=_login(_get(server, "aclList", list) or [], notes))
    if _get(server, "enableConnectionAdvanceConfiguration", bool) is not False:
        times = _get(server, "connectionConfig", dict) or {}
        if milliseconds := _get(times, "connectionTimeout", int):
            profile = profile._replace(connect_timeout=milliseconds / 1000)
        if milliseconds := _get(times, "sessionTimeout", int):
            profile = profile._replace(session_timeout=milliseconds / 1000)
        if times.keys() & {"maxretries", "retryintervaltime"}:
            notes.append("The retry settings are left behind: zkui reconnects by itself.")
    return profile


def _address(settings: Settings, host_key: str, port_key: str) -> Profile:
    host, port = _need(settings, host_key, str), _get(settings, port_key, int)
    if re.fullmatch("[0-9A-Fa-f.]*(:[0-9A-Fa-f.]*){2,}", host) and port:
        host = f"[{host}]"
    # Before 1.9.3, the host is the whole connect string.
    if port is None or "/" in host or re.search(":[0-9]+$", host):
        return parse_connect_string(host)
    return parse_connect_string(f"{host}:{port}")


def _ssh(tunnel: Settings, notes: list[str]) -> Ssh:
    if tunnel.get("password"):
        notes.append("The SSH password is left behind. Let ssh log in by a key or an agent.")
    key = _get(tunnel, "sshKeyFilePath", str)
    if key and not key.startswith(("/", "~")):
        notes.append(f"The SSH key {key} is left behind, since that is no full path here.")
        key = None
    return Ssh(
        _need(tunnel, "sshHost", str),
        _get(tunnel, "sshUsername", str),
        _get(tunnel, "sshPort", int),
        Path(key) if key else None,
    )


def _login(entries: list[object], notes: list[str]) -> Login | None:
    logins = []
    for entry in entries:
        if entry is None or (isinstance(entry, str) and not entry.strip()):
            continue
        match = isinstance(entry, str) and re.fullmatch(r"\s*digest:([^:]+):(.*?)\r?", entry)
        if not match:
            raise InputError("An entry of 'aclList' is not of the form digest:user:password.")
        logins.append(Login(match[1], PasswordSource(Secret(match[2]))))
    notes += (
        f"A profile has one login, so that of {login.user} is left behind. `addauth` adds it."
        for login in logins[1:]
    )
    return logins[0] if logins else None
