"""Turns Java's TLS settings into a profile's."""

from pathlib import Path

from zkui.connections.java.properties import Setting, Settings, read_text
from zkui.connections.java.properties_syntax import LINE_END
from zkui.connections.profile import PasswordSource, Profile, Secret, Tls

_SWITCH = "zookeeper.client.secure"
_SSL = "zookeeper.ssl."
_NAME_CHECK = f"{_SSL}hostnameverification"
_KAFKA_NAME_CHECK = f"{_SSL}endpoint.identification.algorithm"
_JVM_STORE, _JVM_PASSWORD = "javax.net.ssl.truststore", "javax.net.ssl.truststorepassword"
_STORE_KEYS = {
    store: [f"{_SSL}{store}.{part}" for part in ("location", "type", "password", "passwordpath")]
    for store in ("keystore", "truststore")
}
_OPTIONS = {f"{_SSL}protocol", f"{_SSL}enabledprotocols", _NAME_CHECK, _KAFKA_NAME_CHECK}
_HONOURED = _OPTIONS.union(*_STORE_KEYS.values())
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


def with_tls(settings: Settings, base: Profile) -> Profile:
    switch = settings.get(_SWITCH)
    if not ((switch and switch.flag()) or base.tls):
        for store in ("keystore", "truststore"):
            if not switch and (location := _given(settings, f"{_SSL}{store}.location")):
                raise location.error(f"has no effect without TLS. Set {_SWITCH} to true or false.")
        return base
    for key, setting in settings.items():
        _check(key, setting)
    verifies_name = _verifies_name(settings)
    tls = base.tls or Tls(verify_hostname=verifies_name)
    if found := _store(settings, "keystore", base, tls.identity):
        tls = tls._replace(keystore=found[0], keystore_password=found[1])
    if found := _store(settings, "truststore", base, tls.truststore or tls.ca):
        tls = tls._replace(truststore=found[0], truststore_password=found[1])
    elif not (tls.truststore or tls.ca) and (own := _given(settings, _JVM_STORE)):
        # With no trust store of ZooKeeper's, the JVM's applies.
        password = _literal(_given(settings, _JVM_PASSWORD))
        tls = tls._replace(truststore=own.path(), truststore_password=password)
    return base._replace(tls=tls._replace(version=_version(settings, base)))


def tls_keys_kept(settings: Settings, profile: Profile) -> set[str]:
    """The keys that `with_tls` went by, when it made this profile from one without TLS."""
    if profile.tls is None:
        return {_SWITCH}
    stores = [keys for keys in _STORE_KEYS.values() if _given(settings, keys[0])]
    if profile.tls.truststore and _STORE_KEYS["truststore"] not in stores:
        stores.append([_JVM_STORE, _JVM_PASSWORD])
    return _OPTIONS.union([_SWITCH], *stores)


def _verifies_name(settings: Settings) -> bool:
    own, kafka = settings.get(_NAME_CHECK), settings.get(_KAFKA_NAME_CHECK)
    if kafka is None:
        return own is None or own.flag()
    # Kafka reads every other word as off, so that a typing error would switch the check off.
    if kafka.value.lower() not in ("https", ""):
        raise kafka.error("must be HTTPS, or empty for no check of the host name.")
    if own and own.flag() != bool(kafka.value):
        raise kafka.error(f"contradicts {own.name} ({own.origin}). Keep one of them.")
    return bool(kafka.value)


def _given(settings: Settings, key: str) -> Setting | None:
    setting = settings.get(key)
    return setting if setting and setting.value else None


def _literal(setting: Setting | None) -> PasswordSource:
    return PasswordSource(setting.value if setting else None)


def _check(key: str, setting: Setting) -> None:
    if key in _OFF_ONLY:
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
    location, kind, password, password_file = (_given(settings, key) for key in _STORE_KEYS[store])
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
