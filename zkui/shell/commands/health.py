"""The commands status and 4lw, which need no session."""

from zkui.connections.client import Client
from zkui.connections.dial import open_tunnel
from zkui.connections.hosts import parse_hosts
from zkui.connections.profile import Credentials
from zkui.connections.profiles.secrets import look_up
from zkui.ensemble import four_letter_words as words
from zkui.ensemble.admin_queries import AdminQueries
from zkui.ensemble.health import Monitor
from zkui.ensemble.member_addresses import address_notes, members_of
from zkui.ensemble.rolling_restart import wait_until_safe
from zkui.ensemble.thresholds import Thresholds
from zkui.ensemble.verdict import Level
from zkui.errors import ZkuiError
from zkui.reports.prometheus import exposition
from zkui.reports.results import Result, Text
from zkui.reports.status import status_report
from zkui.shell.command import TopLevel, command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, YES, Arguments, Flag, Kind, Parameter, UsageError
from zkui.terminal.boundary import TROUBLE
from zkui.writes.outcome import Declined
from zkui.znodes.printable import printable_lines


def _credentials(shell: Shell, client: Client | None) -> Credentials:
    if client:
        return client.credentials
    open_tunnel(shell.profile)
    return look_up(shell.profile._replace(digest=None), shell.ask_password)


@command(
    "status",
    "Show each member's health, and whether there is a quorum",
    Flag("--max-lag", "degraded if a member stays more transactions behind", "N"),
    Flag("--max-latency", "degraded if a member's average latency is higher", "MS"),
    Flag("--wait", "wait up to this long until it is safe to stop a member", "SECONDS"),
    Flag("--prometheus", "print metrics for Prometheus, and exit 0"),
    JSON,
    top_level=TopLevel(
        "Show the ensemble's health. Exits 0 if healthy, 1 if degraded, 2 if not serving.",
        [Parameter("TARGET", Kind.TARGET, help="a profile, or host:port[,host:port...]")],
        failed=TROUBLE,
        target_first=True,
    ),
)
def status(shell: Shell, arguments: Arguments) -> Result:
    client, seconds = shell.existing_client, arguments.amount("--wait", "seconds")
    limits = Thresholds(
        arguments.number("--max-lag", least=0), arguments.amount("--max-latency", "milliseconds")
    )
    as_metrics = arguments.has("--prometheus")
    if as_metrics and (arguments.has(JSON.name) or seconds is not None):
        raise UsageError("--prometheus goes with neither --json nor --wait.")
    monitor = Monitor(shell.profile, _credentials(shell, client))
    if seconds is None:
        health = limits.check(lambda: monitor.read(client))
    else:
        shell.console.flush()
        with shell.console.job(streaming=True) as job:
            health = wait_until_safe(monitor.read, limits, seconds, job)
    if as_metrics:
        # This succeeds, or a job that publishes only on success would keep its last good figures.
        return Text(exposition(shell.profile.name, health))

    level, report = health.verdict.level, status_report(health)
    shell.exit_status = int(level)
    is_check = limits.are_set or seconds is not None
    if not shell.is_top_level and (level is Level.NOT_SERVING or (level and is_check)):
        shell.console.show(report, arguments.has(JSON.name))
        wanted = "serving" if level is Level.NOT_SERVING else "healthy"
        raise ZkuiError(f"{shell.profile.name} is not known to be {wanted}.")
    return report


@command(
    "4lw",
    "Run a four-letter word, such as mntr, on every member",
    Flag("--member", "only on this one", "host:port"),
    YES,
    JSON,
    Parameter("word", choices=words.WORDS),
    Parameter("mask", optional=True),
)
def four_letter_word(shell: Shell, arguments: Arguments) -> Result:
    word, client = words.parse(" ".join(arguments.words)), shell.existing_client
    profile = shell.profile
    members = members_of(profile, client)
    if arguments.has("--member"):
        chosen = parse_hosts(",".join(arguments.flags["--member"]))
        if unknown := [str(m) for m in chosen if m not in (*members, *profile.hosts)]:
            known = ", ".join(map(str, members))
            raise UsageError(f"{unknown[0]} is not among the known members: {known}.")
        members = list(chosen)
    elif client:
        for note in address_notes(client):
            shell.console.notice(note)
    question = words.question(profile, word, members)
    if question and not arguments.has(YES.name) and not shell.console.confirm(question):
        raise Declined
    replies = words.run(
        AdminQueries(profile, _credentials(shell, client)), word, members, confirmed=True
    )

    lines, failures = [], []
    data: list[dict[str, object]] = []
    for member, reply in replies.items():
        if isinstance(reply, ZkuiError):
            failures.append(str(reply) if str(member) in str(reply) else f"{member}: {reply}")
            data.append({"member": str(member), "reply": None, "error": str(reply)})
        else:
            if len(replies) > 1:
                lines.append(f"# {member}")
            lines += words.lines_of(reply)
            data.append({"member": str(member), "reply": reply, "error": None})
    result = Text(map(printable_lines, lines), data)
    if failures:
        shell.console.show(result, arguments.has(JSON.name))
        raise ZkuiError("\n".join(failures))
    return result
