"""The first stage of the walk: which nodes there are, in tree order, many to a request."""

from collections.abc import Callable, Iterator, Sequence

from zkui.connections import bulk, features
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode, ServerError
from zkui.trees.job import Job
from zkui.trees.nodes import Node, Presence
from zkui.trees.scope import Scope
from zkui.znodes import names as name_lists

_NODES_A_ROUND = 2_000
_NAMES_A_ROUND = 30_000
_FANOUT_GUESS = 30


def list_nodes(client: Client, tops: Sequence[str], scope: Scope, job: Job) -> Iterator[list[Node]]:
    """Nodes with their children's names, a batch at a time.

    The stack holds what comes next, last first: a path until it is listed, then its node. Each
    round lists the paths nearest the top, so it runs ahead of the order by a bounded amount.
    """
    stack: list[str | Node] = [*reversed(tops)]
    children_of = _expander(tops[0], scope)
    # The mean number of children last seen at each depth, to foresee the size of a reply.
    fanout: dict[int, float] = {}
    most = bulk.PIPELINE
    while stack:
        ahead, unlisted = _take(stack, job.batch_size(most), fanout)
        job.pace(len(unlisted))
        answers = iter(bulk.send(client, bulk.NAMES, unlisted)())
        sequence: list[str | Node] = []
        ready = None
        found: dict[int, int] = {}
        for item in ahead:
            if not isinstance(item, str):
                sequence.append(item)
                continue
            names = next(answers)
            if isinstance(names, ServerError):
                sequence += _unlistable(item, names)
            elif not names:
                sequence.append(Node(item))
            else:
                sequence.append(node := Node(item, children=name_lists.sort(names)))
                ready = ready or len(sequence)
                sequence += children_of(node)
                found[item.count("/")] = found.get(item.count("/"), 0) + len(names)
        _learn(fanout, unlisted, found)
        ready = ready or len(sequence)
        stack += reversed(sequence[ready:])
        yield sequence[:ready]  # type: ignore[misc]  # No path comes before the first parent.
        if len(stack) > most and client.supports(features.V3_6):
            most = _NODES_A_ROUND


def _take(
    stack: list[str | Node], most: int, fanout: dict[int, float]
) -> tuple[list[str | Node], list[str]]:
    ahead = stack[: -most - 1 : -1]
    unlisted = []
    expected = 0.0
    for index, item in enumerate(ahead):
        if isinstance(item, str):
            unlisted.append(item)
            expected += fanout.get(item.count("/"), _FANOUT_GUESS)
            if expected > _NAMES_A_ROUND:
                del ahead[index + 1 :]
                break
    del stack[-len(ahead) :]
    return ahead, unlisted


def _learn(fanout: dict[int, float], listed: list[str], found: dict[int, int]) -> None:
    depths = [path.count("/") for path in listed]
    for depth in set(depths):
        fanout[depth] = found[depth] / depths.count(depth) if depth in found else 0


def _unlistable(path: str, error: ServerError) -> list[Node]:
    if isinstance(error, NoAuth):
        return [Node(path, presence=Presence.UNREADABLE)]
    if isinstance(error, NoNode):
        return []
    raise error


def _expander(top: str, scope: Scope) -> Callable[[Node], list[str | Node]]:
    is_excluded = scope.excluder(top)

    def children_of(node: Node) -> list[str | Node]:
        prefix = node.path.rstrip("/") + "/"
        found = [prefix + name for name in node.children]
        if scope.only:
            found = list(filter(scope.only, found))
        if not is_excluded:
            return [*found]
        return [Node(p, presence=Presence.EXCLUDED) if is_excluded(p) else p for p in found]

    return children_of
