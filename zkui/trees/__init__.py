"""Reading whole subtrees: the one walk, search, sizes and differences between texts."""
