"""One file for each library's locks.

Each has `SIGNS`. One whose recipes span two parents, or that has rules of its own, also has
`refine(locks)`, which changes the locks that were found, by their paths, in place.
"""
