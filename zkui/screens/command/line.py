"""The command line, which also takes a paste of several lines."""

from zkui.widgets.line_input import LineInput


class CommandLine(LineInput):
    def __init__(self) -> None:
        super().__init__(id="line")
        self.pasted: list[str] = []
        """The lines before the one in the input. They wait for Enter too."""

    def paste_lines(self, lines: list[str]) -> None:
        start, stop = sorted(self.selection)
        before, after = self.value[:start], self.value[stop:]
        self.pasted += [before + lines[0], *lines[1:-1]]
        self.replace_all(lines[-1] + after, len(lines[-1]))

    def take_lines(self) -> list[str]:
        lines, self.pasted = [*self.pasted, self.value], []
        self.replace_all("")
        return lines
