"""`Profile` and its parts: the settings for reaching an ensemble, as plain values."""

from pathlib import Path
from typing import NamedTuple

DEFAULT_PORT = 2181
DEFAULT_MAX_BUFFER = 0xFFFFF
"""The default jute.maxbuffer, of servers and of Java clients."""
DEFAULT_MAX_REQUEST = DEFAULT_MAX_BUFFER
QUICK_CONNECT = 3.0
"""The seconds after which a silent host gives way to the next, or to a new attempt."""

ZKCLI_VARIABLES = ("CLIENT_JVMFLAGS", "JVMFLAGS")
JVM_VARIABLES = (
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "KAFKA_OPTS",
    *ZKCLI_VARIABLES,
    "_JAVA_OPTIONS",
)
"""Where Java's clients find -D flags. The last one wins. All but zkCli's serve other tools too."""


class Endpoint(NamedTuple):
    host: str
    port: int = DEFAULT_PORT

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Secret(str):
    """A password. Its repr hides it, so that no dump of a value that holds it can leak it."""

    def __repr__(self) -> str:
        return "'********'"


class PasswordSource(NamedTuple):
    """Where a password comes from. With nothing set, the user is asked."""

    literal: Secret | None = None
    env: str | None = None
    command: str | None = None


class Login(NamedTuple):
    user: str
    password: PasswordSource = PasswordSource()


class Tls(NamedTuple):
    """TLS settings. With no `ca`, the system's store is trusted. The key may be in `cert`."""

    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    key_password: PasswordSource = PasswordSource()
    keystore: Path | None = None
    """PKCS12 or JKS, in the place of `cert` and `key`."""
    keystore_password: PasswordSource = PasswordSource()
    truststore: Path | None = None
    """PKCS12 or JKS, in the place of `ca`."""
    truststore_password: PasswordSource = PasswordSource()
    version: str | None = None
    """"1.2" or "1.3" to allow only that version. Otherwise both are allowed."""
    verify_hostname: bool = True
    """Whether the server's certificate must list its name. The chain is always verified."""

    @property
    def identity(self) -> Path | None:
        """The file with the client's certificate."""
        return self.cert or self.keystore


class Kerberos(NamedTuple):
    """Kerberos settings. With no keytab, the ticket cache is used."""

    principal: str | None = None
    keytab: Path | None = None
    service: str = "zookeeper"


class Ssh(NamedTuple):
    """A host as `ssh` takes it. What is not set here comes from ~/.ssh/config."""

    host: str
    user: str | None = None
    port: int | None = None
    key: Path | None = None


class Profile(NamedTuple):
    """A saved profile, or a connect string, which is then its name. Times are in seconds."""

    name: str
    hosts: tuple[Endpoint, ...]
    chroot: str = "/"
    digest: Login | None = None
    tls: Tls | None = None
    protected: bool = False
    read_only: bool = False
    undo: bool = True
    max_request: int = DEFAULT_MAX_REQUEST
    """The server's jute.maxbuffer."""
    timeout: float = 10
    """How long a call may wait while the server sends nothing."""
    connect_timeout: float = 10
    """The longest that one host may take over each step of connecting."""
    session_timeout: float = 30
    admin_port: int | None = None
    """The port of each member's AdminServer, used where four-letter words are off."""
    admin_tls: bool = False
    sasl: Login | None = None
    kerberos: Kerberos | None = None
    ssh: Ssh | None = None
    accept_read_only_server: bool = True
    """Whether to read from a server that has lost its quorum, if no host has one."""


class Credentials(NamedTuple):
    """A profile's passwords, once they are looked up."""

    digest_password: Secret | None = None
    key_password: Secret | None = None
    sasl_password: Secret | None = None
    keystore_password: Secret | None = None
    truststore_password: Secret | None = None
