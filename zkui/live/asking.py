"""One read for each of many paths, in as few round trips as is safe."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth
from zkui.connections.requests import Request
from zkui.errors import ZkuiError
from zkui.znodes.paths import PathError

T = TypeVar("T")

UNREADABLE = (NoAuth, PathError)
"""ZooKeeper 3.4 let in a few names that later releases, and so the client, refuse."""


def ask(
    client: Client, request: Callable[[str], Request[T]], wanted: Iterable[str]
) -> dict[str, T | ZkuiError]:
    batch: dict[str, Request[T]] = {}
    answers: dict[str, T | ZkuiError] = {}
    for path in wanted:
        try:
            batch[path] = request(path)
        except PathError as error:
            answers[path] = error
    answers.update(zip(batch, client.read_each(list(batch.values())), strict=True))
    return answers
