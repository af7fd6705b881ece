"""`zkui profile`."""

from pathlib import Path
from typing import Annotated

import typer

from zkui.cli.profile_import import import_
from zkui.cli.profile_password import forget_passwords, keep_password
from zkui.connections.hosts import parse_connect_string
from zkui.connections.locations import resolve_target
from zkui.connections.profile import Kerberos, Login, PasswordSource, Tls
from zkui.connections.profiles import summary
from zkui.connections.profiles.secrets import look_up
from zkui.connections.tunnels.bastions import parse_bastion
from zkui.errors import InputError
from zkui.terminal.boundary import FAILED, notify
from zkui.terminal.prompts import ask
from zkui.znodes import paths
from zkui.znodes.printable import printable, printable_lines

app = typer.Typer(help="Manage saved connections.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The profile's name.")]
Variable = Annotated[str | None, typer.Option(metavar="VAR", help="A variable with the password.")]
Command = Annotated[str | None, typer.Option(metavar="CMD", help="A command that prints it.")]


@app.command()
def add(
    name: Name,
    hosts: Annotated[str, typer.Argument(metavar="HOSTS", help="host:port[,host:port...]")],
    chroot: Annotated[str | None, typer.Option(help="The node to treat as the root.")] = None,
    user: Annotated[str | None, typer.Option(help="Log in with digest auth.")] = None,
    sasl_user: Annotated[str | None, typer.Option(help="Log in with SASL DIGEST-MD5.")] = None,
    password_env: Variable = None,
    password_command: Command = None,
    kerberos: Annotated[bool, typer.Option("--kerberos", help="Log in with Kerberos.")] = False,
    principal: Annotated[str | None, typer.Option(help="As this Kerberos principal.")] = None,
    keytab: Annotated[Path | None, typer.Option(help="With this keytab, not a ticket.")] = None,
    kerberos_service: Annotated[str, typer.Option(help="The servers' service name.")] = "zookeeper",
    tls: Annotated[bool, typer.Option("--tls", help="Use TLS; --ca and --cert imply it.")] = False,
    ca: Annotated[Path | None, typer.Option(help="Trust only this CA (PEM).")] = None,
    cert: Annotated[Path | None, typer.Option(help="The client's certificate (PEM).")] = None,
    key: Annotated[Path | None, typer.Option(help="Its key, if not in the same file.")] = None,
    key_password_env: Variable = None,
    key_password_command: Command = None,
    keystore: Annotated[Path | None, typer.Option(help="A PKCS12 or JKS key store.")] = None,
    keystore_password_env: Variable = None,
    keystore_password_command: Command = None,
    truststore: Annotated[Path | None, typer.Option(help="A PKCS12 or JKS trust store.")] = None,
    truststore_password_env: Variable = None,
    truststore_password_command: Command = None,
    ssh: Annotated[
        str | None, typer.Option(metavar="[USER@]HOST[:PORT]", help="Tunnel through this host.")
    ] = None,
    ssh_key: Annotated[Path | None, typer.Option(help="The private key for --ssh.")] = None,
    protected: Annotated[bool, typer.Option("--protected", help="Confirm every write.")] = False,
    read_only: Annotated[bool, typer.Option("--read-only", help="Refuse every write.")] = False,
) -> None:
    """Save a profile. A password is never saved: with no source, it is asked for."""
    from zkui.connections.profiles.edits import add_profile

    profile = parse_connect_string(hosts)._replace(
        name=name, protected=protected, read_only=read_only
    )
    if chroot is not None:
        if profile.chroot not in (paths.ROOT, chroot):
            raise InputError("HOSTS ends with another chroot than --chroot. Give one of them.")
        profile = profile._replace(chroot=paths.check(chroot))
    if ssh is not None:
        profile = profile._replace(ssh=parse_bastion(ssh)._replace(key=ssh_key))
    elif ssh_key:
        raise InputError("--ssh-key needs --ssh.")
    password = PasswordSource(env=password_env, command=password_command)
    if user is not None:
        profile = profile._replace(digest=Login(user, password))
    if sasl_user is not None:
        profile = profile._replace(sasl=Login(sasl_user, password))
    if password != PasswordSource() and (user is None) == (sasl_user is None):
        raise InputError("A password needs --user or --sasl-user, and only one of them.")
    if (ticket := Kerberos(principal, keytab, kerberos_service)) != Kerberos() or kerberos:
        profile = profile._replace(kerberos=ticket)
    files = Tls(
        ca,
        cert,
        key,
        PasswordSource(env=key_password_env, command=key_password_command),
        keystore,
        PasswordSource(env=keystore_password_env, command=keystore_password_command),
        truststore,
        PasswordSource(env=truststore_password_env, command=truststore_password_command),
    )
    if tls or files != Tls():
        profile = profile._replace(tls=files)
    notify(f"Added {name} to {add_profile(profile)}. Check it with `zkui profile test {name}`.")


app.command("import")(import_)


@app.command("list")
def list_() -> None:
    """List the profiles."""
    from zkui.connections.profiles.file import profiles_path, read_profiles

    entries = read_profiles()
    if not entries:
        notify(f"No profiles in {profiles_path()}. Save one with `zkui profile add NAME HOSTS`.")
    rows = [
        (name, summary.address(entry), ", ".join(summary.marks(entry)))
        for name, entry in entries.items()
        if not isinstance(entry, InputError)
    ]
    name_width, address_width = (max((len(row[i]) for row in rows), default=0) for i in (0, 1))
    for name, address, marks in rows:
        print(f"{name:{name_width}}  {address:{address_width}}  {marks}".rstrip())
    if problems := [str(entry) for entry in entries.values() if isinstance(entry, InputError)]:
        raise InputError("\n".join(problems))


@app.command()
def show(name: Name) -> None:
    """Print a profile's settings, with passwords masked."""
    from zkui.connections.profiles.edits import as_yaml

    print(printable_lines(as_yaml(resolve_target(name))), end="")


@app.command()
def remove(name: Name) -> None:
    """Remove a profile, and its passwords in the keyring."""
    from zkui.connections.profiles.edits import remove_profile

    notify(f"Removed {name} from {remove_profile(name)}.")
    forget_passwords(name)


app.command("password")(keep_password)


@app.command()
def test(
    target: Annotated[str, typer.Argument(metavar="TARGET", help="A profile or a connect string.")],
) -> None:
    """Connect to each host stage by stage, and say where it fails."""
    from zkui.connections.profile_check import CheckStatus, check_hosts

    profile = resolve_target(target)
    failed = 0
    for endpoint, findings in check_hosts(profile, look_up(profile, ask)):
        print(endpoint)
        for stage, outcome, detail in findings:
            print(f"  {stage:13}{outcome:12}{printable(detail)}".rstrip(), flush=True)
        failed += any(finding.outcome is CheckStatus.FAILED for finding in findings)
    if failed:
        notify(f"zkui: {failed} of {len(profile.hosts)} hosts failed.")
        raise typer.Exit(FAILED)
