"""The configuration that Spring Cloud ZooKeeper would give an application."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from zkui.connections.errors import NoNode
from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.source import Source
from zkui.trees.walk import Detail, walk
from zkui.znodes import paths
from zkui.znodes.node import Presence
from zkui.znodes.printable import printable

ROOT, DEFAULT_CONTEXT, SEPARATOR = "/config", "application", ","


class Loading(StrEnum):
    """How an application loads its configuration. ZooKeeper holds no sign of which it uses."""

    BOOTSTRAP = "bootstrap"
    IMPORT = "import"


class Application(NamedTuple):
    name: str
    profiles: str = ""
    """As in spring.profiles.active: comma-separated, and the last wins."""
    root: str = ROOT
    default_context: str = DEFAULT_CONTEXT
    separator: str = SEPARATOR

    def contexts(self, loading: Loading | None = None) -> list[str]:
        """The subtrees that the application reads, from the highest precedence down.

        With no `loading`, all that either way reads.
        """
        name = self.name.removeprefix("/")
        if not name:
            raise InputError("Name the application.")
        if not self.separator:
            raise InputError("The profile separator cannot be empty.")
        root = paths.ROOT + self.root.strip("/")
        profiles = [p.strip() for p in self.profiles.split(",") if p.strip()]
        if not profiles and loading is not Loading.BOOTSTRAP:
            profiles = ["default"]
        suffixes = ["", *(self.separator + profile for profile in profiles)]
        bases = filter(None, [self.default_context, name])
        weakest_first = [(base, suffix) for base in bases for suffix in suffixes]
        if loading is Loading.IMPORT:
            # Spring Boot puts every profile's context above every plain one.
            weakest_first.sort(key=lambda pair: bool(pair[1]))
        unique = dict.fromkeys(paths.join(root, base + suffix) for base, suffix in weakest_first)
        return [paths.check(path) for path in reversed(unique)]

    @classmethod
    def at(cls, path: str) -> "Application":
        """Guess the application whose configuration holds this node."""
        root, found, below = path.partition(f"{ROOT}/")
        if not found:
            return cls("", root=path if path.endswith(ROOT) else ROOT)
        name, _, profile = below.partition("/")[0].partition(SEPARATOR)
        return cls(name, profile, root + ROOT)


class PropertyValue(NamedTuple):
    context: str
    path: str
    value: str | None
    """None if the node is unreadable."""


@dataclass
class Configuration:
    contexts: list[str] = field(default_factory=list)
    """The contexts that exist, from the highest precedence down."""
    values: dict[str, list[PropertyValue]] = field(default_factory=dict)
    """For each key, its values in the order of the contexts."""
    unreadable: list[str] = field(default_factory=list)


def in_order(values: list[PropertyValue], contexts: list[str]) -> list[PropertyValue]:
    """The value in effect with these contexts, and then those that it overrides."""
    return [one for context in contexts for one in values if one.context == context]


def is_tied(values: list[PropertyValue]) -> bool:
    """Whether one context sets the key twice, as `a/b` and `a.b`. Spring may take either."""
    return len(values) > 1 and values[0].context == values[1].context


def read_configuration(source: Source, application: Application, job: Job) -> Configuration:
    found = Configuration()
    for context in application.contexts():
        try:
            values = list(_values_in(source, context, job))
        except NoNode:
            continue
        found.contexts.append(context)
        for one in values:
            if one.value is None:
                found.unreadable.append(one.path)
            if one.path != context:
                key = one.path.replace(f"{context}/", "").replace("/", ".")
                found.values.setdefault(key, []).append(one)
    if not found.contexts:
        raise InputError(f"None of these exists: {printable('  '.join(application.contexts()))}")
    return found


def _values_in(source: Source, context: str, job: Job) -> Iterator[PropertyValue]:
    """The properties in a context. An empty leaf is an empty value; an empty parent is none."""
    for node in walk(source, context, Detail.DATA, job):
        if node.presence is Presence.UNREADABLE:
            yield PropertyValue(context, node.path, None)
        elif node.data or not node.children:
            yield PropertyValue(context, node.path, (node.data or b"").decode(errors="replace"))
