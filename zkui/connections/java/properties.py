"""Parses Java's settings from a properties file or -D flags, and records each one's origin."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from zkui.connections.java.properties_syntax import property_lines
from zkui.connections.profile import Secret
from zkui.errors import InputError
from zkui.files import decode_text, read_limited, user_path
from zkui.znodes.printable import printable

MAX_BYTES = 1024 * 1024

# Kafka's other names differ from ZooKeeper's by letter case alone.
_KAFKA_NAMES = {
    "zookeeper.ssl.client.enable": "zookeeper.client.secure",
    "zookeeper.ssl.enabled.protocols": "zookeeper.ssl.enabledprotocols",
    "zookeeper.ssl.cipher.suites": "zookeeper.ssl.ciphersuites",
    "zookeeper.ssl.crl.enable": "zookeeper.ssl.crl",
    "zookeeper.ssl.ocsp.enable": "zookeeper.ssl.ocsp",
}


class Setting(NamedTuple):
    name: str
    """The name as it was typed."""
    value: Secret
    origin: str

    def error(self, problem: str) -> InputError:
        return InputError(printable(f"{self.origin}: {self.name} {problem}"))

    def flag(self) -> bool:
        # Java reads every other word as false, so that `yes` would switch TLS off.
        if self.value.lower() not in ("true", "false"):
            raise self.error("must be true or false.")
        return self.value.lower() == "true"

    def path(self) -> Path:
        """The value as a path. As in Java, a relative one starts at the working folder."""
        if not self.value.isprintable():
            raise self.error("holds a control character. Write a backslash as \\\\.")
        return user_path(self.value).absolute()


Settings = dict[str, Setting]
"""Settings by their ZooKeeper name, in lower case."""


def key_of(name: str) -> str:
    return _KAFKA_NAMES.get(name.lower(), name.lower())


def read_text(file: Path, decode: Callable[[bytes, Path], str] = decode_text) -> str:
    text = decode(read_limited(file, MAX_BYTES), file)
    if "\0" in text:
        raise InputError(f"{file} is not UTF-8 text. Save the file as UTF-8.")
    return text


def parse_properties(text: str, file: Path) -> Settings:
    settings: Settings = {}
    for line, key, _, value in property_lines(text, file):
        # ZooKeeper trims both.
        trimmed = Secret(value.strip(" \t\f\r\n"))
        _add(settings, Setting(key.strip(), trimmed, f"{file}, line {line + 1}"))
    return settings


def _add(settings: Settings, new: Setting) -> None:
    """Add a setting. The last line wins, but ZooKeeper and Kafka differ over two spellings."""
    old = settings.get(key_of(new.name))
    if old and old.name != new.name and old.value != new.value and new.name.startswith("zookeeper"):
        raise new.error(f"contradicts {old.name} ({old.origin}). Keep one of them.")
    settings[key_of(new.name)] = new


def parse_flags(variables: Mapping[str, str]) -> Settings:
    """The -D flags in these variables. The last one wins."""
    settings: Settings = {}
    for variable, flags in variables.items():
        for word in _words(variable, flags):
            if word.startswith("-D"):
                name, _, value = word[2:].partition("=")
                setting = Setting(name, Secret(value), f"${variable}")
                if any("\ud800" <= character <= "\udfff" for character in value):
                    raise setting.error("is not UTF-8.")
                settings[key_of(name)] = setting
    return settings


def _words(variable: str, flags: str) -> list[str]:
    """Split at white space. Java reads quotes in its own variables; a start script does not."""
    if "JAVA" not in variable:
        return re.findall(r"[^ \t\r\n]+", flags)
    quoted = r""""[^"]*"|'[^']*'"""
    words = re.findall(rf"(?:{quoted}|[^ \t\r\n])+", flags)
    return [re.sub(quoted, lambda match: match[0][1:-1], word) for word in words]
