"""Opens a socket to one server, step by step, so that a failure can name its cause.

kazoo reports every one of these as "Connection time-out", checks no host name, and adds a `ca`
to the system's store instead of replacing it. So zkui dials for it.
"""

import os
import socket
import ssl
from pathlib import Path
from typing import Any

from zkui.connections.errors import ConnectError, Stage
from zkui.connections.profile import Credentials, Endpoint, Profile, Secret, Ssh, Tls

Address = tuple[socket.AddressFamily, Any]

_NAME_MISMATCH = (62, 64)  # OpenSSL's verify codes for a host name and an IP address.


def tls_context(tls: Tls, credentials: Credentials | None = None) -> ssl.SSLContext:
    """A context that checks the host name and, given a `ca` or a trust store, trusts only that."""
    credentials = credentials or Credentials()
    for file in (tls.ca, tls.cert, tls.key, tls.keystore, tls.truststore):
        if file and not file.is_file():
            raise ConnectError(Stage.TLS, f"The TLS file {file} does not exist.")
    context = _trusting(tls, credentials.truststore_password)
    # Python 3.13 changed the default of both flags. As to Java, each trusted certificate is an
    # anchor even if it is not a root, and a private CA need not have every extension.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if tls.version:
        only = ssl.TLSVersion.TLSv1_3 if tls.version == "1.3" else ssl.TLSVersion.TLSv1_2
        context.minimum_version = context.maximum_version = only
    if tls.cert:
        _load_identity(context, tls.cert, tls.key or tls.cert, credentials.key_password)
    elif store := tls.keystore:
        from zkui.connections.java import stores

        password, key_password = credentials.keystore_password, credentials.key_password
        if stores.is_pem(store):
            _load_identity(context, store, store, key_password or password)
        else:
            stores.load_identity(context, store, password, key_password)
    return context


def _trusting(tls: Tls, password: Secret | None) -> ssl.SSLContext:
    pem, der = tls.ca or tls.truststore, None
    if tls.truststore:
        from zkui.connections.java import stores

        if not stores.is_pem(tls.truststore):
            pem, der = None, stores.trusted_certificates(tls.truststore, password)
    try:
        return ssl.create_default_context(cafile=pem, cadata=der)
    except OSError as error:
        what = f"a PEM certificate from {pem}" if pem else f"the certificates in {tls.truststore}"
        raise ConnectError(Stage.TLS, f"Cannot read {what}: {_reason(error)}.") from None


def _load_identity(context: ssl.SSLContext, cert: Path, key: Path, password: Secret | None) -> None:
    encrypted = False

    def give_password() -> bytes:
        # With no password at all, OpenSSL would prompt on the terminal by itself.
        nonlocal encrypted
        encrypted = True
        return os.fsencode(password or "")

    try:
        context.load_cert_chain(cert, key, give_password)
    except OSError as error:
        if "mismatch" in _reason(error):
            problem = "they do not belong together"
        elif encrypted:
            fault = "wrong" if password else "missing"
            problem = f"the key is encrypted, and its password is {fault}"
        else:
            problem = f"{_reason(error)}. Both must be PEM"
        raise ConnectError(
            Stage.TLS, f"Cannot load the certificate {cert} with the key {key}: {problem}."
        ) from None


def look_up(endpoint: Endpoint) -> list[Address]:
    try:
        found = socket.getaddrinfo(*endpoint, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise ConnectError(
            Stage.LOOKUP, f"{endpoint}: the name {endpoint.host} is unknown ({_reason(error)})."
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
            problem = f"{_reason(error)}."
        else:
            return connection
        if connection:
            connection.close()
    raise ConnectError(Stage.TCP, f"{endpoint}: {problem}")


def start_tls(
    endpoint: Endpoint, connection: socket.socket, context: ssl.SSLContext
) -> ssl.SSLSocket:
    try:
        return context.wrap_socket(connection, server_hostname=endpoint.host)
    except ssl.SSLCertVerificationError as error:
        if error.verify_code in _NAME_MISMATCH:
            problem = (
                f"the server's certificate is not for the name {endpoint.host}. "
                "Connect by a name that it lists."
            )
        else:
            problem = (
                f"the server's certificate is not trusted ({error.verify_message}). "
                "Check the profile's tls.ca or tls.truststore."
            )
    except TimeoutError:
        problem = "no answer to the TLS handshake. The server hangs, or the port is not TLS."
    except OSError as error:
        if "alert protocol version" in _reason(error):
            problem = (
                "the server does not take this version of TLS. "
                "Compare the profile's tls.version with its ssl.enabledProtocols."
            )
        elif "alert" in _reason(error):
            problem = (
                f"the server refused the TLS handshake ({_reason(error)}). "
                "It may need a client certificate that it trusts (tls.cert or tls.keystore)."
            )
        else:
            problem = "this port does not speak TLS. Use the server's secureClientPort."
    raise ConnectError(Stage.TLS, f"{endpoint}: {problem}")


def open_tunnel(profile: Profile) -> None:
    """Log in to the profile's bastion, if any, before a deadline starts: ssh may ask questions."""
    if profile.ssh:
        from zkui.connections.tunnels.tunnel import tunnel_to

        tunnel_to(profile.ssh).open()


def reach(endpoint: Endpoint, timeout: float, via: Ssh | None) -> socket.socket:
    """With a tunnel, this machine neither looks the name up nor connects to it."""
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
    """Why a server that accepted the connection closed it instead of opening a session."""
    tls = profile.tls
    if tls is None and _speaks_tls(endpoint, profile):
        return ConnectError(
            Stage.TLS, f"{endpoint}: this port expects TLS. Connect with a profile that sets `tls`."
        )
    # In TLS 1.3 the verdict on the client's certificate arrives after the handshake.
    if tls is not None and "alert" in _reason(cause):
        problem = "refused the client certificate" if tls.identity else "needs a client certificate"
        key = "tls.keystore" if tls.keystore else "tls.cert"
        return ConnectError(Stage.TLS, f"{endpoint}: the server {problem} ({key}).")
    certificate = "want another client certificate, " if tls else ""
    return ConnectError(
        Stage.SESSION,
        f"{endpoint}: the server closed the connection without a session. It may {certificate}"
        "have lost its quorum, be at its limit of connections, or not be ZooKeeper. "
        "`zkui status` needs no session, and shows each member's state.",
    )


def _speaks_tls(endpoint: Endpoint, profile: Profile) -> bool:
    """Begin a handshake that trusts nobody, so that it carries nothing and cannot succeed."""
    try:
        with reach(endpoint, profile.connect_timeout, profile.ssh) as connection:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(
                connection, server_hostname=endpoint.host
            ).close()
    except (OSError, ConnectError) as error:
        return isinstance(error, ssl.SSLCertVerificationError) or "alert" in _reason(error)
    return False


def _reason(error: BaseException) -> str:
    if isinstance(error, ssl.SSLError):
        return (error.reason or "unreadable").lower().replace("_", " ")
    return str(getattr(error, "strerror", None) or error)
