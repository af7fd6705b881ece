"""Checks the ensemble itself: its members, their versions and disks, and its zxid."""

from collections import defaultdict

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode, Unsupported
from zkui.doctor.checks import NEAR, DoctorCheck
from zkui.doctor.diagnosis import Diagnosis, DoctorCase
from zkui.ensemble import membership
from zkui.ensemble.admin_queries import AdminQueries, deadline_for
from zkui.ensemble.health import Health, Monitor
from zkui.ensemble.metrics import Metrics, read_mntr
from zkui.ensemble.server_stats import SERVING, ServerRole
from zkui.ensemble.verdict import Level
from zkui.errors import ZkuiError
from zkui.sources.stored import StoredSource
from zkui.znodes import units
from zkui.znodes.stat import hex_id, split_zxid

_LAST_COUNT, _LAST_EPOCH = 2**32 - 1, 2**31 - 1
_HIGH_COUNT = 0.9 * _LAST_COUNT
"""Later than other warnings, since a busy ensemble passes through the whole range in weeks."""
_SLOW_FSYNC_MS = 1000
"""The default of the server's own fsync.warningthresholdms."""
_SLOW_AVERAGE_MS, _FEWEST_FSYNCS = 100, 10


def check_ensemble(found: Diagnosis, client: Client) -> None:
    monitor = Monitor(client.profile, client.credentials)
    # Longer than `status` waits, so that a busy member raises no false alarm.
    deadline = max(client.profile.timeout, deadline_for(client.profile))
    health = monitor.read(client, deadline)
    _check_members(found, health)
    is_standalone = any(member.role is ServerRole.STANDALONE for member in health.members)
    if not is_standalone:
        try:
            configuration = membership.read(client).text
        except (Unsupported, NoAuth, NoNode):
            configuration = ""
        _check_voters(found, configuration, health.verdict.voters)
        _check_versions(found, health)
    # Keeper's zxid is one counter of 64 bits.
    if not client.is_keeper:
        zxids = [member.stats.zxid for member in health.members if member.stats.zxid is not None]
        _check_zxid(found, max(zxids, default=None), has_leader=not is_standalone)
    if found.wants(DoctorCheck.FSYNC):
        _check_disks(found, monitor.queries, health, deadline)


def check_stored_ensemble(found: Diagnosis, source: StoredSource) -> None:
    """A data directory has the zxid and the list of members. Other files may have the zxid."""
    only_live = [DoctorCheck.MEMBERS, DoctorCheck.VERSIONS, DoctorCheck.FSYNC]
    zxid = source.zxid
    if zxid is None:
        zxid = source.provenance(source.top).latest_zxid or None
    # Only an election starts an epoch, so a server in epoch 0 is standalone.
    has_leader = zxid is None or split_zxid(zxid)[0] > 0
    _check_zxid(found, zxid, has_leader=has_leader)
    if not source.system_node:
        only_live.append(DoctorCheck.VOTERS)
    elif has_leader:
        config = source.node_alone(membership.CONFIG, with_data=True)
        _check_voters(found, ((config and config.data) or b"").decode(errors="replace"), None)
    found.cannot_check("that needs a server", *only_live)


def _check_members(found: Diagnosis, health: Health) -> None:
    level, summary = health.verdict.level, health.verdict.sentences[0]
    is_down = level is Level.NOT_SERVING
    if is_down or any(m.role not in (*SERVING, ServerRole.UNKNOWN) for m in health.members):
        found.add(DoctorCheck.MEMBERS, DoctorCase(None, summary, 0, is_down, ["status"]))
    elif level is not Level.HEALTHY:
        found.cannot_check("not every member could be asked", DoctorCheck.MEMBERS)


def _check_voters(found: Diagnosis, configuration: str, counted: int | None) -> None:
    voters = sum(member.votes for member in membership.members_listed(configuration)) or counted
    if membership.is_weighted(configuration):
        found.cannot_check("votes are weighted", DoctorCheck.VOTERS)
    elif not voters:
        found.cannot_check("there is no list of members to read", DoctorCheck.VOTERS)
    elif voters % 2 == 0:
        survived = units.count(voters // 2 - 1, "failure")
        detail = f"{voters} voters survive {survived}, no more than {voters - 1} would"
        found.add(DoctorCheck.VOTERS, DoctorCase(None, detail, command=["members"]))


def _check_versions(found: Diagnosis, health: Health) -> None:
    running: defaultdict[str | None, list[str]] = defaultdict(list)
    for member in health.members:
        running[member.stats.version].append(str(member.endpoint or f"member {member.id}"))
    if unknown := running.pop(None, None):
        found.cannot_check(f"no `srvr` from {', '.join(unknown)}", DoctorCheck.VERSIONS)
    if len(running) > 1:
        detail = "; ".join(f"{version} on {', '.join(on)}" for version, on in running.items())
        found.add(DoctorCheck.VERSIONS, DoctorCase(None, detail, command=["status"]))


def _check_zxid(found: Diagnosis, zxid: int | None, *, has_leader: bool) -> None:
    if zxid is None:
        found.cannot_check("the zxid is not known", DoctorCheck.ZXID, DoctorCheck.EPOCH)
        return
    epoch, count = split_zxid(zxid % 2**64)
    # A standalone server just counts on into the next epoch.
    if has_leader and count >= _HIGH_COUNT:
        left = units.count(_LAST_COUNT - count, "transaction")
        detail = f"at {hex_id(zxid)}, with {left} left"
        found.add(DoctorCheck.ZXID, DoctorCase(None, detail, command=["status"]))
    if epoch >= NEAR * _LAST_EPOCH:
        left = units.count(max(_LAST_EPOCH - epoch, 0), "election")
        detail = f"at {hex_id(zxid)}, with {left} left"
        found.add(DoctorCheck.EPOCH, DoctorCase(None, detail, is_problem=epoch >= _LAST_EPOCH))


def _check_disks(found: Diagnosis, queries: AdminQueries, health: Health, deadline: float) -> None:
    serving = [m.endpoint for m in health.members if m.endpoint and m.role in SERVING]
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    for member, reply in queries.ask_all("mntr", serving, deadline).items():
        if isinstance(reply, ZkuiError):
            reasons[str(reply).removesuffix(".")].append(str(member))
        elif (slowness := fsync_slowness(read_mntr(reply))) is None:
            reasons["`mntr` has no times of fsync"].append(str(member))
        elif slowness:
            found.add(DoctorCheck.FSYNC, DoctorCase(None, f"{member}: {slowness}"))
    for reason, members in reasons.items():
        found.cannot_check(f"{', '.join(members)}: {reason}", DoctorCheck.FSYNC)


def fsync_slowness(metrics: Metrics) -> str | None:
    """What is slow about a member's fsync, which is empty if nothing is. None if it cannot tell."""
    if count := metrics.get("cnt_fsynctime"):
        average, longest = metrics.get("avg_fsynctime", 0), metrics.get("max_fsynctime")
        is_slow = average >= _SLOW_AVERAGE_MS and count >= _FEWEST_FSYNCS
        if not is_slow and (longest or average) <= _SLOW_FSYNC_MS:
            return ""
        worst = "" if longest is None else f", and {longest:,.0f} ms at worst"
        return f"{average:,.0f} ms on average{worst}"
    # Before 3.6, a server only counts the slow ones.
    if (slow := metrics.get("fsync_threshold_exceed_count")) is None:
        return None
    return f"{slow:,.0f} took longer than fsync.warningthresholdms" if slow else ""
