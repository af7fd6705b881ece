"""Opens a socket to one server, step by step, so that a failure can name its cause.

kazoo reports every one of these as "Connection time-out", checks no host name, and adds a `ca`
to the system's store instead of replacing it. So zkui dials for it.
"""

import socket
import ssl
from typing import Any

from zkui.connections.errors import ConnectError, Stage
from zkui.connections.profile import Endpoint, Profile, Ssh
from zkui.connections.tls import is_alert, start_tls

Address = tuple[socket.AddressFamily, Any]

SLOW_LINK = "For a slow link, raise the profile's connect_timeout or the shell's -timeout."


def look_up(endpoint: Endpoint) -> list[Address]:
    try:
        found = socket.getaddrinfo(*endpoint, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ConnectError(
            Stage.LOOKUP, f"{endpoint}: the name {endpoint.host} is unknown ({reason})."
        ) from None
    return [(family, address) for family, _, _, _, address in found]


def open_tcp(endpoint: Endpoint, addresses: list[Address], timeout: float) -> socket.socket:
    problem = "no address"
    for family, address in addresses:
        connection = None
        try:
            connection = socket.socket(family)
            connection.settimeout(timeout)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.connect(address)
        except ConnectionRefusedError:
            problem = "connection refused. Is ZooKeeper running on that port?"
        except TimeoutError:
            problem = f"no answer in {timeout:g} s. Is the host up, and the port open to you?"
        except OSError as error:
            problem = f"{error.strerror or error}."
        else:
            return connection
        if connection:
            connection.close()
    raise ConnectError(Stage.TCP, f"{endpoint}: {problem}")


def open_tunnel(profile: Profile) -> None:
    """Log in to the profile's bastion, if any, before a deadline starts: ssh may ask questions."""
    if profile.ssh:
        from zkui.connections.tunnels.tunnel import tunnel_to

        tunnel_to(profile.ssh).open()


def reach(endpoint: Endpoint, timeout: float, via: Ssh | None) -> socket.socket:
    """Open a TCP connection. With a tunnel, the bastion looks the name up and connects."""
    if via is None:
        return open_tcp(endpoint, look_up(endpoint), timeout)
    from zkui.connections.tunnels.tunnel import tunnel_to

    return tunnel_to(via).connect(endpoint, timeout)


def dial(
    endpoint: Endpoint, context: ssl.SSLContext | None, timeout: float, via: Ssh | None
) -> socket.socket:
    connection = reach(endpoint, timeout, via)
    return start_tls(endpoint, connection, context) if context else connection


def explain_refusal(endpoint: Endpoint, profile: Profile, cause: BaseException) -> ConnectError:
    """Explain why a server accepted the connection but closed it without opening a session."""
    tls = profile.tls
    if tls is None and _speaks_tls(endpoint, profile):
        return ConnectError(
            Stage.TLS, f"{endpoint}: this port expects TLS. Connect with a profile that sets `tls`."
        )
    # In TLS 1.3 the verdict on the client's certificate arrives after the handshake.
    if tls is not None and is_alert(cause):
        problem = "refused the client certificate" if tls.identity else "needs a client certificate"
        key = "tls.keystore" if tls.keystore else "tls.cert"
        return ConnectError(Stage.TLS, f"{endpoint}: the server {problem} ({key}).")
    certificate = "want another client certificate, " if tls else ""
    read_only = " `zkui shell -r` accepts a read-only server, as `export` and the browser do."
    return ConnectError(
        Stage.SESSION,
        f"{endpoint}: the server closed the connection without a session. It may {certificate}"
        "have lost its quorum, be at its limit of connections, or not be ZooKeeper. "
        "`zkui status` needs no session, and shows each member's state."
        + ("" if profile.accept_read_only_server else read_only),
    )


def _speaks_tls(endpoint: Endpoint, profile: Profile) -> bool:
    """Whether the server speaks TLS. The test handshake trusts nobody, so it sends no data."""
    try:
        with reach(endpoint, profile.connect_timeout, profile.ssh) as connection:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(
                connection, server_hostname=endpoint.host
            ).close()
    except (OSError, ConnectError) as error:
        return isinstance(error, ssl.SSLCertVerificationError) or is_alert(error)
    return False
