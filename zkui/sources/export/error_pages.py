"""Tells what a failed download leaves behind, much of which is valid as YAML or as properties."""

import json
import re
from http import HTTPStatus

from zkui.sources.export.text_input import TextInput

_PHRASES = "|".join(re.escape(status.phrase) for status in HTTPStatus if status >= 400)
_MARKUP = re.compile(r"<[!?a-zA-Z]")
_STATUS_LINE = re.compile(r"HTTP/[\d.]+ \d{3}\b")
_ONE_LINE = re.compile(
    rf"(?i)(?:(?:http|error|status|code|[45]\d\d)[ :-]+)*(?:page )?(?:{_PHRASES}|access denied)\.?"
    r"|(?:400: invalid|429: |error code: \d|(?:curl|wget): |fatal: |upstream connect error).*"
)
_ERROR_KEYS = re.compile(
    r"(?i)(?:error|status|request|trace|response|type)?_?(?:id|key|codes?|messages?|description)?"
    r"|errors|msg|details?|title|reason|documentation_url|timestamp|path|instance|exception"
    r"|success|ok|data|kind|apiVersion|metadata|__type|\$id|innerException|typeName|eventId"
)
_FAILURE = re.compile(rf'(?i)"errors?\w*":|\b[45]\d\d\b|{_PHRASES}|denied|credentials|token|fail')


def refuse(source: TextInput) -> None:
    text = source.head.strip()
    if _MARKUP.match(source.first_line("#")):
        kind = "HTML or XML, such as an error page or a login page"
    elif _STATUS_LINE.match(text):
        kind = "an HTTP response with its headers"
    elif _ONE_LINE.fullmatch(text) or _is_json_error(text):
        kind = "a server's error message"
    else:
        return
    raise source.error(0, f"this is {kind}, not configuration or an export. Check the download.")


def _is_json_error(text: str) -> bool:
    """Whether it is an object with only the keys of an error body, and tells of a failure."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return (
        isinstance(body, dict)
        and all(map(_ERROR_KEYS.fullmatch, body))
        and bool(_FAILURE.search(text))
    )
