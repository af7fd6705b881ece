"""A checkbox whose state can be read without colour."""

from textual.content import Content
from textual.widgets import Checkbox


class PlainCheckbox(Checkbox):
    """A checkbox that is empty when off. Textual's shows an X either way, in two colours."""

    def render(self) -> Content:
        self.BUTTON_INNER = "X" if self.value else " "
        return super().render()
