"""The line behind `/`, which narrows one node's children as it is typed."""

from textual import on
from textual.widget import Widget
from textual.widgets import Input

from zkui.live.tree import LiveTree
from zkui.widgets.line_input import LineInput
from zkui.znodes import paths


class FilterBar(LineInput):
    def __init__(self, live: LiveTree, tree: Widget) -> None:
        super().__init__(placeholder="Filter by part of a name", id="filter")
        self._live, self._tree = live, tree
        self.branch = paths.ROOT

    def open_on(self, branch: str) -> None:
        self.branch = branch
        self.value = self._live.children.arrangement(branch).filter
        self.select_all()
        self.display = True
        self.screen.set_focus(self)

    def narrow(self, branch: str, needle: str) -> None:
        self._live.arrange(branch, self._live.children.arrangement(branch)._replace(filter=needle))

    @on(Input.Changed)
    def _apply(self) -> None:
        self.narrow(self.branch, self.value)

    @on(Input.Submitted)
    @on(Input.Blurred)
    def _leave(self) -> None:
        if self.has_focus:
            self.screen.set_focus(self._tree)
        self.display = False
