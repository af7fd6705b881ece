"""`zkui profile password`."""

from zkui.cli.command import cli_command
from zkui.connections.locations import resolve_target
from zkui.connections.profile import PasswordSource, Profile
from zkui.connections.profiles import keyrings
from zkui.connections.profiles.names import check_name
from zkui.connections.profiles.secrets import prompt_for
from zkui.errors import InputError
from zkui.shell.grammar import Arguments, Flag, Kind, Parameter, UsageError
from zkui.terminal.boundary import notify
from zkui.terminal.prompts import ask

_KINDS = ", ".join(keyrings.KINDS)
NAME = Parameter("NAME", Kind.TARGET, help="the profile's name")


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
