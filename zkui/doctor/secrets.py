"""Narrows what plans would mask to what is likely to be a secret.

A needless mask costs little. A needless finding would come with every run, as for Solr's own files.
"""

import re

from zkui.znodes import paths
from zkui.znodes.codecs.registry import searchable_text
from zkui.znodes.masking import Masking, Secrecy
from zkui.znodes.node import Node, Presence
from zkui.znodes.secret_fields import SecretField, secret_fields
from zkui.znodes.secret_names import names_folder_of_secrets, names_secret

_STAND_IN = re.compile(
    r"""[\s"']*+
    (?: | null | none | true | false | yes | no | on | off | ~ | \*++ | \{\s*+\} | \[\s*+\]
        | \$\{[^:{}]*+:?\} | \$(?-i:[A-Z_]++) | \{\{[^{}]*+\}\} | \{cipher\}\S++ | ENC\([^()]*+\)
    )[\s"',;]*+""",
    re.VERBOSE | re.IGNORECASE,
)
"""A switch, an empty value, a reference to a secret that is kept elsewhere, or an encrypted one."""
_LONG_WORD = re.compile(r"\s*+(?![\d.]++\s*+\Z|\$\{|(?:org|com|solr)\.)\S{8,}+\s*+")
"""One that is no number, reference or Java class."""
_DATA_SET_CHILDREN = frozenset(["replicas", "partitions", "state.json"])
"""A ClickHouse table, Kafka topic or Solr collection has one, and may well be named `tokens`."""


class LikelySecrets:
    """Judges the nodes of a walk, each of which must be given to `enter` first."""

    def __init__(self, chroot: str) -> None:
        self._chroot, self._masking = chroot, Masking()
        self._data_set: str | None = None

    def enter(self, node: Node) -> None:
        if self._data_set and not paths.is_within(node.path, self._data_set):
            self._data_set = None
        if not self._data_set and not _DATA_SET_CHILDREN.isdisjoint(node.children):
            self._data_set = node.path if self._has_secret_path(node) else None

    def evidence(self, node: Node) -> str | None:
        """Why the value seems to be a secret or to hold one. It quotes nothing of the value."""
        if not node.data:
            return None
        text = searchable_text(node.data)
        for field in secret_fields(text):
            if _is_likely(text, field):
                return "its value holds a password, token or key"
        if not self._has_secret_path(node):
            return None
        # The names inside a JSON object have just been judged, and a lock holds its owner's name.
        if self._data_set or node.presence is Presence.EPHEMERAL or text.lstrip().startswith('{"'):
            return None
        name = paths.name(node.path)
        is_likely = _is_likely(text, SecretField(0, len(text), name if names_secret(name) else ""))
        return "its path names a secret" if is_likely else None

    def _has_secret_path(self, node: Node) -> bool:
        return self._masking.of(paths.under(self._chroot, node.path)) is Secrecy.WHOLE


def _is_likely(text: str, field: SecretField) -> bool:
    start, end, name = field
    is_unclosed_tag = end == len(text) and text.endswith(">", 0, start)
    if is_unclosed_tag or _STAND_IN.fullmatch(text, start, end):
        return False
    # A name that goes on after its secret word, such as `maxTokenChars`, is weak evidence.
    is_weak = names_secret(name) and not names_folder_of_secrets(name)
    return not is_weak or bool(_LONG_WORD.fullmatch(text, start, end))
