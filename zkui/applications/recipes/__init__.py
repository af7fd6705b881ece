"""One file for each library's locks.

Each defines `PATTERNS`, a tuple of `NamePattern`. If a recipe spans two parents or has rules of its
own, the file also defines `refine(locks)`, which edits the dictionary of locks by path in place.
"""
