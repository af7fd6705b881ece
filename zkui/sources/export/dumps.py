"""What the readers of other tools' dumps share."""

import base64
import re
from collections.abc import Callable, Iterable

from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import Document, Value, shown
from zkui.sources.export.text_input import TextInput
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.sources.export.zkui_format import check_acl
from zkui.znodes import paths
from zkui.znodes.acl import SCHEMES, Acl, AclEntry, AclError
from zkui.znodes.node import Presence

# A plug-in may add any scheme, but `World` is a slip that the server would refuse midway.
_SCHEME = re.compile(r"[\w-]+(?:\.[\w-]+)*", re.ASCII)


class Dump:
    """Checks the parts of a dump. Errors quote no value, since it may be a secret."""

    def __init__(self, document: Document) -> None:
        self.error = document.error
        self._acls: dict[Acl, Acl] = {}

    def fields(
        self, value: Value, what: str, required: Iterable[str], optional: Iterable[str] = ()
    ) -> dict[str, Value]:
        if not isinstance(value.content, dict):
            raise self.error(value.line, f"{what} must be an object, in {{braces}}.")
        known = [*required, *optional]
        for key, (line, _) in value.content.items():
            if key not in known:
                problem = f"unknown key {shown(key)} in {what}. Its keys are {', '.join(known)}."
                raise self.error(line, problem)
        for key in required:
            if key not in value.content:
                raise self.error(value.line, f"{what} needs '{key}'.")
        return {key: field for key, (_, field) in value.content.items()}

    def text(self, value: Value, key: str) -> str:
        if not isinstance(value.content, str) or _is_null(value):
            raise self.error(value.line, f"'{key}' must be text.")
        return value.content

    def items(self, value: Value, key: str) -> list[Value]:
        if not isinstance(value.content, list):
            raise self.error(value.line, f"'{key}' must be a list, in [brackets].")
        return value.content

    def data(self, value: Value, key: str) -> bytes | None:
        if _is_null(value):
            return None
        try:
            return base64.b64decode("".join(self.text(value, key).split()), validate=True)
        except ValueError:
            raise self.error(value.line, f"'{key}' must be base64, or null.") from None

    def acl(self, value: Value | None, key: str, entry: Callable[[Value], AclEntry]) -> Acl | None:
        """A node's ACL, or None if the dump gives none."""
        if value is None or _is_null(value) or not self.items(value, key):
            return None
        acl = tuple(map(entry, self.items(value, key)))
        if acl not in self._acls:
            if not all(_is_scheme(entry.scheme) for entry in acl):
                problem = f"'scheme' must be {', '.join(SCHEMES)} or the name of a plug-in's."
                raise self.error(value.line, problem)
            try:
                self._acls[acl] = check_acl(acl)
            except AclError as error:
                raise self.error(value.line, str(error)) from None
        return self._acls[acl]


def _is_scheme(text: str) -> bool:
    return text in SCHEMES or (bool(_SCHEME.fullmatch(text)) and text.lower() not in SCHEMES)


def _is_null(value: Value) -> bool:
    return value.bare and value.content == "null"


def contents_of(source: TextInput, tree: TreeBuilder) -> FileContents:
    """A dump's contents. It names no root, so take the lowest node that holds all the others."""
    nodes = tree.finish(paths.ROOT)
    top = 0
    while nodes[top].presence is Presence.IMPLIED and paths.is_within(
        nodes[-1].path, nodes[top + 1].path
    ):
        top += 1
    del nodes[:top]
    return FileContents(source.name, nodes[0].path, nodes)
