"""Subtrees in files. `writer` writes exports; `reader` reads them, and the other formats."""
