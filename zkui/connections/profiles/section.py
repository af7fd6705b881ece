"""A mapping in the profiles file, and the kinds of value that it can hold."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from zkui.connections.hosts import is_port
from zkui.connections.profile import PasswordSource, Secret
from zkui.did_you_mean import nearest
from zkui.errors import InputError
from zkui.files import error_at, user_path

BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MAX_SECONDS = 86_400
_MAX_MERGES = 100


def password_keys(stem: str) -> tuple[str, ...]:
    """The keys that can give a password, in the order of PasswordSource's fields."""
    return stem, f"{stem}_env", f"{stem}_command"


def is_empty(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.value


class Section:
    """A mapping in the profiles file. Its errors give a line, and never quote a password."""

    def __init__(self, file: Path, title: str, node: Node, known: Collection[str] | None) -> None:
        self.file, self.title, self.node = file, title, node
        self.keys: dict[str, Node] = {}
        self.values: dict[str, Node] = {}
        self._read(node, known, iter(range(_MAX_MERGES)))

    def _read(self, node: Node, known: Collection[str] | None, merges: Iterator[int]) -> None:
        if not isinstance(node, MappingNode):
            raise self._error(node, f"{self.title} must hold `key: value` settings.")
        own: dict[str, Node] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self._error(key, "a key must be a word.")
            if key.value in own:
                raise self._error(key, f"{_quote(key, value)} appears twice in {self.title}.")
            own[key.value] = value
            if key.value == "<<":
                continue
            if known is not None and key.value not in known:
                meant = nearest(key.value, known)
                hint = f"Did you mean '{meant}'?" if meant else f"It takes: {', '.join(known)}."
                raise self._error(key, f"{_quote(key, value)} is unknown in {self.title}. {hint}")
            self.keys.setdefault(key.value, key)
            self.values.setdefault(key.value, value)
        if merged := own.get("<<"):
            for source in merged.value if isinstance(merged, SequenceNode) else [merged]:
                if next(merges, None) is None:
                    raise self._error(node, f"more than the limit of {_MAX_MERGES} merges (<<).")
                self._read(source, known, merges)

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def _error(self, node: Node, problem: str) -> InputError:
        return error_at(self.file, node.start_mark.line, problem)

    def error(self, key: str, problem: str) -> InputError:
        return self._error(self.keys.get(key, self.node), problem)

    @contextmanager
    def errors_at(self, key: str) -> Iterator[None]:
        """Add this key's line number to any error raised inside."""
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error)) from None

    def section(self, key: str, known: Collection[str] | None) -> "Section":
        return Section(self.file, f"'{key}'", self.values[key], known)

    def text(self, key: str) -> str:
        if key not in self:
            raise self.error(key, f"{self.title} needs '{key}'.")
        node = self.values[key]
        if not isinstance(node, ScalarNode):
            raise self.error(key, f"'{key}' takes one value. Quote it if it starts with [ or {{.")
        if not node.value:
            raise self.error(key, f"'{key}' is empty. Quote a value that starts with # or &.")
        if "\0" in node.value:
            raise self.error(key, f"'{key}' holds a null character.")
        return str(node.value)

    def flag(self, key: str) -> bool:
        value = BOOLEANS.get(self.text(key).lower())
        if value is None:
            raise self.error(key, f"'{key}' must be true or false.")
        return value

    def seconds(self, key: str) -> float:
        text = self.text(key)
        if not re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,9}", text):
            raise self.error(key, f"'{key}' must be a number of seconds, such as 10 or 0.5.")
        if not 0 < float(text) <= _MAX_SECONDS:
            raise self.error(key, f"'{key}' is in seconds, above 0 and at most {_MAX_SECONDS}.")
        return float(text)

    def byte_count(self, key: str) -> int:
        text = self.text(key)
        if not re.fullmatch("[0-9]{1,10}", text) or not 1024 <= int(text) < 2**31:
            raise self.error(key, f"'{key}' must be a number of bytes from 1024 to {2**31 - 1}.")
        return int(text)

    def port(self, key: str) -> int:
        text = self.text(key)
        if not is_port(text):
            raise self.error(key, f"'{key}' must be a number from 1 to 65535.")
        return int(text)

    def path(self, key: str) -> Path:
        return self.file.parent / user_path(self.text(key))

    def password(self, stem: str) -> PasswordSource:
        keys = password_keys(stem)
        given = [key for key in keys if key in self]
        if len(given) > 1:
            raise self.error(given[1], f"give '{given[0]}' or '{given[1]}', not both.")
        literal, env, command = (self.text(key) if key in self else None for key in keys)
        if env and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", env):
            raise self.error(keys[1], f"'{keys[1]}' takes the name of a variable, with no $.")
        return PasswordSource(Secret(literal) if literal else None, env, command)


def _quote(key: Node, value: Node) -> str:
    """Quote a key for an error, unless it may be a password, as in `{password:abc}`."""
    harmless = re.fullmatch(r"[\w -]{1,60}", key.value) and not is_empty(value)
    return f"'{key.value}'" if harmless else "a key"
