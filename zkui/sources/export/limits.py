"""What a file may hold. docs/reference/export-file.md lists these for users."""

MAX_BYTES = 4 * 2**30
"""After inflation."""
MAX_TEXT_BYTES = 256 * 2**20
"""Of properties, or a dump from DeemOpen's zkui, which are read whole."""
MAX_SCALAR_BYTES = 128 * 2**20
"""The parser holds a scalar whole before it reports it, so this is checked as the bytes go in."""
MAX_NODES = 10_000_000
MAX_NESTING = 100
"""Of YAML's mappings and lists. An export is flat, however deep its tree."""
MAX_TREE_DEPTH = 300
"""Of nodes in a ZooNavigator export, which nests as its tree does."""
MAX_NESTED_VALUES = 2_000_000
"""In what is read whole: plain configuration, or one entry of an export."""
MAX_ALIASED_VALUES = 1_000_000
MAX_UNWRITTEN_BYTES = 256 * 2**20
"""What a file stands for without spelling it out: aliased text, or the paths of parents."""
