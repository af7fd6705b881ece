"""`zkui status`."""

from zkui.cli.quick import Quick
from zkui.shell.grammar import JSON, Arguments

TROUBLE = 2


def _status(arguments: Arguments) -> int:
    from zkui.connections.dial import open_tunnel
    from zkui.connections.locations import resolve_location
    from zkui.connections.profiles.secrets import look_up
    from zkui.ensemble.health import Monitor
    from zkui.reports.status import status_report
    from zkui.shell.console import StandardStreams
    from zkui.terminal.prompts import ask

    profile = resolve_location(arguments.words[0]).profile._replace(digest=None)
    open_tunnel(profile)
    health = Monitor(profile, look_up(profile, ask)).read()
    StandardStreams().show(status_report(health), arguments.has(JSON.name))
    return int(health.verdict.level)


STATUS = Quick(
    "Show the ensemble's health. Exits 0 if healthy, 1 if degraded, 2 if not serving.",
    {"TARGET": "A profile, or host:port[,host:port...]."},
    (JSON,),
    _status,
    failed=TROUBLE,
)
