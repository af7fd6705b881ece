"""Passwords in the system's keyring, by profile and kind."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Literal, get_args

from zkui.connections.profile import Secret
from zkui.errors import ZkuiError
from zkui.znodes.printable import printable

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

Kind = Literal["digest", "sasl", "key", "keystore", "truststore"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_SERVICE = "zkui"
# Plug-ins can outrank these, and some of them write clear text.
_SYSTEM_BACKENDS = frozenset(
    f"keyring.backends.{name}"
    for name in ("SecretService", "libsecret", "kwallet", "macOS", "Windows")
)


class KeyringFailed(ZkuiError):
    """There is a keyring, but it is locked or broken."""


def is_available() -> bool:
    try:
        return _backend() is not None
    except KeyringFailed:
        return False


def store(profile_name: str, kind: Kind, password: str) -> bool:
    """Save a password. False if there is no keyring, or it refuses."""
    with suppress(KeyringFailed), _explained():
        if (backend := _backend()) is not None:
            backend.set_password(_SERVICE, f"{profile_name}/{kind}", password)
            return True
    return False


def fetch(profile_name: str, kind: Kind) -> Secret | None:
    """A saved password. None also if the keyring is locked or broken: the user is asked."""
    try:
        return _read(_backend(), f"{profile_name}/{kind}")
    except KeyringFailed:
        return None


def forget(profile_name: str, kind: Kind) -> bool:
    """Delete a password, and say if there was one. Raises KeyringFailed if it may remain."""
    backend, entry = _backend(), f"{profile_name}/{kind}"
    if backend is None or _read(backend, entry) is None:
        return False
    with _explained():
        backend.delete_password(_SERVICE, entry)
    return True


def _read(backend: "KeyringBackend | None", entry: str) -> Secret | None:
    with _explained():
        password = backend.get_password(_SERVICE, entry) if backend else None
    return Secret(password) if password else None


def _backend() -> "KeyringBackend | None":
    import keyring

    with _explained():
        chosen = keyring.get_keyring()
        chain = getattr(chosen, "backends", [chosen])
    return next((each for each in chain if type(each).__module__ in _SYSTEM_BACKENDS), None)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - backends let their own libraries' errors through
        raise KeyringFailed(f"The keyring failed: {printable(str(error))}") from None
