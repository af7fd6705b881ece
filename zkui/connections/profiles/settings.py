"""A profile's settings in YAML, read from nodes and written as plain data."""

from typing import Any

from yaml import MappingNode, ScalarNode, SequenceNode

from zkui.connections.hosts import format_hosts, parse_connect_string
from zkui.connections.profile import Kerberos, Login, PasswordSource, Profile, Ssh, Tls
from zkui.connections.profiles.section import BOOLEANS, Section, password_keys
from zkui.connections.tunnels.bastions import check_bastion, format_bastion, parse_bastion
from zkui.znodes import paths

_FLAGS = ("protected", "read_only", "undo", "admin_tls")
_TIMES = ("timeout", "connect_timeout", "session_timeout")
_TLS_FILES = ("ca", "cert", "key", "keystore", "truststore")
_TLS_PASSWORDS = ("key_password", "keystore_password", "truststore_password")


def read_profile(name: str, settings: Section) -> Profile:
    fields: dict[str, Any] = {key: settings.flag(key) for key in _FLAGS if key in settings}
    fields |= {key: settings.seconds(key) for key in _TIMES if key in settings}
    if "max_request" in settings:
        fields["max_request"] = settings.byte_count("max_request")
    if "admin_port" in settings:
        fields["admin_port"] = settings.port("admin_port")
    elif fields.get("admin_tls"):
        raise settings.error("admin_tls", "'admin_tls' needs 'admin_port', the AdminServer's port.")
    fields |= {key: _read_login(settings, key) for key in ("digest", "sasl") if key in settings}
    if "kerberos" in settings:
        fields["kerberos"] = _read_kerberos(settings)
    if fields.get("sasl") and fields.get("kerberos"):
        raise settings.error("kerberos", "give 'sasl' or 'kerberos', not both.")
    if "ssh" in settings:
        fields["ssh"] = _read_ssh(settings)
    if "tls" in settings:
        fields["tls"] = _read_tls(settings)
    return _read_address(settings)._replace(name=name, **fields)


def _read_address(settings: Section) -> Profile:
    hosts = settings.values.get("hosts")
    if not isinstance(hosts, SequenceNode):
        text = settings.text("hosts")
    elif all(isinstance(item, ScalarNode) for item in hosts.value):
        text = ",".join(item.value for item in hosts.value)
        if any(item.value.startswith(":") for item in hosts.value):
            raise settings.error("hosts", "quote an IPv6 address, as in '[::1]:2181'.")
    else:
        raise settings.error("hosts", "each host must be host:port. Quote an IPv6 address.")
    with settings.errors_at("hosts"):
        address = parse_connect_string(text)
    if "chroot" not in settings:
        return address
    chroot = settings.text("chroot")
    if address.chroot not in (paths.ROOT, chroot):
        raise settings.error("chroot", "'hosts' ends with another chroot. Keep one of them.")
    with settings.errors_at("chroot"):
        return address._replace(chroot=paths.check(chroot))


def _read_login(settings: Section, key: str) -> Login:
    login = settings.section(key, ("user", *password_keys("password")))
    user = login.text("user")
    if ":" in user:
        raise login.error("user", "a user cannot hold a colon. The password has its own key.")
    return Login(user, login.password("password"))


def _read_kerberos(settings: Section) -> Kerberos | None:
    if not settings.values["kerberos"].value:
        raise settings.error("kerberos", "an empty 'kerberos' is ambiguous. Write true or false.")
    if isinstance(settings.values["kerberos"], ScalarNode):
        return Kerberos() if settings.flag("kerberos") else None
    kerberos = settings.section("kerberos", Kerberos._fields)
    names = {key: kerberos.text(key) for key in ("principal", "service") if key in kerberos}
    return Kerberos(keytab=kerberos.path("keytab") if "keytab" in kerberos else None, **names)


