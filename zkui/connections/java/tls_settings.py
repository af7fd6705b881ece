"""Turns Java's TLS settings into a profile's."""

from pathlib import Path

from zkui.connections.java.properties import Setting, Settings, read_text
from zkui.connections.java.properties_syntax import LINE_END
from zkui.connections.profile import PasswordSource, Profile, Secret, Tls

_SWITCH = "zookeeper.client.secure"
_SSL = "zookeeper.ssl."
_HONOURED = {
    f"{_SSL}{store}.{part}"
    for store in ("keystore", "truststore")
    for part in ("location", "password", "passwordpath", "type")
} | {f"{_SSL}protocol", f"{_SSL}enabledprotocols"}
# These concern servers, or choose between Java's own implementations.
_NO_CONCERN = tuple(
    _SSL + name
    for name in (
        "quorum.",
        "clientauth",
        "authprovider",
        "sslprovider",
        "clienthostnameverification",
        "handshakedetectiontimeoutmillis",
    )
)
_OFF_ONLY = (
    f"{_SSL}crl",
    f"{_SSL}ocsp",
    f"{_SSL}allowreversednslookup",
    "com.sun.net.ssl.checkrevocation",
)
_JVM_LIMITS = ("jdk.tls.client.protocols", "jdk.tls.client.ciphersuites")
_STORE_TYPES = ("jks", "pkcs12", "pem")
_NAME_CHECK = "cannot be switched off. Connect by a name that the server's certificate lists."


def with_tls(settings: Settings, base: Profile) -> Profile:
    switch = settings.get(_SWITCH)
    if not ((switch and switch.flag()) or base.tls):
        for store in ("keystore", "truststore"):
            if not switch and (location := _given(settings, f"{_SSL}{store}.location")):
                raise location.error(f"has no effect without TLS. Set {_SWITCH} to true or false.")
        return base
    for key, setting in settings.items():
        _check(key, setting)
    tls = base.tls or Tls()
    if found := _store(settings, "keystore", base, tls.identity):
        tls = tls._replace(keystore=found[0], keystore_password=found[1])
    if found := _store(settings, "truststore", base, tls.truststore or tls.ca):
        tls = tls._replace(truststore=found[0], truststore_password=found[1])
    elif not (tls.truststore or tls.ca) and (own := _given(settings, "javax.net.ssl.truststore")):
        # With no trust store of ZooKeeper's, the JVM's applies.
        password = _literal(_given(settings, "javax.net.ssl.truststorepassword"))
        tls = tls._replace(truststore=own.path(), truststore_password=password)
    return base._replace(tls=tls._replace(version=_version(settings, base)))


def _given(settings: Settings, key: str) -> Setting | None:
    setting = settings.get(key)
    return setting if setting and setting.value else None


def _literal(setting: Setting | None) -> PasswordSource:
    return PasswordSource(setting.value if setting else None)


def _check(key: str, setting: Setting) -> None:
    if key == f"{_SSL}hostnameverification":
        if not setting.flag():
            raise setting.error(_NAME_CHECK)
    elif key == f"{_SSL}endpoint.identification.algorithm":
        if setting.value.lower() != "https":
            raise setting.error(_NAME_CHECK)
    elif key in _OFF_ONLY:
        if setting.flag():
            raise setting.error("is not supported, and zkui will not connect without it.")
    elif key in _HONOURED or key.startswith(_NO_CONCERN):
        return
    elif key in (f"{_SSL}ciphersuites", f"{_SSL}context.supplier.class", *_JVM_LIMITS):
        if setting.value:
            raise setting.error("is not supported, and zkui will not connect without it.")
    elif key.startswith(_SSL):
        # Without its =, the name may have run into a password.
        unnamed = setting._replace(name=f"this {_SSL}* setting")
        raise (setting if setting.value else unnamed).error("is unknown to zkui. Is it misspelt?")


def _store(
    settings: Settings, store: str, base: Profile, present: Path | None
) -> tuple[Path, PasswordSource] | None:
    """The store to add to the profile, where it has none."""
    location, kind, password, password_file = (
        _given(settings, f"{_SSL}{store}.{part}")
        for part in ("location", "type", "password", "passwordpath")
    )
    if location is None or location.path() == present:
        return None
    if present:
        raise location.error(f"names another file than the profile {base.name}. Keep one of them.")
    if kind and kind.value.lower() not in _STORE_TYPES:
        raise kind.error("must be JKS, PKCS12 or PEM.")
    if password_file:
        first_line = LINE_END.split(read_text(password_file.path()))[0]
        return location.path(), PasswordSource(Secret(first_line) or None)
    return location.path(), _literal(password)


def _version(settings: Settings, base: Profile) -> str | None:
    """The only version allowed, or None where both 1.2 and 1.3 are."""
    present = base.tls.version if base.tls else None
    enabled = _given(settings, f"{_SSL}enabledprotocols")
    setting = enabled or _given(settings, f"{_SSL}protocol")
    if setting is None:
        return present
    names = {name.strip().lower() for name in setting.value.split(",")}
    if not enabled and names & {"tls", "tlsv1.3"}:
        return present  # `protocol` is only the newest that Java offers.
    versions = [v for v in ("1.2", "1.3") if f"tlsv{v}" in names and present in (None, v)]
    if not versions:
        raise setting.error(f"must allow TLSv{present or '1.2 or TLSv1.3'}.")
    return versions[0] if len(versions) == 1 else None
