"""Runs lines from -c, a file or stdin."""

import codecs
import io
from collections.abc import Iterable, Iterator

from zkui.errors import InputError
from zkui.shell.context import Shell
from zkui.shell.lookahead import Lookahead
from zkui.writes.undo.runs import one_run

LONGEST_LINE = 64 * 1024 * 1024

_CHUNK = 1 << 16


def lines_of(stream: io.BufferedIOBase, name: str) -> Iterator[list[str]]:
    """The lines that have arrived, so that a program that waits for each answer gets it."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")(), True)
    partial: list[str] = []
    size = count = 0
    while True:
        chunk = stream.read1(_CHUNK)
        try:
            *lines, rest = decoder.decode(chunk, final=not chunk).split("\n")
        except UnicodeDecodeError as error:
            line = count + error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"{name}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
        if lines:
            lines[0], partial, size = "".join([*partial, lines[0]]), [], 0
        partial.append(rest)
        size, count = size + len(rest), count + len(lines)
        if size > LONGEST_LINE:
            raise InputError(f"{name}, line {count + 1}: longer than {LONGEST_LINE:,} characters.")
        yield lines if chunk else [*lines, "".join(partial)]
        if not chunk:
            return


@one_run()
def run_script(shell: Shell, groups: Iterable[list[str]], *, stop_at_failure: bool) -> bool:
    """Run the lines, and return whether every command succeeded."""
    succeeded, lookahead = True, Lookahead(shell, stop_at_failure=stop_at_failure)
    for texts in groups:
        for outcome in lookahead.run(texts):
            succeeded &= not outcome.failed
            if shell.finished or outcome.stops_script or (outcome.failed and stop_at_failure):
                return succeeded
        shell.console.flush()
    return succeeded
