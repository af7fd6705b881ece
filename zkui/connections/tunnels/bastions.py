"""Parses and formats a bastion, the host at a tunnel's far end: `[user@]host[:port]`."""

import re

from zkui.connections.hosts import is_port
from zkui.connections.profile import Endpoint, Ssh
from zkui.errors import InputError

# ssh pastes both into a ProxyCommand, where a shell reads them. Neither starts like an option.
_HOST = re.compile(r"[\w:][\w.:+/-]*")
_USER = re.compile(r"\w[\w.@+-]*")
_WITH_PORT = re.compile(r"(?:\[(?P<ipv6>.+)\]|(?P<name>[^:]+))(?::(?P<port>[^:/]*))?")


def parse_bastion(text: str) -> Ssh:
    user, at, host = text.strip().rpartition("@")
    port = None
    if match := _WITH_PORT.fullmatch(host):
        host, port = match["ipv6"] or match["name"], match["port"]
        if port is not None and not is_port(port):
            raise InputError("An SSH port must be a number from 1 to 65535.")
    return check_bastion(Ssh(host, user if at else None, int(port) if port else None))


def check_bastion(ssh: Ssh) -> Ssh:
    # Neither is quoted back, since `user:password@host` holds a password.
    if ssh.user is not None and not _USER.fullmatch(ssh.user):
        raise InputError(
            "An SSH user starts with a letter or a digit, and holds no password, space or quote."
        )
    if not _HOST.fullmatch(ssh.host) or "://" in ssh.host:
        raise InputError(
            "An SSH host is written [user@]host[:port]. Options and jump hosts go in ~/.ssh/config."
        )
    return ssh


def format_bastion(ssh: Ssh) -> str:
    host = str(Endpoint(ssh.host, ssh.port)) if ssh.port else ssh.host
    return f"{ssh.user}@{host}" if ssh.user else host
