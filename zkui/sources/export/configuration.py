"""Lays out configuration so that Spring Cloud ZooKeeper finds the same properties as in the file.

The properties of a profile are kept under `/,PROFILE`. An import puts them at `APP,PROFILE`.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import shown
from zkui.sources.export.text_input import TextInput
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.znodes import paths
from zkui.znodes.node import Node

PROFILE_SEPARATOR = ","

_OLD_SELECTOR = "spring.profiles"
_SELECTOR = re.compile(
    r"(?i)spring\.(?:profiles|config\.activate\.on[-_]?(?:profile|cloud[-_]?platform))(?:\[\d+])?"
)
_INDEX = re.compile(r"\[\d+]")


class Property(NamedTuple):
    line: int
    node: Node


Properties = dict[str, Property]
"""One document, by the names that Spring gives its properties."""


def check_key(source: TextInput, line: int, key: str) -> None:
    if "/" in key:
        raise source.error(
            line,
            f"the key {shown(key)} has a /, which no node's name can. Take it out, nest the keys, "
            "or, if this is an export, restore its 'zkui' and 'nodes' lines.",
        )
    if not key:
        raise source.error(line, "a key is empty, which no node's name can be.")


def is_in_profile(node: Node) -> bool:
    return node.path.startswith(PROFILE_SEPARATOR, 1)


def is_condition(profile: str) -> bool:
    """Whether it is more than a profile's name, so that no application would look for its node."""
    return not re.fullmatch(r"\w[\w.+@-]*", profile)


def selectors(document: Properties) -> list[str]:
    """The properties that say when the document applies."""
    return [name for name in filter(_SELECTOR.fullmatch, document) if document[name].node.data]


def lay_out(source: TextInput, documents: Iterable[Properties], tree: TreeBuilder) -> FileContents:
    # For each profile, and "" for all: each property or whole list, and its document's number.
    contexts: dict[str, dict[str, tuple[int, list[Property]]]] = {"": {}}
    for number, document in enumerate(documents):
        names = selectors(document)
        profiles = _profiles(source, {name: document.pop(name) for name in names})
        # Before Spring Boot 2.4, a profile won over the common documents wherever it stood.
        rank = -1 if any(name.startswith(_OLD_SELECTOR) for name in names) else number
        for profile in dict.fromkeys(profiles):
            if profile:
                size = sum(len(profile) + len(each.node.path) for each in document.values())
                tree.count_unwritten(0, size)
            contexts.setdefault(profile, {}).update(_whole_values(document, rank))

    common = contexts[""]
    for profile, values in contexts.items():
        prefix = f"/{PROFILE_SEPARATOR}{profile}" if profile else ""
        for name, (rank, properties) in values.items():
            if name in common and 0 <= rank < common[name][0]:
                continue
            for line, node in properties:
                tree.add(line, Node(prefix + node.path, node.data, presence=node.presence))
    nodes = tree.finish(paths.ROOT)
    contents = FileContents(source.name, paths.ROOT, nodes, knows_root=False)
    contents.is_configuration, contents.has_profiles = True, len(contexts) > 1
    return contents


def _whole_values(document: Properties, rank: int) -> dict[str, tuple[int, list[Property]]]:
    """The properties with each list's items together, since a later list replaces all of them."""
    values: dict[str, tuple[int, list[Property]]] = {}
    for name, each in document.items():
        values.setdefault(_INDEX.split(name, maxsplit=1)[0], (rank, []))[1].append(each)
    return values


def _profiles(source: TextInput, selecting: Properties) -> list[str]:
    """The profiles that a document is for. A condition, such as `!prod`, is kept as it is typed."""
    profiles: list[str] = []
    platforms: list[str] = []
    for name, (line, node) in selecting.items():
        text = (node.data or b"").decode(errors="replace")
        if "/" in text:
            raise source.error(line, f"{shown(text)} has a /, which no profile's name can.")
        if "platform" in name.lower():
            platforms.append(f"on {text}")
        else:
            parts = re.split("," if "(" in text else "[,|]", text)
            profiles += filter(None, map(str.strip, parts))
    return [" ".join([each, *platforms]).strip() for each in profiles or [""]]
