"""Parses and formats lists of servers: `host[:port][,host[:port]...]`."""

import re

from zkui.connections.profile import DEFAULT_PORT, Endpoint, Profile
from zkui.errors import InputError
from zkui.znodes import paths
from zkui.znodes.printable import printable, redact

_ENDPOINT = re.compile(
    r"(?:\[(?P<ipv6>[\w:.%-]+)\]|(?P<name>(?:\w[\w-]{0,62}\.)*\w[\w-]{0,62}\.?))(?::(?P<port>[^:]*))?"
)


def parse_hosts(text: str) -> tuple[Endpoint, ...]:
    """The servers in order, each once."""
    _refuse_url(text)
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if not parts:
        raise InputError("No host is given. Write host:port, with commas between several.")
    return tuple(dict.fromkeys(map(_parse_endpoint, parts)))


def parse_connect_string(text: str) -> Profile:
    """Parse hosts with an optional `/chroot` into a profile, with the text as its name."""
    text = text.strip()
    hosts, _, chroot = text.partition("/")
    if hosts.endswith(":"):
        _refuse_url(text)
    endpoints = parse_hosts(hosts)
    if re.search(r",[^,/]*:[0-9]", chroot):
        raise InputError("A chroot goes once, after the last host: zk1:2181,zk2:2181/chroot.")
    return Profile(text, endpoints, paths.check(f"/{chroot}"))


def format_hosts(hosts: tuple[Endpoint, ...]) -> str:
    return ",".join(map(str, hosts))


def is_port(text: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,5}", text)) and 0 < int(text) < 65536


def _refuse_url(text: str) -> None:
    # The text is not quoted back, since it may hold a password.
    if "@" in text:
        raise InputError("A connect string takes no user or password. Use a profile's `digest`.")
    if "://" in text:
        raise InputError("A connect string is not a URL. Write host:port, with no scheme://.")


def _parse_endpoint(text: str) -> Endpoint:
    match = _ENDPOINT.fullmatch(text)
    if not match or (match["ipv6"] and not _is_ipv6(match["ipv6"])):
        shown, hint = printable(text), "Write host:port, with commas between several"
        if _is_ipv6(text) or _is_ipv6(text.rpartition(":")[0]):
            hint = "Put an IPv6 address in brackets, as in [::1]:2181"
        elif re.search(":[^0-9:]", text):
            shown = redact(text)
        raise InputError(f"'{shown}' is not a host. {hint}.")
    host, port = match["ipv6"] or match["name"], match["port"]
    if host.isdigit():
        raise InputError(f"'{host}' is not a host. For a local port, write localhost:{host}.")
    if port is None:
        return Endpoint(host, DEFAULT_PORT)
    if not is_port(port):
        raise InputError(f"The port of {host} must be a number from 1 to 65535.")
    return Endpoint(host, int(port))


def _is_ipv6(text: str) -> bool:
    from ipaddress import IPv6Address

    try:
        IPv6Address(text)
    except ValueError:
        return False
    return True
