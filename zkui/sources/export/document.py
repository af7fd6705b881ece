"""YAML, read as a stream: mappings key by key, and small values whole."""

import base64
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from zkui.sources.export import limits
from zkui.sources.export.text_input import TextInput
from zkui.znodes.printable import printable

BINARY_TAG = "tag:yaml.org,2002:binary"
_TAGS = {None, BINARY_TAG, *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "map", "seq"))}
NULL_SPELLINGS = ("~", "Null", "NULL")
"""Besides `null`, which is null data."""
_PREVIEW_EVENTS = 10_000
# Text pasted from a web page: YAML takes `port:<no-break space>80` for one word, not for a pair.
_FALSE_SPACE = re.compile(r"(?:\S+:|-)?[\xa0\u202f\u3000]")

Event = Any
"""A PyYAML event. It is left untyped, since PyYAML's stubs make every mark optional."""


@dataclass(slots=True)
class Value:
    line: int
    content: "str | bytes | list[Value] | dict[str, tuple[int, Value]]"
    """A mapping keeps each key's line."""
    bare: bool = False
    """A scalar with neither quotes nor a tag."""


def shown(text: str) -> str:
    """A key or a path for an error message."""
    return f"'{printable(text if len(text) <= 120 else f'{text[:60]}…{text[-59:]}')}'"


def is_simple(event: Event) -> bool:
    """Whether this is a scalar that needs none of the checks of `Document.value`."""
    return (
        type(event) is ScalarEvent
        and not (event.tag or event.anchor)
        and (event.value.isascii() or not _FALSE_SPACE.match(event.value))
    )


