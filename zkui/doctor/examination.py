"""Runs every check of `doctor` on a source, with one walk of its tree."""

from collections.abc import Collection
from typing import NamedTuple

from zkui.connections.errors import NoAuth
from zkui.connections.profile import DEFAULT_MAX_BUFFER
from zkui.doctor.checks import DoctorCheck
from zkui.doctor.diagnosis import Diagnosis
from zkui.doctor.node_limits import NodeLimits
from zkui.doctor.open_nodes import OpenNodes
from zkui.doctor.quota_usage import check_server_quotas, check_stored_quotas
from zkui.doctor.servers import check_ensemble, check_stored_ensemble
from zkui.job import Job
from zkui.sources.source import Source, require_server, server_of
from zkui.sources.stored import StoredSource
from zkui.trees.walk import Detail, walk
from zkui.znodes import paths, units
from zkui.znodes.node import Presence
from zkui.znodes.scope import EVERYTHING, Scope

MOST_CASES = 5

_OF_NODES = (
    DoctorCheck.EPHEMERALS,
    DoctorCheck.VALUES,
    DoctorCheck.CHILDREN,
    DoctorCheck.COUNTERS,
    DoctorCheck.DATA_VERSIONS,
    DoctorCheck.SECRETS,
    DoctorCheck.ACLS,
)


class DoctorOptions(NamedTuple):
    skipped: Collection[DoctorCheck] = ()
    scope: Scope = EVERYTHING
    max_buffer: int | None = None
    """The jute.maxbuffer in use. By default it is the profile's `max_request`."""
    most_cases: int = MOST_CASES
    """How many cases a finding names."""


def examine(source: Source, top: str, options: DoctorOptions, job: Job) -> Diagnosis:
    """Check a subtree, and the ensemble that it is on. Nothing is written."""
    found = Diagnosis(top, options.skipped, options.most_cases)
    if isinstance(source, StoredSource):
        _note_missing_facts(found, source)
        check_stored_ensemble(found, source)
        if found.wants(DoctorCheck.QUOTAS):
            check_stored_quotas(found, source, job)
    else:
        client = require_server(source)
        check_ensemble(found, client)
        if found.wants(DoctorCheck.QUOTAS):
            check_server_quotas(found, client, job)
    if any(map(found.wants, _OF_NODES)):
        _check_nodes(found, source, options, job)
    return found


def _note_missing_facts(found: Diagnosis, source: StoredSource) -> None:
    known = source.provenance(found.top)
    if not known.has_counters:
        found.cannot_check("the source does not record them", DoctorCheck.COUNTERS)
    if source.zxid is None:
        unrecorded = DoctorCheck.EPHEMERALS, DoctorCheck.DATA_VERSIONS
        found.cannot_check("the source does not record them", *unrecorded)
    if known.scope.exclude or known.scope.depth is not None:
        found.notes.append("The source was made with --exclude or --depth, so it may lack nodes.")


def _check_nodes(found: Diagnosis, source: Source, options: DoctorOptions, job: Job) -> None:
    client, top, scope = server_of(source), found.top, options.scope
    usual_buffer = client.profile.max_request if client else DEFAULT_MAX_BUFFER
    limits = NodeLimits(found, options.max_buffer or usual_buffer, source.chroot)
    open_nodes = OpenNodes(found, source)
    is_whole_tree = paths.under(source.chroot, top) == paths.ROOT
    if is_whole_tree and source.system_node:
        scope = scope._replace(exclude=(*scope.exclude, source.system_node))
    detail = Detail.ACL if found.wants(DoctorCheck.SECRETS) else Detail.ACL_ALONE
    unreadable, first_unreadable, implied = 0, "", Presence.IMPLIED
    for node in walk(source, top, detail, job, scope):
        if node.stat:
            found.nodes += 1
            limits.visit(node, node.stat)
            if node.presence is not implied:
                open_nodes.visit(node)
        elif node.presence is Presence.UNREADABLE:
            if node.path == top:
                raise source.error(NoAuth.code, top)
            unreadable, first_unreadable = unreadable + 1, first_unreadable or node.path
    open_nodes.finish()
    if unreadable:
        reason = f"{units.count(unreadable, 'unreadable subtree')}, such as {first_unreadable}"
        found.cannot_check(reason, *_OF_NODES)
    # Keeper's log does not list the nodes of a session that closes.
    if not (client and client.is_keeper):
        limits.check_sessions()
        if not is_whole_tree or options.scope.exclude:
            reason = "sessions may own more nodes outside this part of the tree"
            found.cannot_check(reason, DoctorCheck.EPHEMERALS)
