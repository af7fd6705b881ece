"""A decoded value, made ready to show."""

from zkui.znodes.codecs.decoded import Decoded
from zkui.znodes.pretty_printing import Syntax
from zkui.znodes.values import Checkpoint, Presented, ValueForm, present


def present_decoded(
    value: Decoded, form: ValueForm = ValueForm.PRETTY, checkpoint: Checkpoint = lambda: None
) -> Presented:
    """Lay a value out: its content in the pretty and raw forms, and its stored bytes in hex."""
    if not value.layers or not value.stored:
        return present(value.stored, form, checkpoint)
    if form is ValueForm.HEX:
        return Presented("stored bytes", binary=value.stored)
    if value.problem:
        return Presented(value.label, binary=value.content or b"", problem=value.problem)
    shown = present(value.content, form, checkpoint)
    if form is ValueForm.PRETTY and value.label.endswith("protobuf"):
        return shown._replace(label=value.label, syntax=Syntax.YAML)
    return shown._replace(label=f"{value.label} · {shown.label}")
