"""Valid input with a few slips in it, which gets further into a parser than noise does."""

import copy
import re

from hypothesis import strategies as st

AWKWARD = [
    *"\0\t\n\r\x1b\x85\xa0\u2028\ufeff²٣İé😀",
    *" \"'\\#%&*,-./:;=?@[]{}~$!|<>",
    *["", "0", "-1", "2147483648", "9" * 20, "9" * 5000, "1e999", "nan", "null", "x" * 300],
    *["\\u0000", "\\ud800", "\\U00110000", "%00", "~nobody", "//", "..", "${", "<<", "!!binary "],
]
AWKWARD_BYTES = [b"", b"\0", b"\xff", b"\x80", b"\x7f\xff\xff\xff", b"\xff\xff\xff\xfc", bytes(4)]
ODD_JSON = [None, True, 0, -1, 1.5, 1e999, 10**400, [], {}, [[]], [None], {"a": 1}, "\ud800"]


@st.composite
def mutated(draw, *samples):
    """Of text, whole tokens are replaced, dropped, moved or added. Of bytes, short runs are."""
    sample = draw(st.sampled_from(samples))
    if isinstance(sample, str):
        parts, others, width = re.findall(r"\w+|\W", sample), st.sampled_from(AWKWARD), 3
    else:
        parts, width = [bytes([byte]) for byte in sample], 5
        others = st.sampled_from(AWKWARD_BYTES) | st.binary(max_size=4)
    # Integers lean to the small, and most slips would fall on the first line.
    dice = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        at = dice.randint(0, len(parts))
        new = dice.choice(parts) if parts and dice.random() < 0.2 else draw(others)
        parts[at : len(parts) if dice.random() < 0.05 else at + dice.randrange(width)] = [new]
    return sample[:0].join(parts)


@st.composite
def mutated_json(draw, *samples):
    """With one value, at any depth, gone or of another kind."""
    top = [copy.deepcopy(draw(st.sampled_from(samples)))]
    holder, key = draw(st.sampled_from(list(_places(top))))
    if holder is not top and draw(st.integers(0, 5)) == 5:
        del holder[key]
    else:
        holder[key] = draw(st.sampled_from([*ODD_JSON, *AWKWARD]) | mutated(str(holder[key])))
    return top[0]


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)
