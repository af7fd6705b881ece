"""Trees as plain dicts: making them up, and planting and reading them with kazoo alone."""

from typing import NamedTuple

import yaml
from kazoo.security import make_acl, make_digest_acl

from tests.faults.trial import PASSWORD, USER

_LETTERS = {"c": 4, "d": 8, "r": 1, "w": 2, "a": 16}


def _granting(**permissions):
    return make_digest_acl(USER, PASSWORD, **permissions), make_acl("world", "anyone", read=True)


OPEN = (make_acl("world", "anyone", all=True),)
PRIVATE = _granting(all=True)
NO_CREATE = _granting(delete=True, admin=True)
FROZEN = _granting(admin=True)
SECRET = (make_digest_acl(USER, PASSWORD, all=True),)
"""The only one of these that keeps an anonymous client from reading."""


class Node(NamedTuple):
    data: bytes | None
    acl: tuple = OPEN
    counter: int = 0
    """The number of its next sequential child."""

    def __repr__(self):
        data = self.data if len(self.data or b"") < 30 else (self.data[:12], len(self.data))
        return f"{data!r} {_spelt(self.acl)} counter {self.counter}"


def parent(path):
    return path.rpartition("/")[0]


def within(path, top):
    return path == top or path.startswith(top + "/")


def moved(tree, top, to):
    return {to + path.removeprefix(top): node for path, node in tree.items() if within(path, top)}


def random_value(rng, max_request):
    """Of a size that makes a hundred nodes fill several requests."""
    if rng.random() < 0.15:
        return rng.choice([None, b""])
    return rng.randbytes(rng.randint(1, max_request // 25))


def largest_value(rng, path, max_request):
    """It fits a set, and no create, which carries an ACL too."""
    return rng.randbytes(max_request - 20 - len(path) - rng.randrange(10))


def random_tree(rng, top, max_request, acls, size=100):
    """Parents come before their children. `acls` are for the nodes below the top."""
    tree, parents = {top: Node(b"top")}, [top]
    for number in range(size):
        path = f"{rng.choice(parents)}/n{number}"
        acl = rng.choice(acls) if rng.random() < 0.4 else OPEN
        tree[path] = Node(random_value(rng, max_request), acl)
        if rng.random() < 0.15:
            parents.append(path)
    for number in range(2):
        queue, counter = f"{rng.choice(parents)}/queue{number}", rng.randint(20, 150)
        tree[queue] = Node(b"", rng.choice(acls), counter)
        for item in sorted(rng.sample(range(counter), 10)):
            tree[f"{queue}/item-{item:010}"] = Node(random_value(rng, max_request))
    # Counters of which no child tells: that of a drained queue, and that of an ordinary parent.
    tree[f"{rng.choice(parents)}/drained"] = Node(b"", rng.choice(acls), rng.randint(1, 150))
    path = rng.choice(parents)
    tree[path] = tree[path]._replace(counter=len(tree) + rng.randint(1, 150))
    if rng.random() < 0.6:
        path = rng.choice(list(tree)[1:])
        tree[path] = tree[path]._replace(data=largest_value(rng, path, max_request))
    return tree


def plant(kazoo, tree):
    pending = []
    for path, node in tree.items():
        small = len(node.data or b"") < 100_000
        pending.append(kazoo.create_async(path, node.data if small else b"", list(node.acl)))
        if not small:
            pending.append(kazoo.set_async(path, node.data))
    for path, node in tree.items():
        if node.counter:
            advance = kazoo.transaction()
            for _ in range(node.counter - sum(parent(other) == path for other in tree)):
                advance.create(f"{path}/gone")
                advance.delete(f"{path}/gone")
            pending.append(advance.commit_async())
    for result in pending:
        result.get()


def read(kazoo, top):
    """All that is below the top."""
    tree = {}
    for level in _levels(kazoo, top):
        asked = [(path, kazoo.get_async(path), kazoo.get_acls_async(path)) for path in level]
        for path, value, acl in asked:
            data, stat = value.get()
            tree[path] = Node(data, tuple(acl.get()[0]), (stat.cversion + stat.numChildren) // 2)
    return tree


def read_with_stats(kazoo, top):
    tree = read(kazoo, top)
    stats = {path: kazoo.exists_async(path) for path in tree}
    return {path: (node, stats[path].get()) for path, node in tree.items()}


def remove(kazoo, top):
    removal = kazoo.transaction()
    for path in reversed([top, *(path for level in _levels(kazoo, top) for path in level)]):
        removal.delete(path)
    assert all(result is True for result in removal.commit())


def _levels(kazoo, top):
    level = [top]
    while level:
        asked = [(path, kazoo.get_children_async(path)) for path in level]
        level = [f"{path}/{name}" for path, names in asked for name in sorted(names.get())]
        yield level


def write_export(file, tree, top):
    nodes = {
        path or "/": {"data": node.data, "acl": _spelt(node.acl)}
        | ({"sequence": node.counter} if node.counter else {})
        for path, node in moved(tree, top, "").items()
    }
    document = {"zkui": 1, "root": top, "nodes": nodes, "complete": True}
    file.write_text(yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False))


def _spelt(acl):
    return [
        f"{entry.id.scheme}:{entry.id.id}:"
        + "".join(letter for letter, bit in _LETTERS.items() if entry.perms & bit)
        for entry in acl
    ]
