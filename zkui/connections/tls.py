"""TLS contexts and the handshake, with failures that name their cause."""

import os
import socket
import ssl
from pathlib import Path

from zkui.connections.errors import ConnectError, Stage
from zkui.connections.profile import Credentials, Endpoint, Secret, Tls

_NAME_MISMATCH = (62, 64)  # OpenSSL's verify codes for a host name and an IP address.


def tls_context(tls: Tls, credentials: Credentials | None = None) -> ssl.SSLContext:
    """A context that verifies the server and, given a `ca` or a trust store, trusts only that."""
    credentials = credentials or Credentials()
    for file in (tls.ca, tls.cert, tls.key, tls.keystore, tls.truststore):
        if file and not file.is_file():
            raise ConnectError(Stage.TLS, f"The TLS file {file} does not exist.")
    context = _trusting(tls, credentials.truststore_password)
    # Python 3.13 changed the default of both flags. As to Java, each trusted certificate is an
    # anchor even if it is not a root, and a private CA need not have every extension.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.check_hostname = tls.verify_hostname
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
        elif is_alert(error):
            problem = (
                f"the server refused the TLS handshake ({_reason(error)}). "
                "It may need a client certificate that it trusts (tls.cert or tls.keystore)."
            )
        else:
            problem = "this port does not speak TLS. Use the server's secureClientPort."
    raise ConnectError(Stage.TLS, f"{endpoint}: {problem}")


def is_alert(error: BaseException) -> bool:
    """Whether the error is a TLS alert from the other side."""
    return "alert" in _reason(error)


def _reason(error: BaseException) -> str:
    if isinstance(error, ssl.SSLError):
        return (error.reason or "unreadable").lower().replace("_", " ")
    return str(getattr(error, "strerror", None) or error)
