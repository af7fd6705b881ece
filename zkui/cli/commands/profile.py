"""`zkui profile`."""

from pathlib import Path

from zkui.cli.command import CommandGroup, cli_command
from zkui.connections.hosts import parse_connect_string
from zkui.connections.locations import resolve_target
from zkui.connections.profile import Kerberos, Login, PasswordSource, Profile, Tls
from zkui.connections.profiles import keyrings, summary
from zkui.connections.profiles.names import check_name
from zkui.connections.profiles.secrets import look_up, prompt_for
from zkui.connections.tunnels.bastions import parse_bastion
from zkui.errors import InputError, ZkuiError
from zkui.shell.grammar import Arguments, Flag, Kind, Parameter, UsageError
from zkui.terminal.boundary import notify
from zkui.terminal.prompts import ask
from zkui.znodes import paths, units
from zkui.znodes.printable import printable, printable_lines

_KINDS = ", ".join(keyrings.KINDS)
NAME = Parameter("NAME", Kind.TARGET, help="the profile's name")
_FILE_HELP = "PrettyZoo's configuration, by default from ~/.prettyZoo, or Java client properties"


def _password_flags(prefix: str) -> tuple[Flag, Flag]:
    return (
        Flag(f"{prefix}-env", "a variable with the password", "VAR"),
        Flag(f"{prefix}-command", "a command that prints it", "CMD"),
    )


def _password_source(arguments: Arguments, prefix: str) -> PasswordSource:
    return PasswordSource(
        env=arguments.value(f"{prefix}-env"), command=arguments.value(f"{prefix}-command")
    )


@cli_command(
    "zkui profile add",
    "Save a profile. A password is never saved: with no source, it is asked for.",
    NAME,
    Parameter("HOSTS", help="host:port[,host:port...]"),
    Flag("--chroot", "the node to treat as the root", "PATH"),
    Flag("--user", "log in with digest auth", "USER"),
    Flag("--sasl-user", "log in with SASL DIGEST-MD5", "USER"),
    *_password_flags("--password"),
    Flag("--kerberos", "log in with Kerberos"),
    Flag("--principal", "as this Kerberos principal", "NAME"),
    Flag("--keytab", "with this keytab, not a ticket", "FILE", Kind.FILE),
    Flag("--kerberos-service", "the servers' service name; zookeeper by default", "NAME"),
    Flag("--tls", "use TLS; --ca and --cert imply it"),
    Flag("--ca", "trust only this CA (PEM)", "FILE", Kind.FILE),
    Flag("--cert", "the client's certificate (PEM)", "FILE", Kind.FILE),
    Flag("--key", "its key, if not in the same file", "FILE", Kind.FILE),
    *_password_flags("--key-password"),
    Flag("--keystore", "a PKCS12 or JKS key store", "FILE", Kind.FILE),
    *_password_flags("--keystore-password"),
    Flag("--truststore", "a PKCS12 or JKS trust store", "FILE", Kind.FILE),
    *_password_flags("--truststore-password"),
    Flag("--no-verify-hostname", "take a trusted certificate whatever name it is for"),
    Flag("--ssh", "tunnel through this host", "[USER@]HOST[:PORT]"),
    Flag("--ssh-key", "the private key for --ssh", "FILE", Kind.FILE),
    Flag("--protected", "confirm every write"),
    Flag("--read-only", "refuse every write"),
)
def add(arguments: Arguments) -> None:
    from zkui.connections.profiles.edits import add_profile

    name, hosts = arguments.words
    profile = parse_connect_string(hosts)._replace(
        name=name, protected=arguments.has("--protected"), read_only=arguments.has("--read-only")
    )
    if (chroot := arguments.value("--chroot")) is not None:
        if profile.chroot not in (paths.ROOT, chroot):
            raise InputError("HOSTS ends with another chroot than --chroot. Give one of them.")
        profile = profile._replace(chroot=paths.check(chroot))
    if (ssh := arguments.value("--ssh")) is not None:
        profile = profile._replace(ssh=parse_bastion(ssh)._replace(key=arguments.file("--ssh-key")))
    elif arguments.has("--ssh-key"):
        raise InputError("--ssh-key needs --ssh.")
    user, sasl_user = arguments.value("--user"), arguments.value("--sasl-user")
    password = _password_source(arguments, "--password")
    if user is not None:
        profile = profile._replace(digest=Login(user, password))
    if sasl_user is not None:
        profile = profile._replace(sasl=Login(sasl_user, password))
    if password != PasswordSource() and (user is None) == (sasl_user is None):
        raise InputError("A password needs --user or --sasl-user, and only one of them.")
    kerberos = Kerberos(arguments.value("--principal"), arguments.file("--keytab"))
    if (service := arguments.value("--kerberos-service")) is not None:
        kerberos = kerberos._replace(service=service)
    if arguments.has("--kerberos") or kerberos != Kerberos():
        profile = profile._replace(kerberos=kerberos)
    tls = Tls(
        arguments.file("--ca"),
        arguments.file("--cert"),
        arguments.file("--key"),
        _password_source(arguments, "--key-password"),
        arguments.file("--keystore"),
        _password_source(arguments, "--keystore-password"),
        arguments.file("--truststore"),
        _password_source(arguments, "--truststore-password"),
        verify_hostname=not arguments.has("--no-verify-hostname"),
    )
    if arguments.has("--tls") or tls != Tls():
        profile = profile._replace(tls=tls)
    notify(f"Added {name} to {add_profile(profile)}. Check it with `zkui profile test {name}`.")


