"""Answers the requests of ls, get and the like from a source that is no server."""

from typing import Any

from zkui.connections.errors import NoNode
from zkui.connections.requests import Opcode, Request
from zkui.job import Job
from zkui.sources.source import Source
from zkui.trees.walk import Detail, walk


def read_stored(source: Source, request: Request[Any]) -> object:
    """What a server would answer, or None for a request that needs one."""
    match request.op, request.path:
        case Opcode.GET_DATA, str(path):
            return source.get(path)
        case Opcode.GET_ACL, str(path):
            return source.get_acl(path)
        case Opcode.GET_CHILDREN_AND_STAT, str(path):
            return source.children(path), source.exists(path)
        case Opcode.COUNT_DESCENDANTS, str(path):
            return sum(1 for _ in walk(source, path, Detail.NAMES, Job())) - 1
        case Opcode.EXISTS, str(path):
            if stat := source.exists(path):
                return stat
            raise source.error(NoNode.code, path)
    return None
