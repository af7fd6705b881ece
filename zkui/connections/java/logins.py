"""Reads the SASL login from the JAAS file that Java's settings name."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from zkui.connections.java.jaas import Module, parse_jaas
from zkui.connections.java.properties import Setting, Settings, key_of, read_text
from zkui.connections.profile import (
    ZKCLI_VARIABLES,
    Kerberos,
    Login,
    PasswordSource,
    Profile,
    Secret,
)
from zkui.errors import InputError
from zkui.znodes.printable import printable

JAAS_FILE = "java.security.auth.login.config"
_SWITCH = "zookeeper.sasl.client"
# Kafka's module only holds a name and a password, so ZooKeeper's client makes DIGEST-MD5 of it.
_DIGEST_MODULES = (
    "org.apache.zookeeper.server.auth.digestloginmodule",
    "org.apache.kafka.common.security.plain.plainloginmodule",
)
_KERBEROS_MODULE = "com.sun.security.auth.module.krb5loginmodule"


def with_login(settings: Settings, base: Profile) -> Profile:
    if _SWITCH in settings and not settings[_SWITCH].flag():
        return base
    source, section = settings.get(JAAS_FILE), settings.get(f"{_SWITCH}config")
    if source is None:
        if section and not (base.sasl or base.kerberos):
            raise section.error(f"needs a JAAS file: -D{JAAS_FILE}=FILE.")
        return base
    # Kafka's producers and consumers name a JAAS file there too, with no section for ZooKeeper.
    is_shared = source.origin.startswith("$") and source.origin[1:] not in ZKCLI_VARIABLES
    wanted = section.value if section else "Client"
    module = _module(_file(source), wanted, optional=is_shared and not section)
    if module is None:
        return base
    if module.name.lower() in _DIGEST_MODULES:
        user, password = (_option(module, key, settings) for key in ("username", "password"))
        login = Login(str(user.value), PasswordSource(password.value))
        if not base.kerberos and (base.sasl or login).user == login.user:
            return base._replace(sasl=base.sasl or login)
    elif module.name.lower() == _KERBEROS_MODULE:
        kerberos = _kerberos(module, settings)
        if not base.sasl and base.kerberos in (None, kerberos):
            return base._replace(kerberos=kerberos)
    else:
        raise InputError(
            f"{module.origin}: zkui knows only DigestLoginModule and Krb5LoginModule, "
            "each by its full name."
        )
    raise source.error(f"gives another login than the profile {base.name}. Keep one of them.")


def login_keys_kept(profile: Profile) -> set[str]:
    """The keys that `with_login` went by, when it made this profile from one without a login."""
    login = {JAAS_FILE, f"{_SWITCH}config"} if profile.sasl or profile.kerberos else set()
    return {_SWITCH, *login, *([f"{_SWITCH}.username"] if profile.kerberos else [])}


def _file(source: Setting) -> Path:
    # A second = tells Java to read no other file, and it takes a URL as well as a path.
    location = source.value.removeprefix("=")
    if location.startswith("file:"):
        location = unquote(urlsplit(f"file:{location[5:].removeprefix('//')}").path)
    if not location:
        raise source.error("is empty.")
    return source._replace(value=Secret(location)).path()


def _module(file: Path, wanted: str, *, optional: bool) -> Module | None:
    sections = parse_jaas(read_text(file), file)
    modules = sections.get(wanted) or [
        module for name in sections if name.lower() == wanted.lower() for module in sections[name]
    ]
    if sections and not modules and optional:
        return None
    if not modules:
        # zkCli would carry on without logging in.
        raise InputError(
            f"{file} has no login in a section '{printable(wanted)}'. Name another section with "
            f"-D{_SWITCH}config=NAME, or do without SASL: -D{_SWITCH}=false."
        )
    if len(modules) > 1:
        raise InputError(f"{modules[1].origin}: zkui takes only one login module in a section.")
    return modules[0]


def _option(module: Module, name: str, settings: Settings) -> Setting:
    """An option's value, with each ${property} filled in as Java does."""
    option = module.options.get(name.lower())
    if option is None or not option.value:
        raise InputError(f"{module.origin}: this login module needs `{name}`.")

    def fill(match: re.Match[str]) -> str:
        if setting := settings.get(key_of(match[1])):
            return setting.value
        if match[1] == "user.name":
            import getpass

            return getpass.getuser()
        known = {"user.home": Path.home(), "user.dir": Path.cwd(), "/": "/", "file.separator": "/"}
        if match[1] not in known:
            raise option.error("holds a ${property} that is not set.")
        return str(known[match[1]])

    return option._replace(value=Secret(re.sub(r"\$\{([^{}]*)\}", fill, option.value)))


def _kerberos(module: Module, settings: Settings) -> Kerberos:
    def is_on(name: str) -> bool:
        return name in module.options and module.options[name].flag()

    for key in ("zookeeper.server.principal", "zookeeper.server.realm", "java.security.krb5.kdc"):
        if key in settings:
            raise settings[key].error("is not supported. zkui takes realms from krb5.conf.")
    keytab = principal = None
    if is_on("usekeytab"):
        keytab = _option(module, "keyTab", settings).path()
    elif not is_on("useticketcache"):
        raise InputError(f"{module.origin}: zkui needs useKeyTab=true or useTicketCache=true.")
    elif cache := module.options.get("ticketcache"):
        raise cache.error("is not supported. Name the cache in $KRB5CCNAME instead.")
    if keytab or "principal" in module.options:
        principal = str(_option(module, "principal", settings).value)
    kerberos = Kerberos(principal, keytab)
    service = settings.get(f"{_SWITCH}.username")
    return kerberos._replace(service=str(service.value)) if service and service.value else kerberos
