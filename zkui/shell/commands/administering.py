"""The commands sessions, watches, quotas and members."""

from zkui.ensemble import membership, quorum_change
from zkui.ensemble.sessions import SessionReader
from zkui.errors import ZkuiError
from zkui.reports import members, quotas, server_watches, sessions
from zkui.reports.results import Result, Text
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, YES, Arguments, Flag, UsageError, whole_number
from zkui.writes.outcome import Declined
from zkui.znodes.printable import printable


@command(
    "sessions",
    "List the clients' sessions on all members",
    Flag("--ephemerals", "a line for each ephemeral, with its owner"),
    JSON,
)
def list_sessions(shell: Shell, arguments: Arguments) -> Result:
    listing = SessionReader(shell.client).read()
    return sessions.report(shell.client, listing, ephemerals=arguments.has("--ephemerals"))


@command(
    "watches",
    "List the watches that the servers hold; it is costly for them",
    Flag("--by-session", "instead of by path"),
    JSON,
)
def list_watches(shell: Shell, arguments: Arguments) -> Result:
    return server_watches.report(shell.client, by_session=arguments.has("--by-session"))


@command("quotas", "List every quota and what it uses", JSON)
def list_quotas(shell: Shell, _: Arguments) -> Result:
    with shell.console.job() as job:
        return quotas.report(shell.client, job)


@command(
    "members",
    "List the members, or add and remove some after a preview of the quorum",
    Flag("--add", "a member that joins: ID=host:port:port[:observer];port", "MEMBER"),
    Flag("--remove", "a member that leaves", "ID"),
    Flag("--if-version", "only if the configuration has this version, in hex", "VERSION"),
    Flag("--dry-run", "only show the preview"),
    YES,
    JSON,
)
def list_or_change_members(shell: Shell, arguments: Arguments) -> Result:
    joining = [quorum_change.parse_member(text) for text in arguments.flags.get("--add", ())]
    leaving = [whole_number(text, "--remove", 0) for text in arguments.flags.get("--remove", ())]
    client, dry_run = shell.client, arguments.has("--dry-run")
    config, expected = membership.read(client), arguments.value("--if-version")
    if expected is not None and client.is_keeper:
        raise UsageError("ClickHouse Keeper's configuration has no version.")
    if expected is not None and expected.lower().removeprefix("0x") != config.version:
        raise ZkuiError(f"The configuration's version is {config.version}, not {expected}.")
    if not (joining or leaving):
        return members.report(client, config)
    if not dry_run:
        client.require_writable()
    preview = quorum_change.preview(client, config, joining, leaving)
    lines = [printable(text) for text, _ in members.preview_lines(preview)]
    if dry_run:
        return Text(lines, members.preview_json(preview))
    shell.console.notice("\n".join(lines))
    question = quorum_change.question(client.profile, preview)
    if not arguments.has(YES.name) and not shell.console.confirm(question):
        raise Declined
    return members.report(client, quorum_change.commit(client, preview))
