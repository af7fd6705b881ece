"""Plans the replacing of text in the values of a subtree."""

from zkui.errors import InputError
from zkui.job import Job
from zkui.trees.search import BadPattern, Pattern
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.subtree_values import SubtreeValues, named
from zkui.znodes import units
from zkui.znodes.codecs import Decoded, decode
from zkui.znodes.codecs.java import OBJECT_LABEL
from zkui.znodes.codecs.registry import MOST_INFLATED
from zkui.znodes.editing import breakage
from zkui.znodes.node import Node, Presence


class Replacement:
    """One run of `replace`. Its plan leaves out the values that it could damage."""

    def __init__(self, values: SubtreeValues, old: Pattern, new: str, *, ephemeral: bool) -> None:
        old.check_replacement(new)
        self._values, self._old, self._new, self._ephemeral = values, old, new, ephemeral
        self._broken: list[str] = []
        self._still_matches = False
        self.left: dict[str, str] = {}
        """The paths of the values that match, or may, and why each cannot be changed."""

    def plan(self, job: Job) -> Plan:
        plan, ephemerals = Plan(f"replace in {self._values.name}"), []
        for node in self._values.nodes(job, plan.notes):
            if node.presence is Presence.EPHEMERAL and not self._ephemeral:
                if self._old.in_value(node):
                    ephemerals.append(node.path)
                continue
            try:
                data = self._replaced(node)
            except BadPattern:
                raise
            except InputError as error:
                self.left[node.path] = str(error)
                continue
            if data == node.data:
                plan.unchanged += 1
            else:
                plan.changes.append(Change.of(Action.SET_DATA, node, data))
        if ephemerals:
            plan.notes.append(
                f"Left out as ephemeral, though they match: {named(ephemerals)}. "
                "--ephemeral changes them too."
            )
        if self._broken:
            plan.notes.append(f"No longer valid JSON, XML or YAML: {named(self._broken)}.")
        if self._still_matches:
            plan.remedy = "The new values match too, so a second run would change them again"
        return plan

    def _replaced(self, node: Node) -> bytes | None:
        """The node's new value. Raises if it has a match that cannot be replaced faithfully."""
        if node.data is None:
            return None
        value, charset = self._decoded(node)
        text = value.text
        if text is None or not value.editable:
            # A Java object's strings stand in its bytes. Other undecoded data may hide a match.
            is_hidden = value.problem and not value.label.endswith(OBJECT_LABEL)
            if is_hidden or self._old.in_value(node):
                raise InputError(_obstacle(value))
            return node.data
        if not self._old.is_in(text, node):
            return node.data
        pieces, length = [], 0
        for piece in self._old.replaced(text, self._new, node):
            pieces.append(piece)
            if (length := length + len(piece)) > MOST_INFLATED:
                raise BadPattern(
                    f"{named([node.path])} would pass the limit of {units.size(MOST_INFLATED)}."
                )
        content = (result := "".join(pieces)).encode()
        data = value.encode(content)
        if value.layers and decode(data, charset).content != content:
            raise InputError(f"The new text would not read back from {value.label}.")
        if breakage(value.content, content):
            self._broken.append(node.path)
        if not self._still_matches and data != node.data:
            self._still_matches = self._old.is_in(result, node)
        return data

    def _decoded(self, node: Node) -> tuple[Decoded, str | None]:
        """The value as a search reads it, as UTF-8 before the named charset, and the one used."""
        plain, charset = decode(node.data), self._values.charset
        if charset and (other := decode(node.data, charset)).text is not None:
            text = plain.text
            # ASCII reads the same in both, and then the user's word decides how to write.
            if text is None or text == other.text or not self._old.is_in(text, node):
                return other, charset
        return plain, None


def _obstacle(value: Decoded) -> str:
    if value.problem:
        return value.problem
    if not value.editable:
        return f"It is {value.label}, which zkui cannot write back faithfully."
    if value.rough_text is not None:
        return "It is not UTF-8. If it is text, name its charset with --charset."
    return "It is binary, and may hold lengths or checksums."
