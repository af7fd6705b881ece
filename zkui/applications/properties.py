"""The configuration that Spring Cloud ZooKeeper would give an application."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.errors import NoNode
from zkui.errors import InputError
from zkui.job import Job
from zkui.trees.walk import Detail, walk
from zkui.znodes import paths
from zkui.znodes.node import Presence
from zkui.znodes.printable import printable

ROOT, DEFAULT_CONTEXT, SEPARATOR = "/config", "application", ","


class Application(NamedTuple):
    name: str
    profiles: str = ""
    """As in spring.profiles.active: between commas, and the last wins."""
    root: str = ROOT
    default_context: str = DEFAULT_CONTEXT
    separator: str = SEPARATOR

    def contexts(self) -> list[str]:
        """The subtrees that it reads, the strongest first."""
        name = self.name.removeprefix("/")
        if not name:
            raise InputError("Name the application.")
        if not self.separator:
            raise InputError("The profile separator cannot be empty.")
        root = paths.ROOT + self.root.strip("/")
        profiles = [p.strip() for p in self.profiles.split(",") if p.strip()] or ["default"]
        suffixes = ["", *(self.separator + profile for profile in profiles)]
        bases = filter(None, [*reversed(self.default_context.split(self.separator)), name])
        weakest_first = (paths.join(root, base + suffix) for base in bases for suffix in suffixes)
        return [paths.check(path) for path in reversed(dict.fromkeys(weakest_first))]

    @classmethod
    def at(cls, path: str) -> "Application":
        """A guess at the one whose configuration holds this node."""
        root, found, below = path.partition(f"{ROOT}/")
        if not found:
            return cls("", root=path if path.endswith(ROOT) else ROOT)
        name, _, profile = below.partition("/")[0].partition(SEPARATOR)
        return cls(name, profile, root + ROOT)


class PropertySource(NamedTuple):
    context: str
    path: str
    value: str | None
    """None where it is unreadable."""


@dataclass
class Configuration:
    contexts: list[str] = field(default_factory=list)
    """Those that exist, the strongest first."""
    sources: dict[str, list[PropertySource]] = field(default_factory=dict)
    """For each key, the one in effect and then those that it overrides."""
    unreadable: list[str] = field(default_factory=list)


def is_tied(sources: list[PropertySource]) -> bool:
    """As `a/b` and `a.b` in one context are. Spring takes whichever it happens to read last."""
    return len(sources) > 1 and sources[0].context == sources[1].context


def read_configuration(client: Client, application: Application, job: Job) -> Configuration:
    found = Configuration()
    for context in application.contexts():
        try:
            sources = list(_sources(client, context, job))
        except NoNode:
            continue
        found.contexts.append(context)
        for source in sources:
            if source.value is None:
                found.unreadable.append(source.path)
            if source.path != context:
                key = source.path.replace(f"{context}/", "").replace("/", ".")
                found.sources.setdefault(key, []).append(source)
    if not found.contexts:
        raise InputError(f"None of these exists: {printable('  '.join(application.contexts()))}")
    return found


def _sources(client: Client, context: str, job: Job) -> Iterator[PropertySource]:
    """An empty leaf is an empty value, but an empty parent is no property."""
    for node in walk(client, context, Detail.DATA, job):
        if node.presence is Presence.UNREADABLE:
            yield PropertySource(context, node.path, None)
        elif node.data or not node.children:
            yield PropertySource(context, node.path, (node.data or b"").decode(errors="replace"))
