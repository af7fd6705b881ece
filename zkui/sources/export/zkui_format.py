"""Reads zkui's own format, which docs/reference/export-file.md describes."""

import re
from collections.abc import Collection

from yaml import (
    CollectionEndEvent,
    MappingStartEvent,
    MarkedYAMLError,
    ScalarEvent,
    SequenceStartEvent,
)

from zkui.connections.requests import LONGEST_TTL
from zkui.did_you_mean import nearest
from zkui.errors import InputError
from zkui.sources.export.configuration import is_in_profile
from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import Document, Event, Value, is_simple, shown
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.znodes import paths
from zkui.znodes.acl import Acl, AclError, parse_entry
from zkui.znodes.node import Node, NodeKind, Presence
from zkui.znodes.quota import Figures, Limit
from zkui.znodes.scope import Scope

VERSION = 2

_TOP_KEYS = ("zkui", "root", "chroot", "acl", "exclude", "depth", "quotas", "nodes", "complete")
_NODE_KEYS = ("data", "acl", "sequence", "version", "ephemeral", "container", "ttl", "omitted")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_CUT_SHORT = "the file was cut short: an export ends with 'complete: true'."
_VERSION_1_LACKS = (
    "{name} is a version 1 export. It holds no quotas or data versions, no sequence counter of a "
    "parent without lasting sequential children, and not the chroot, if it was made under one."
)
# Stands in for the file's default, which may come after the nodes. No real ACL is empty.
_DEFAULT_ACL: Acl = ()


def recognises(document: Document) -> bool:
    """Whether this is an export, or what is left of one: neither may pass for configuration."""
    top: dict[str, Event] = {}
    key: str | None = None
    last = None
    for depth, event in document.preview():
        text = event.value if isinstance(event, ScalarEvent) else ""
        if depth == 0 and not isinstance(event, MappingStartEvent):
            break
        if isinstance(last, MappingStartEvent) and last is top.get("nodes") and text[:1] == "/":
            return True
        if depth == 1 and not isinstance(event, CollectionEndEvent):
            if key is None:
                key = text
            elif key == "zkui" and not top and isinstance(event, ScalarEvent):
                return True
            else:
                top[key], key = event, None
        last = event
    if isinstance(top.get("zkui"), ScalarEvent):
        return bool(top.keys() & {"root", "nodes", "complete"})
    has_root = isinstance(top.get("root"), ScalarEvent) and top["root"].value.startswith("/")
    has_more = "complete" in top or isinstance(top.get("acl"), SequenceStartEvent)
    return has_root and has_more and len(top.keys() - _TOP_KEYS) <= 1


def read(document: Document, tree: TreeBuilder) -> FileContents:
    return _Export(document, tree).read()


