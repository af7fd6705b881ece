"""What is needed to reach an ensemble, as plain values."""

from pathlib import Path
from typing import NamedTuple

DEFAULT_PORT = 2181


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
    """With no `ca`, the system's store is trusted; with no `key`, it is in the `cert` file."""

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
    """Only "1.2" or only "1.3". Otherwise both will do."""

    @property
    def identity(self) -> Path | None:
        """The file with the client's certificate."""
        return self.cert or self.keystore


class Kerberos(NamedTuple):
    """With no keytab, the ticket cache is used."""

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
    max_request: int = 1_048_575
    """The server's jute.maxbuffer."""
    timeout: float = 10
    """How long a call may go without a sign of life from the server."""
    connect_timeout: float = 3
    """How long one host may take over each step of connecting."""
    session_timeout: float = 30
    admin_port: int | None = None
    """Of each member's AdminServer, which is asked what the four-letter words may not say."""
    admin_tls: bool = False
    sasl: Login | None = None
    kerberos: Kerberos | None = None
    ssh: Ssh | None = None
    accept_read_only_server: bool = True
    """Whether a server that has lost its quorum will do for reading, if no host has one."""

    @property
    def is_file(self) -> bool:
        """Whether it stands for a file that is being browsed."""
        return not self.hosts


class Credentials(NamedTuple):
    """A profile's passwords, once they are looked up."""

    digest_password: Secret | None = None
    key_password: Secret | None = None
    sasl_password: Secret | None = None
    keystore_password: Secret | None = None
    truststore_password: Secret | None = None
