"""How the prompt, the line and the toolbar look. The colours are the terminal's own sixteen."""

from collections.abc import Callable

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from zkui.connections.profile import Profile
from zkui.connections.session import State
from zkui.shell import partial_line, table, words
from zkui.shell.context import Shell
from zkui.shell.grammar import Kind
from zkui.znodes.printable import printable

STYLE = Style.from_dict(
    {
        "profile": "bold ansigreen",
        "protected": "bold ansired",
        "path": "ansicyan",
        "good": "ansigreen",
        "notice": "bold ansiyellow",
        "bad": "ansired",
        "strong": "bold",
        "muted": "ansibrightblack",
        "flag": "ansiyellow",
        "match": "bold underline",
        "auto-suggestion": "ansibrightblack",
        "bottom-toolbar": "noreverse",
    }
)

_KEYS = "Tab completes · Ctrl+R searches · help lists the commands · Ctrl+D quits"
_STATE_STYLES = {State.CONNECTED: "good", State.CLOSED: "bad"}
# A pasted value may be a megabyte long, and the line is drawn again at every key.
_LONGEST_READ = 4096


def prompt(shell: Shell, width: int) -> StyleAndTextTuples:
    profile = shell.target if isinstance(shell.target, Profile) else None
    protected, state, name = profile and profile.protected, shell.state, printable(shell.name)
    style = "protected" if protected else "profile"
    parts = [
        (style, name if len(name) <= width // 3 else f"{name[: width // 3]}…"),
        (style, " protected" if protected else ""),
        ("muted", " read-only" if profile and profile.read_only else ""),
        (_STATE_STYLES.get(state, "notice"), f" ({state})" if profile else " (file)"),
        ("path", f" {_end_of(printable(shell.cwd), width // 3)}"),
        ("notice", "" if shell.transaction is None else " txn"),
        ("strong", "> "),
    ]
    return [(f"class:{style}", text) for style, text in parts]


def _end_of(text: str, room: int) -> str:
    return text if len(text) <= room else f"…{text[-room:]}"


def toolbar(document: Document, status: str, width: int) -> StyleAndTextTuples:
    """The usage of the command being typed, over a hint. Always two lines, so nothing jumps."""
    line, cursor = document.current_line[:_LONGEST_READ], document.cursor_position_col
    hint = partial_line.hint(line, min(cursor, len(line)), width - 1)
    if document.line_count > 1:
        status = status or f"Enter runs these {document.line_count:,} lines; Ctrl+C drops them"
    usage, meaning = hint or ([], _KEYS)
    return [
        *((f"class:{style}", text) for text, style in usage),
        ("class:muted", f"\n{(status or meaning)[: width - 1]}"),
    ]


class LineLexer(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda number: _highlight(document.lines[number])


def _highlight(line: str) -> StyleAndTextTuples:
    if line.lstrip().startswith("#"):
        return [("class:muted", line)]
    found = words.locate(line[:_LONGEST_READ])
    spans: StyleAndTextTuples = []
    end = 0
    for word, role in zip(found, partial_line.roles_of([word.text for word in found]), strict=True):
        style = _style(found[0].text, word.text, role, finished=word.end < len(line))
        spans += [("", line[end : word.start]), (f"class:{style}", line[word.start : word.end])]
        end = word.end
    return [*spans, ("", line[end:])]


def _style(name: str, word: str, role: partial_line.Role, *, finished: bool) -> str:
    """The style of one word. A word is not marked as wrong while it is still being typed."""
    command, wrong = table.find(name), "bad" if finished else "plain"
    if role is partial_line.NAME:
        return "strong" if command else wrong
    if command is None:
        return "plain"
    if role is partial_line.FLAG:
        return "flag" if word == "--" or partial_line.last_flag(command, word)[0] else wrong
    if role is partial_line.SURPLUS:
        return "bad"
    return "path" if role.kind in (Kind.PATH, Kind.FILE) else "plain"
