"""The text of the shell's `help`."""

from collections.abc import Iterable, Mapping

from zkui.reports.results import Result
from zkui.shell.grammar import Signature
from zkui.znodes.text_spans import Line


class _HelpText(Result):
    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines

    def styled(self) -> list[Line]:
        return self._lines


def explain_command(command: Signature) -> Result:
    lines: list[Line] = [[(command.usage, "strong")], [(f"{command.summary}.", "plain")]]
    lines += ([(f"  {f.heading:20} ", "key"), (f.help, "plain")] for f in command.flags.values())
    return _HelpText(lines)


def list_commands(groups: Mapping[str, Iterable[Signature]]) -> Result:
    lines: list[Line] = []
    for heading, commands in groups.items():
        lines.append([(heading, "strong")])
        lines += ([(f"  {each.name:22}", "key"), (each.summary, "plain")] for each in commands)
    return _HelpText([*lines, [("`help COMMAND` gives its flags.", "muted")]])
