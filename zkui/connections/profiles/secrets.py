"""Looks up a profile's passwords."""

import os
from collections.abc import Callable

from zkui.connections.profile import Credentials, PasswordSource, Profile, Secret, Tls
from zkui.connections.profiles import keyrings
from zkui.connections.profiles.names import could_name_profile
from zkui.errors import InputError
from zkui.files import read_limited
from zkui.znodes.printable import printable

# Long enough to unlock a password manager by hand.
COMMAND_SECONDS = 60.0
MAX_KEY_BYTES = 1024 * 1024

Ask = Callable[[str], str]
"""Gets a password from the user, given a prompt such as "Password for ops on prod"."""


def look_up(profile: Profile, ask: Ask) -> Credentials:
    """The passwords that the profile needs. Whatever `ask` raises passes through."""

    def fetch(source: PasswordSource, kind: keyrings.Kind, subject: str = "") -> Secret:
        subject = printable(subject or f"the TLS {kind} of {profile.name}")
        return _fetch(source, subject, _keyring_or(ask, profile, kind))

    digest = key = sasl = None
    if login := profile.sasl:
        sasl = fetch(login.password, "sasl", f"the SASL user {login.user} on {profile.name}")
    if login := profile.digest:
        digest = fetch(login.password, "digest", f"{login.user} on {profile.name}")
    tls, stores = profile.tls or Tls(), Credentials()
    if _has_encrypted_key(tls):
        key = fetch(tls.key_password, "key")
    if tls.keystore or tls.truststore:
        from zkui.connections.java.stores import look_up_passwords

        stores = look_up_passwords(tls, fetch)
    return stores._replace(
        digest_password=digest, key_password=key or stores.key_password, sasl_password=sasl
    )


def _has_encrypted_key(tls: Tls) -> bool:
    file = tls.key or tls.cert
    if file is None:
        return False
    pem = read_limited(file, MAX_KEY_BYTES)
    return b"BEGIN ENCRYPTED PRIVATE KEY" in pem or b"Proc-Type: 4,ENCRYPTED" in pem


def prompt_for(subject: str, ask: Ask) -> Secret:
    return _fetch(PasswordSource(), subject, ask)


def _keyring_or(ask: Ask, profile: Profile, kind: keyrings.Kind) -> Ask:
    """Only a saved profile has passwords in the keyring."""
    if not could_name_profile(profile.name):
        return ask
    return lambda prompt: keyrings.fetch(profile.name, kind) or ask(prompt)


def _fetch(source: PasswordSource, subject: str, ask: Ask) -> Secret:
    if source.literal is not None:
        return source.literal
    if source.env:
        password, origin = os.environ.get(source.env), f"${source.env}"
    elif source.command:
        password, origin = _run(source.command, subject), "its command"
    else:
        password, origin = ask(f"Password for {subject}"), "the prompt"
    if password is None:
        raise InputError(f"The password for {subject} comes from {origin}, which is not set.")
    if not password:
        raise InputError(f"The password for {subject}, from {origin}, is empty.")
    try:
        password.encode()
    except UnicodeEncodeError:
        raise InputError(f"The password for {subject}, from {origin}, is not UTF-8.") from None
    return Secret(password)


def _run(command: str, subject: str) -> str:
    """The first line that the command prints, as `pass show` has it.

    Errors quote neither the command nor its output: either may hold the password.
    """
    import subprocess

    try:
        done = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,  # zkui's own stdin may be a script or an export.
            capture_output=True,
            timeout=COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        problem = f"did not finish in {COMMAND_SECONDS:g} s"
    except OSError as error:
        problem = f"could not start: {error.strerror}"
    else:
        if done.returncode == 0:
            return os.fsdecode(done.stdout.partition(b"\n")[0].removesuffix(b"\r"))
        problem = (
            "was not found" if done.returncode == 127 else f"failed with status {done.returncode}"
        )
    raise InputError(f"The password command for {subject} {problem}. Run it by hand to see why.")
