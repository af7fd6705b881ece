"""The command top."""

import contextlib
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, NoNode
from zkui.connections.locations import resolve_target
from zkui.files import user_path
from zkui.shell.command import TopLevel, command
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    LOG_DIR,
    PATH_OR_HERE,
    Arguments,
    Flag,
    Kind,
    Parameter,
    UsageError,
)
from zkui.znodes import paths

if TYPE_CHECKING:
    from zkui.ensemble.traffic import Traffic
    from zkui.shell.places import Places
    from zkui.sources.datadir.directory import PastTree

_SECONDS = 5
_MOST_SECONDS = 600
_ROWS = 10
_FOR_LOGS = (
    Flag("--audit-log", "take a log's addresses from this file", "FILE", Kind.FILE),
    Flag("--live", "take a log's addresses from this ensemble", "TARGET", Kind.TARGET),
)


@command(
    "top",
    "Rank the busiest sessions, hosts and subtrees",
    Flag("--seconds", f"measure this long: {_SECONDS} by default, or 60 of a log", "N"),
    Flag("--top", f"rank this many; {_ROWS} by default", "N"),
    *_FOR_LOGS,
    LOG_DIR,
    JSON,
    PATH_OR_HERE,
    top_level=TopLevel(
        "Show the busiest sessions, hosts and subtrees: live, or with a flag as one report.",
        [Parameter("SOURCE", Kind.SOURCE, help="a profile, host:port or DIR[@WHEN]; then :/path")],
    ),
)
def top(shell: Shell, arguments: Arguments) -> None:
    from zkui.ensemble.traffic import require_traffic
    from zkui.reports.traffic import TrafficReport
    from zkui.shell.places import Places
    from zkui.sources.opening import open_side, with_log_dir

    seconds, most = arguments.number("--seconds", least=1), arguments.number("--top", least=1)

    def show(traffic: "Traffic") -> None:
        shell.console.answer(TrafficReport(traffic, most or _ROWS), arguments.has(JSON.name))

    with Places(shell) as places:
        [side] = with_log_dir([places.source(arguments.word(0))], arguments.value(LOG_DIR.name))
        with shell.console.job() as job:
            source, path = open_side(side, job)
        require_traffic(source)
        path = path or paths.ROOT
        if not isinstance(source, Client):
            show(_from_log(shell, arguments, places, cast("PastTree", source), path, seconds))
            return
        for flag in _FOR_LOGS:
            if arguments.has(flag.name):
                raise UsageError(f"{flag.name} is for a data directory.")
        if seconds and seconds > _MOST_SECONDS:
            raise UsageError(f"On a server, --seconds takes at most {_MOST_SECONDS}.")
        _measure(shell, source, path, seconds or _SECONDS, show)


def _measure(
    shell: Shell, client: Client, path: str, seconds: int, show: "Callable[[Traffic], None]"
) -> None:
    """Ctrl+C ends the period early, and still shows it."""
    from zkui.ensemble.traffic_meter import TrafficMeter

    with contextlib.suppress(NoAuth):
        if client.exists(path) is None:
            raise client.error(NoNode.code, path)
    with (
        contextlib.closing(TrafficMeter(client)) as meter,
        shell.console.job(streaming=True) as job,
    ):
        meter.read(path)
        end = time.monotonic() + seconds
        shell.console.notice(f"Measuring for {seconds} s.")
        shell.console.flush()
        is_last = False
        while not is_last:
            left = end - time.monotonic()
            # The last step takes the remainder too, since a very short one would be noise.
            is_last = left < 1.5 * meter.pause
            job.sleep(left if is_last else meter.pause)
            is_last |= job.is_cancelled
            traffic = meter.read(path)
        show(traffic)
        job.advance(0)


def _from_log(
    shell: Shell,
    arguments: Arguments,
    places: "Places",
    tree: "PastTree",
    path: str,
    seconds: int | None,
) -> "Traffic":
    from zkui.operations.logged_traffic import LoggedTraffic
    from zkui.shell.session_clients import SessionClients

    live = arguments.value("--live")
    clients = SessionClients(
        map(user_path, arguments.flags.get("--audit-log", ())),
        None if live is None else places.client_of(resolve_target(live)),
        shell.console.notice,
    )
    traffic = LoggedTraffic(tree, seconds, clients.find).read(path)
    if not traffic.top.writes and tree.exists(path) is None:
        raise tree.error(NoNode.code, path)
    return traffic