class _Export:
    def __init__(self, document: Document, tree: TreeBuilder) -> None:
        self._document, self._tree, self._error = document, tree, document.error
        self._top: dict[str, Value] = {}
        self._acls: dict[tuple[str, ...], Acl] = {}

    def read(self) -> FileContents:
        top, source = self._top, self._document.source
        try:
            self._read_top()
        except (InputError, MarkedYAMLError):
            # A cut leaves half a line, and what is wrong with that half is beside the point.
            if source.ended and self._seems_cut():
                raise self._error(source.last_line, _CUT_SHORT) from None
            raise
        if "zkui" not in top:
            raise self._error(0, f"this looks like an export, but 'zkui: {VERSION}' is missing.")
        if "complete" not in top or not self._flag(top["complete"], "complete"):
            raise self._error(source.last_line, _CUT_SHORT)
        for key in "root", "nodes":
            if key not in top:
                raise self._error(0, f"an export needs the key '{key}'.")

        chroot, root = self._path("chroot") if "chroot" in top else paths.ROOT, self._path("root")
        whole = root or paths.ROOT
        if not paths.is_within(whole, chroot or paths.ROOT):
            problem = "'root' is the whole path on the server, so it must begin with the chroot."
            raise self._error(top["root"].line, problem)
        default_acl = self._acl(top["acl"]) if "acl" in top else None
        scope = Scope(
            self._texts(top["exclude"], "exclude") if "exclude" in top else (),
            self._integer(top["depth"], "depth", 0) if "depth" in top else None,
        )
        nodes = self._tree.finish(whole)
        for node in nodes:
            if node.acl is _DEFAULT_ACL:
                node.acl = default_acl
        contents = FileContents(source.name, whole, nodes, scope=scope, has_counters=True)
        contents.knows_root = root is not None
        contents.has_profiles = root is None and any(map(is_in_profile, nodes))
        is_current = top["zkui"].content != "1"
        if is_current or "chroot" in top:
            contents.chroot = chroot
        if is_current or "quotas" in top:
            contents.quotas = self._quotas(top["quotas"]) if "quotas" in top else {}
        if not is_current:
            contents.notes.append(_VERSION_1_LACKS.format(name=source.name))
        return contents

    def _path(self, key: str) -> str | None:
        """None where the export was made from a file that did not know this path."""
        if self._top[key].bare and self._top[key].content == "null":
            return None
        path = self._text(self._top[key], key)
        self._tree.check_path(self._top[key].line, path)
        return path

    def _quotas(self, value: Value) -> dict[str, Figures] | None:
        if value.bare and value.content == "null":
            return None
        if not isinstance(value.content, dict):
            raise self._error(value.line, "'quotas' must be a mapping of paths to their limits.")
        quotas: dict[str, Figures] = {}
        for path, (line, limits) in value.content.items():
            self._tree.check_path(line, path)
            if not isinstance(limits.content, dict):
                raise self._error(line, "a quota must be a mapping, as in {count: 1000}.")
            for key, (key_line, _) in limits.content.items():
                self._check_key(key_line, key, list(Limit))
            quotas[path] = {
                key: self._integer(amount, key, 0, 2**63 - 1)
                for key, (_, amount) in limits.content.items()
            }
        return quotas

    def _seems_cut(self) -> bool:
        ending = self._document.source.tail.replace(b"\0", b"").lower()  # UTF-16 has NULs.
        is_ours = "zkui" in self._top and self._top["zkui"].content in ("1", str(VERSION))
        return is_ours and "complete" not in self._top and b"complete" not in ending

    def _read_top(self) -> None:
        document = self._document
        for line, key in document.keys(document.next(), "an export"):
            self._check_key(line, key, _TOP_KEYS)
            if key in self._top:
                raise self._error(line, f"duplicate key '{key}'.")
            if key == "nodes":
                self._top[key] = Value(line, {})
                self._read_nodes()
            else:
                self._top[key] = document.value(document.next())
            if key == "zkui" and (version := self._integer(self._top[key], key, 1)) > VERSION:
                raise self._error(
                    line,
                    f"the file has format version {version}, and this zkui reads up to version "
                    f"{VERSION}. Upgrade zkui.",
                )

    def _read_nodes(self) -> None:
        document, add = self._document, self._tree.add
        for line, path in document.keys(document.next(), "'nodes'"):
            event = document.next()
            # Nearly every node is ordinary text, too long to be a spelling of null.
            if is_simple(event) and (event.style or len(event.value) > len("null")):
                add(line, Node(path, event.value.encode(), _DEFAULT_ACL))
            elif isinstance((value := document.value(event)).content, dict):
                add(line, self._detailed_node(line, path, value.content))
            else:
                add(line, Node(path, self._data(value), _DEFAULT_ACL))

    def _detailed_node(self, line: int, path: str, details: dict[str, tuple[int, Value]]) -> Node:
        node, is_container = Node(path, None, _DEFAULT_ACL), False
        for key, (key_line, value) in details.items():
            if key == "data":
                node.data = self._data(value)
            elif key == "acl":
                node.acl = self._acl(value)
            elif key == "sequence":
                node.sequence = self._integer(value, key, -(2**31))
            elif key == "version":
                node.version = self._integer(value, key, -(2**31))
            elif key == "ephemeral":
                if self._flag(value, key):
                    node.presence = Presence.EPHEMERAL
            elif key == "container":
                is_container = self._flag(value, key)
            elif key == "ttl":
                node.kind, node.ttl = NodeKind.TTL, self._integer(value, key, 1, LONGEST_TTL)
            else:
                self._check_key(key_line, key, _NODE_KEYS)
                if value.content != "unreadable" or len(details) > 1:
                    raise self._error(key_line, "write 'omitted: unreadable', with no other key.")
                return Node(path, presence=Presence.UNREADABLE)
        if "data" not in details:
            raise self._error(line, f"{shown(path)} needs 'data'. Write data: '' for empty data.")
        if sum((is_container, node.ttl > 0, node.presence is Presence.EPHEMERAL)) > 1:
            raise self._error(
                line, f"{shown(path)} can have only one of ephemeral, container and ttl."
            )
        if is_container:
            node.kind = NodeKind.CONTAINER
        return node

    def _check_key(self, line: int, key: str, known: Collection[str]) -> None:
        if key in known:
            return
        if meant := nearest(key, known):
            hint = f"Did you mean '{meant}'?"
        elif key.startswith("/"):
            hint = "Every path belongs directly under 'nodes': check the indentation."
        else:
            hint = f"The keys here are {', '.join(known)}."
        raise self._error(line, f"unknown key {shown(key)}. {hint}")

    def _data(self, value: Value) -> bytes | None:
        if value.bare and not value.content:
            problem = "the value is missing. Write '' for empty data, or null for null data."
            raise self._error(value.line, problem)
        return self._document.data(value)

    def _acl(self, value: Value) -> Acl | None:
        if value.bare and value.content == "null":
            return None
        texts = self._texts(value, "acl")
        if texts not in self._acls:
            try:
                self._acls[texts] = check_acl(tuple(map(parse_entry, texts)))
            except AclError as error:
                raise self._error(value.line, str(error)) from None
        return self._acls[texts]

    def _text(self, value: Value, key: str) -> str:
        if not isinstance(value.content, str):
            raise self._error(value.line, f"'{key}' takes text. Put quotes around it.")
        return value.content

    def _texts(self, value: Value, key: str) -> tuple[str, ...]:
        if not isinstance(value.content, list):
            raise self._error(value.line, f"'{key}' must be a list, as in {key}: ['…'].")
        return tuple(self._text(item, key) for item in value.content)

    def _integer(self, value: Value, key: str, least: int, most: int = 2**31 - 1) -> int:
        text = value.content
        if not (isinstance(text, str) and _INTEGER.fullmatch(text) and least <= int(text) <= most):
            problem = f"'{key}' must be a whole number from {least} to {most}."
            raise self._error(value.line, problem)
        return int(text)

    def _flag(self, value: Value, key: str) -> bool:
        text = value.content.lower() if isinstance(value.content, str) else ""
        if text not in ("true", "false"):
            raise self._error(value.line, f"'{key}' must be true or false.")
        return text == "true"


def check_acl(acl: Acl) -> Acl:
    """All that a server can hold passes, masked digests and passwords in their place included.

    The file can then still be compared, or imported with another ACL.
    """
    if not acl:
        raise AclError("An ACL needs at least one entry.")
    if any(entry.scheme == "world" and entry.id != "anyone" for entry in acl):
        raise AclError("The only id of the world scheme is anyone. Give each entry its own quotes.")
    return acl
