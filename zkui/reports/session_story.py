"""A session's story, as lines and as JSON."""

from collections.abc import Iterator

from zkui.reports.node_changes import client_json, exact_time
from zkui.sources.datadir.changes.audit_log import SessionClient
from zkui.sources.datadir.changes.session_story import SessionEvent, SessionStory
from zkui.writes.plan_json import json_values
from zkui.znodes import changes, units
from zkui.znodes.codecs import decode_to_compare
from zkui.znodes.masking import Masking, masked
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id
from zkui.znodes.text_spans import Line

_MOST_EPHEMERALS = 20


def story_lines(
    story: SessionStory, client: SessionClient | None, hint: str, masking: Masking
) -> Iterator[Line]:
    """`hint` stands in the place of an unknown address."""
    yield [("Session ", "strong"), (hex_id(story.session), "accent")]
    yield _field("began", _when(story.began) or "before these logs, or in a gap")
    yield _field("ended", _when(story.ended) or "not in these logs")
    yield _field("member", f"granted by server {story.member}")
    if story.timeout_ms is not None:
        yield _field("timeout", f"{story.timeout_ms / 1000:g} s")
    yield _field("address", ", ".join(client.addresses) if client else hint)
    if client and client.users:
        yield _field("user", ", ".join(client.users))
    yield _field("writes", f"{story.writes:,} in the whole tree")
    shown = story.ephemerals[-_MOST_EPHEMERALS:]
    for path, data in shown:
        text = masked(decode_to_compare(data), masking.of(path))
        value = changes.preview(text.encode(errors="surrogateescape") if text else data)
        yield [*_field("ephemeral", path), (f"  {value}" if data else "", "muted")]
    if more := story.ephemeral_count - len(shown):
        yield _field("", f"and {units.count(more, 'earlier ephemeral')}")
    yield [("", "plain")]


def _field(name: str, text: str) -> Line:
    return [(f"  {name:11}", "key"), (printable(text), "plain")]


def _when(event: SessionEvent | None) -> str:
    return f"{exact_time(event.time)}  {hex_id(event.zxid)}" if event else ""


def story_json(
    story: SessionStory, client: SessionClient | None, masking: Masking
) -> dict[str, object]:
    return {
        "event": "session",
        "session": hex_id(story.session),
        **{
            key: event and {"time": event.time, "zxid": hex_id(event.zxid)}
            for key, event in (("began", story.began), ("ended", story.ended))
        },
        "member": story.member,
        "timeout_ms": story.timeout_ms,
        **client_json(client),
        "writes": story.writes,
        "ephemeral_count": story.ephemeral_count,
        "ephemerals": [
            {"path": path, "data": json_values(None, data, masking.of(path))[1]}
            for path, data in story.ephemerals
        ],
    }
