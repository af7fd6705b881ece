"""`zkui profile password`."""

from typing import Annotated

import typer

from zkui.connections.locations import resolve_target
from zkui.connections.profile import PasswordSource, Profile
from zkui.connections.profiles import keyrings
from zkui.connections.profiles.names import check_name
from zkui.connections.profiles.secrets import prompt_for
from zkui.errors import InputError
from zkui.terminal.boundary import notify
from zkui.terminal.prompts import ask


def keep_password(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The profile's name.")],
    kind: Annotated[keyrings.Kind | None, typer.Option(help="Which, if it has several.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Remove it instead.")] = False,
) -> None:
    """Keep a profile's password in the system's keyring."""
    check_name(name)
    if forget:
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
