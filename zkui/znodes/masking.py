"""Puts a mask in the place of each secret in the values that plans and diffs show."""

import re
from collections import defaultdict
from enum import Enum, auto
from typing import NamedTuple

from zkui.znodes import paths
from zkui.znodes.codecs import Decoded
from zkui.znodes.secret_names import may_name_secret, names_folder_of_secrets, names_secret

MASK, CHANGED_MASK = "<masked>", "<masked: changed>"
_WORDS_IN_BINARY = (b"passw", b"secret", b"token", b"credential", b"private key")
_SHORTEST_FOLLOWED, _MOST_FOLLOWED = 4, 100


class Secrecy(Enum):
    """How much of a node's value is masked."""

    NONE = auto()
    FIELDS = auto()
    WHOLE = auto()


class Masking(NamedTuple):
    """Decides by its path how much of a node's value is masked."""

    enabled: bool = True
    aliases: tuple[tuple[str, str], ...] = ()
    """A subtree's path as shown, and another that it has: at its source, or with its chroot."""

    def with_alias(self, shown: str, other: str) -> "Masking":
        return self._replace(aliases=(*self.aliases, (shown, other)))

    def of(self, path: str) -> Secrecy:
        if not self.enabled:
            return Secrecy.NONE
        if not may_name_secret(" ".join([path, *(other for _, other in self.aliases)])):
            return Secrecy.FIELDS
        others = (
            paths.under(other, paths.relative(path, shown))
            for shown, other in self.aliases
            if paths.is_within(path, shown)
        )
        for each in path, *others:
            *above, name = each.split("/")
            if names_secret(name) or any(map(names_folder_of_secrets, above)):
                return Secrecy.WHOLE
        return Secrecy.FIELDS


UNMASKED = Masking(enabled=False)


class _SplitValue(NamedTuple):
    """A value as the text around its secrets, and each secret with its name."""

    around: list[str]
    secrets: list[tuple[str, object]]


def masked(value: Decoded, secrecy: Secrecy) -> str | None:
    """The value's text with its secrets masked, or None if it holds none."""
    parts = _parts(value, secrecy)
    return _joined(parts, set()) if parts else None


def masked_pair(old: Decoded, new: Decoded, secrecy: Secrecy) -> tuple[str | None, str | None]:
    """Like `masked` for both, but the new text marks each secret that has changed."""
    was, now = _parts(old, secrecy), _parts(new, secrecy)
    was, now = _with_renamed(old, was, now), _with_renamed(new, now, was)
    changed = _changed(was, now) if was and now else set()
    return was and _joined(was, set()), now and _joined(now, changed)


def _parts(value: Decoded, secrecy: Secrecy) -> _SplitValue | None:
    content = value.content
    if secrecy is Secrecy.NONE or not content:
        return None
    text = value.rough_text
    if secrecy is Secrecy.WHOLE or (text is None and _may_hold_secret(content)):
        return _SplitValue(["", ""], [("", content)])
    if text is None:
        return None
    # Every write loads this module, and few show a value.
    from zkui.znodes.secret_fields import secret_fields

    parts, position = _SplitValue([], []), 0
    for start, end, name in secret_fields(text):
        # A YAML block starts on the next line, and its mask on that of its key.
        gap = " " if text[start - 1 : start + 1] in (":\n", ":\r") else ""
        parts.around.append(text[position:start] + gap)
        parts.secrets.append((name, text[start:end]))
        position = end
    parts.around.append(text[position:])
    return parts if parts.secrets else None


def _with_renamed(
    value: Decoded, parts: _SplitValue | None, other: _SplitValue | None
) -> _SplitValue | None:
    """The parts, also split at the `other` version's secrets that have lost their name here."""
    if other is None or (text := value.rough_text) is None:
        return parts
    own = parts or _SplitValue([text], [])
    known = {secret for _, secret in own.secrets}
    if len(own.secrets) >= len(other.secrets):
        return parts
    lost = {
        secret: name
        for name, secret in other.secrets
        if isinstance(secret, str) and len(secret) >= _SHORTEST_FOLLOWED and secret not in known
    }
    if len(lost) > _MOST_FOLLOWED and text:
        return _SplitValue(["", ""], [("", value.content)])
    # To mask a word that the other version shows would tell that it is the secret.
    shown = "\0".join(other.around)
    hidden = sorted((secret for secret in lost if secret not in shown), key=len, reverse=True)
    if not hidden:
        return parts
    pattern = re.compile(f"({'|'.join(map(re.escape, hidden))})")
    split = _SplitValue([], [])
    for number, between in enumerate(own.around):
        pieces = pattern.split(between)
        split.around.extend(pieces[::2])
        split.secrets.extend((lost[secret], secret) for secret in pieces[1::2])
        split.secrets.extend(own.secrets[number : number + 1])
    return split if split.secrets else None


def _may_hold_secret(binary: bytes) -> bool:
    from zkui.znodes.secret_fields import secret_fields

    # Without its zero bytes, UTF-16 reads as text.
    letters = binary.replace(b"\0", b"")
    lower = letters.lower()
    return any(word in lower for word in _WORDS_IN_BINARY) or bool(
        secret_fields(letters.decode("latin-1"))
    )


def _changed(old: _SplitValue, new: _SplitValue) -> set[int]:
    """The numbers of the new secrets that replace a different one of their name."""
    before: defaultdict[str, list[object]] = defaultdict(list)
    after: defaultdict[str, dict[int, object]] = defaultdict(dict)
    for name, secret in old.secrets:
        before[name].append(secret)
    for number, (name, secret) in enumerate(new.secrets):
        after[name][number] = secret
    changed: set[int] = set()
    for name, secrets in after.items():
        if len(secrets) == len(before[name]):
            pairs = zip(secrets.items(), before[name], strict=True)
            changed.update(number for (number, now), was in pairs if now != was)
        elif (known := set(before[name])) - set(secrets.values()):
            changed.update(number for number, now in secrets.items() if now not in known)
    return changed


def _joined(parts: _SplitValue, changed: set[int]) -> str:
    return parts.around[0] + "".join(
        (CHANGED_MASK if number in changed else MASK) + text
        for number, text in enumerate(parts.around[1:])
    )
