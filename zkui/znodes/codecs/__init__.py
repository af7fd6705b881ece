"""Encoded values, shown as what they are and saved back as their owners wrote them."""

from zkui.znodes.codecs.decoded import Decoded
from zkui.znodes.codecs.registry import decode, decode_to_compare, searchable_text

__all__ = ["Decoded", "decode", "decode_to_compare", "searchable_text"]
