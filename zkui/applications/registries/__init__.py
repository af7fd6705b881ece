"""One file for each system's service registry. Each defines two functions:

`candidates(parent, names)` picks the children that are worth reading, by their names alone.
`describe(node)` gives an `Instance`, or None if the node turns out to be something else.
"""