def _read_ssh(settings: Section) -> Ssh:
    is_mapping = isinstance(settings.values["ssh"], MappingNode)
    section, key = (
        (settings.section("ssh", Ssh._fields), "host") if is_mapping else (settings, "ssh")
    )
    text = section.text(key)
    if not is_mapping and text.lower() in (*BOOLEANS, "null"):
        raise settings.error("ssh", "'ssh' takes a host. For no tunnel, leave it out.")
    with section.errors_at(key):
        ssh = parse_bastion(text)
    if not is_mapping:
        return ssh
    for part in "user", "port":
        if part in section and getattr(ssh, part):
            raise section.error(part, f"'host' holds a {part} too. Keep one of them.")
    ssh = ssh._replace(
        user=section.text("user") if "user" in section else ssh.user,
        port=section.port("port") if "port" in section else ssh.port,
        key=section.path("key") if "key" in section else None,
    )
    with section.errors_at("user"):
        return check_bastion(ssh)


def _read_tls(settings: Section) -> Tls | None:
    if not settings.values["tls"].value:
        raise settings.error("tls", "an empty 'tls' is ambiguous. Write true, false or its files.")
    if isinstance(settings.values["tls"], ScalarNode):
        return Tls() if settings.flag("tls") else None
    secret_keys = [key for stem in _TLS_PASSWORDS for key in password_keys(stem)]
    tls = settings.section("tls", (*_TLS_FILES, *secret_keys, "version", "verify_hostname"))
    for store, pem in ("keystore", "cert"), ("keystore", "key"), ("truststore", "ca"):
        if store in tls and pem in tls:
            raise tls.error(store, f"give '{store}' or '{pem}', not both.")
        for key in password_keys(f"{store}_password"):
            if key in tls and store not in tls:
                raise tls.error(key, f"'{key}' needs '{store}'.")
    for key in ("key", *password_keys("key_password")):
        if key in tls and "cert" not in tls and "keystore" not in tls:
            raise tls.error(key, f"'{key}' needs 'cert', the certificate that goes with the key.")
    fields: dict[str, Any] = {key: tls.path(key) for key in _TLS_FILES if key in tls}
    fields |= {stem: tls.password(stem) for stem in _TLS_PASSWORDS}
    if "verify_hostname" in tls:
        fields["verify_hostname"] = tls.flag("verify_hostname")
    version = tls.text("version") if "version" in tls else None
    if version not in (None, "1.2", "1.3"):
        raise tls.error("version", "'version' must be 1.2 or 1.3. For both, leave it out.")
    return Tls(**fields, version=version)


def format_profile(profile: Profile) -> dict[str, Any]:
    """The settings that differ from the defaults. A literal password is masked."""
    settings: dict[str, Any] = {"hosts": format_hosts(profile.hosts)}
    if profile.chroot != paths.ROOT:
        settings["chroot"] = profile.chroot
    for key, login in ("digest", profile.digest), ("sasl", profile.sasl):
        if login:
            settings[key] = {"user": login.user, **_format_password("password", login.password)}
    if kerberos := profile.kerberos:
        given = zip(Kerberos._fields, kerberos, Kerberos(), strict=True)
        unusual = {key: str(value) for key, value, usual in given if value != usual}
        settings["kerberos"] = unusual or True
    if tls := profile.tls:
        keys = {k: str(getattr(tls, k)) for k in (*_TLS_FILES, "version") if getattr(tls, k)}
        for stem in _TLS_PASSWORDS:
            keys |= _format_password(stem, getattr(tls, stem))
        unchecked = {} if tls.verify_hostname else {"verify_hostname": False}
        settings["tls"] = {**keys, **unchecked} or True
    if ssh := profile.ssh:
        parts = ssh._replace(key=None)._asdict() | {"key": ssh.key and str(ssh.key)}
        is_word = parts["key"] is None and format_bastion(ssh).lower() not in (*BOOLEANS, "null")
        settings["ssh"] = format_bastion(ssh) if is_word else {k: v for k, v in parts.items() if v}
    for key in (*_FLAGS, "max_request", "admin_port", *_TIMES):
        if getattr(profile, key) != Profile._field_defaults[key]:
            settings[key] = getattr(profile, key)
    return settings


def _format_password(stem: str, source: PasswordSource) -> dict[str, str]:
    values = ("********" if source.literal else None, source.env, source.command)
    return {key: value for key, value in zip(password_keys(stem), values, strict=True) if value}
