"""What a data directory's files may hold. docs/reference/data-files.md lists these for users."""

MAX_PATH_BYTES = 2**20
MAX_VALUE_BYTES = 256 * 2**20
MAX_NODES = 100_000_000
"""In one snapshot."""
MAX_TABLE_BYTES = 256 * 2**20
"""Of a snapshot's sessions and ACLs together."""
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_UNPACKED_RATIO = 100
"""A compressed snapshot may pass one of these two limits, but not both."""
MAX_SNAPPY_BLOCK_BYTES = 16 * 2**20
"""A server writes blocks of 32 KiB."""
MIN_FREE_BYTES = 128 * 2**20
"""What unpacking leaves free in the temporary folder, which the server may need too."""