@cli_command(
    "zkui profile import",
    "Add profiles from another tool's file. None is overwritten.",
    Parameter("FILE", Kind.FILE, optional=True, help=_FILE_HELP),
    Flag("--name", "for properties: the profile's name; by default the file's", "NAME"),
    Flag("--hosts", "for properties: host:port[,...]; by default zookeeper.connect", "HOSTS"),
)
def import_(arguments: Arguments) -> None:
    from zkui.connections.importing.imported_profile import save
    from zkui.connections.importing.sources import read_connections
    from zkui.connections.profiles.file import profiles_path, read_profiles

    file = Path(arguments.words[0]) if arguments.words else None
    connections = read_connections(file, arguments.value("--name"), arguments.value("--hosts"))
    read_profiles()  # A broken profiles file is one error, not one for each connection.
    added = failed = 0
    for imported in connections:
        try:
            is_new = save(imported)
        except InputError as error:
            failed += 1
            notify(f"Skipped {imported.name}: {printable(str(error))}")
            continue
        if is_new:
            added += 1
            assert isinstance(imported.profile, Profile)
            settings = [summary.address(imported.profile), *summary.marks(imported.profile)]
            notify(f"Added {imported.name}: {', '.join(settings)}")
        else:
            notify(f"Kept {imported.name}, which is already there.")
        for note in imported.notes:
            notify(f"  {printable(note)}")
    if added:
        count = units.count(added, "profile")
        notify(f"Saved {count} in {profiles_path()}. Check with `zkui profile test NAME`.")
    if failed:
        raise InputError(f"Skipped {failed} of {units.count(len(connections), 'connection')}.")


@cli_command("zkui profile list", "List the profiles.")
def list_(_: Arguments) -> None:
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


@cli_command("zkui profile show", "Print a profile's settings, with passwords masked.", NAME)
def show(arguments: Arguments) -> None:
    from zkui.connections.profiles.edits import as_yaml

    print(printable_lines(as_yaml(resolve_target(arguments.words[0]))), end="")


@cli_command(
    "zkui profile password",
    "Keep a profile's password in the system's keyring.",
    NAME,
    Flag("--kind", f"which, if it has several: {_KINDS}", "KIND", choices=keyrings.KINDS),
    Flag("--forget", "remove it instead"),
)
def keep_password(arguments: Arguments) -> None:
    wanted = arguments.value("--kind")
    kind = next((each for each in keyrings.KINDS if each == wanted), None)
    if wanted is not None and kind is None:
        raise UsageError(f"--kind is one of {_KINDS}.")
    name = check_name(arguments.words[0])
    if arguments.has("--forget"):
        if not forget_passwords(name, (kind,) if kind else keyrings.KINDS):
            raise InputError(f"The keyring holds no such password for {name}.")
        return
    kind = _choose(resolve_target(name), kind)
    if not keyrings.is_available():
        raise InputError(
            "There is no system keyring here. Use password_command or password_env in the profile."
        )
    if not keyrings.store(name, kind, prompt_for(f"{name} ({kind})", ask)):
        raise InputError("The keyring did not take the password. Is it locked?")
    notify(f"Stored the {kind} password of {name}. Check it with `zkui profile test {name}`.")


def forget_passwords(name: str, kinds: tuple[keyrings.Kind, ...] = keyrings.KINDS) -> bool:
    forgotten = [kind for kind in kinds if keyrings.forget(name, kind)]
    for kind in forgotten:
        notify(f"Removed the {kind} password of {name} from the keyring.")
    return bool(forgotten)


def _choose(profile: Profile, kind: keyrings.Kind | None) -> keyrings.Kind:
    tls = profile.tls
    sources: dict[keyrings.Kind, object] = {
        "digest": profile.digest and profile.digest.password,
        "sasl": profile.sasl and profile.sasl.password,
        "key": tls and (tls.cert or tls.keystore) and tls.key_password,
        "keystore": tls and tls.keystore and tls.keystore_password,
        "truststore": tls and tls.truststore and tls.truststore_password,
    }
    unsourced = [each for each, source in sources.items() if source == PasswordSource()]
    candidates = [each for each in unsourced if kind in (None, each)]
    if not candidates:
        raise InputError(
            f"{profile.name} would not use it: it needs no {f'{kind} ' if kind else ''}password, "
            "or names another source for it."
        )
    if len(candidates) > 1:
        raise InputError(f"Say which password with --kind: {', '.join(candidates)}.")
    return candidates[0]


@cli_command("zkui profile remove", "Remove a profile, and its passwords in the keyring.", NAME)
def remove(arguments: Arguments) -> None:
    from zkui.connections.profiles.edits import remove_profile

    name = arguments.words[0]
    notify(f"Removed {name} from {remove_profile(name)}.")
    forget_passwords(name)


@cli_command(
    "zkui profile test",
    "Connect to each host stage by stage, and say where it fails.",
    Parameter("TARGET", Kind.TARGET, help="a profile or a connect string"),
)
def test(arguments: Arguments) -> None:
    from zkui.connections.profile_check import CheckStatus, check_hosts

    profile = resolve_target(arguments.words[0])
    failed = 0
    for endpoint, findings in check_hosts(profile, look_up(profile, ask)):
        print(endpoint)
        for stage, outcome, detail in findings:
            print(f"  {stage:13}{outcome:12}{printable(detail)}".rstrip(), flush=True)
        failed += any(finding.outcome is CheckStatus.FAILED for finding in findings)
    if failed:
        raise ZkuiError(f"{failed} of {len(profile.hosts)} hosts failed.")


PROFILE = CommandGroup(
    "zkui profile",
    "Manage saved connections.",
    add,
    import_,
    list_,
    show,
    remove,
    keep_password,
    test,
)