class Document:
    def __init__(self, source: TextInput) -> None:
        self.source, self.error = source, source.error
        self._parse = yaml.CBaseLoader(source).get_event  # type: ignore[arg-type]
        self._ahead: deque[Event] = deque()
        self._anchors: dict[str, tuple[Value, int, int]] = {}
        # Sizes as if every alias were written out. They show a bomb without setting it off.
        self._values = self._bytes = self._aliased_values = self._aliased_bytes = 0
        self._most_values = 0
        self.check_pair: Callable[[Event, Event, int], None] | None = None
        """Sees the first events of each key and its value in `value`, and their depth."""

    def next(self) -> Event:
        self.source.unparsed = 0
        return self._ahead.popleft() if self._ahead else self._parse()

    def begin(self) -> None:
        """Move to the document's first event."""
        if (found := self._next_document()) is None:
            raise self.error(0, "the file is empty.")
        self._ahead.append(found[1])

    def end(self) -> None:
        if found := self._next_document():
            problem = "a second document starts here. Save each one as a file of its own."
            raise self.error(found[0], problem)

    def each_document(self) -> Iterator[Value]:
        """The value of this document and of each that follows. They share the limits."""
        yield self.value(self.next())
        while found := self._next_document():
            yield self.value(found[1], is_more=True)

    def _next_document(self) -> tuple[int, Event] | None:
        """The line and the first event of the next one that holds anything."""
        # After the stream's end, the parser gives None.
        while not isinstance(start := self.next(), yaml.StreamEndEvent | None):
            if isinstance(start, yaml.DocumentStartEvent) and start.start_mark:
                event = self.next()
                if not isinstance(event, ScalarEvent) or event.value or event.style:
                    return start.start_mark.line, event
        return None

    def preview(self) -> Iterator[tuple[int, Event]]:
        """The first events and how deep each is, without using them up."""
        depth = 0
        for index in range(_PREVIEW_EVENTS):
            if index == len(self._ahead):
                self.source.unparsed = 0
                self._ahead.append(self._parse())
            event = self._ahead[index]
            depth -= isinstance(event, yaml.CollectionEndEvent)
            yield depth, event
            depth += isinstance(event, yaml.CollectionStartEvent)
            if not 0 < depth <= limits.MAX_NESTING:
                return

    def keys(self, start: Event, what: str) -> Iterator[tuple[int, str]]:
        """The lines and keys of the mapping that `start` opens. The caller reads each value."""
        if type(start) is not MappingStartEvent:
            raise self.error(start.start_mark.line, f"{what} must be a mapping of 'key: value'.")
        self._check_tag(start)
        while type(event := self.next()) is not MappingEndEvent:
            yield event.start_mark.line, self._key(event)

    def _key(self, event: Event) -> str:
        if is_simple(event):
            return str(event.value)
        if isinstance(event, ScalarEvent | AliasEvent):
            key = self.value(event).content
            if isinstance(key, str):
                return key
        problem = "a key must be text. Quote a key or a value that starts with [ or {."
        raise self.error(event.start_mark.line, problem)

    def value(self, event: Event, depth: int = 0, *, is_more: bool = False) -> Value:
        """All of the value that `event` starts. With `is_more`, it counts with the last one."""
        line = event.start_mark.line
        if type(event) is AliasEvent:
            return self._alias(str(event.anchor), line)
        if event.tag:
            self._check_tag(event)
        values, size = self._values, self._bytes
        self._values += 1
        if not (depth or is_more):
            self._most_values = values + limits.MAX_NESTED_VALUES
        elif values > self._most_values:
            raise self.error(line, f"more than the limit of {limits.MAX_NESTED_VALUES:,} values.")
        if type(event) is ScalarEvent:
            self._bytes += len(event.value)
            content = self._binary(event) if event.tag == BINARY_TAG else event.value
            value = Value(line, content, not event.style and not event.tag)
            if value.bare and _FALSE_SPACE.match(event.value):
                problem = "a no-break or wide space. Type an ordinary one, or quote the text."
                raise self.error(line, problem)
        elif depth >= limits.MAX_NESTING:
            raise self.error(line, f"nested deeper than the limit of {limits.MAX_NESTING} levels.")
        elif type(event) is MappingStartEvent:
            value = Value(line, self._mapping(depth + 1))
        else:
            items: list[Value] = []
            while type(item := self.next()) is not SequenceEndEvent:
                items.append(self.value(item, depth + 1))
            value = Value(line, items)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values, self._bytes - size
        return value

    def _mapping(self, depth: int) -> dict[str, tuple[int, Value]]:
        own: dict[str, tuple[int, Value]] = {}
        merged: Value | None = None
        while type(event := self.next()) is not MappingEndEvent:
            line, key = event.start_mark.line, self._key(event)
            is_merge = key == "<<" and not getattr(event, "style", None)
            if merged if is_merge else key in own:
                raise self.error(line, f"duplicate key {shown(key)}.")
            self._bytes += len(key)
            start = self.next()
            if self.check_pair:
                self.check_pair(event, start, depth)
            value = self.value(start, depth)
            if is_merge:
                merged = value
            else:
                own[key] = line, value
        inherited: dict[str, tuple[int, Value]] = {}
        if merged:
            for other in merged.content if isinstance(merged.content, list) else [merged]:
                if not isinstance(other.content, dict):
                    raise self.error(merged.line, "<< takes a mapping, or a list of mappings.")
                for key, entry in other.content.items():
                    inherited.setdefault(key, entry)
        return inherited | own if inherited else own

    def _alias(self, anchor: str, line: int) -> Value:
        if anchor not in self._anchors:
            problem = "this alias follows no complete anchor. Quote a value that starts with *."
            raise self.error(line, problem)
        value, values, size = self._anchors[anchor]
        self._values += values
        self._bytes += size
        self._aliased_values += values
        self._aliased_bytes += size
        if (
            self._aliased_values > limits.MAX_ALIASED_VALUES
            or self._aliased_bytes > limits.MAX_UNWRITTEN_BYTES
        ):
            raise self.error(
                line,
                f"aliases expand to more than the limit of {limits.MAX_ALIASED_VALUES:,} values "
                f"or {limits.MAX_UNWRITTEN_BYTES:,} bytes.",
            )
        return Value(line, value.content, value.bare)

    def _check_tag(self, event: Event) -> None:
        if event.tag not in _TAGS:
            problem = "unknown tag. Use !!binary for bytes, and quote a value that starts with !."
            raise self.error(event.start_mark.line, problem)

    def _binary(self, event: Event) -> bytes:
        try:
            return base64.b64decode("".join(event.value.split()), validate=True)
        except ValueError:
            raise self.error(event.start_mark.line, "!!binary needs valid base64.") from None

    def data(self, value: Value) -> bytes | None:
        """A scalar as a node's data: the text as typed."""
        content = value.content
        if isinstance(content, bytes):
            return content
        if not isinstance(content, str):
            problem = "data must be text. Quote a value that starts with [ or {."
            raise self.error(value.line, problem)
        if value.bare and content == "null":
            return None
        if value.bare and content in NULL_SPELLINGS:
            problem = f"{content} is ambiguous. Write null for null data, or '{content}' for text."
            raise self.error(value.line, problem)
        return content.encode()
