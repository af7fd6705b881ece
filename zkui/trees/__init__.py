"""Reading whole subtrees: the one walk, search, sizes and export files."""
