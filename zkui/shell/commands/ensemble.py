"""The commands config, reconfig, sync and version."""

import re
from collections.abc import Iterator

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.errors import Refused
from zkui.ensemble import membership
from zkui.ensemble.membership import Membership, Reconfiguration
from zkui.files import user_path
from zkui.reports.results import Result, Text
from zkui.shell.command import command
from zkui.shell.commands.reading import WITH_STAT
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    PATH,
    PRETTY,
    YES,
    Arguments,
    Flag,
    Kind,
    UsageError,
    UsageLineError,
)
from zkui.shell.node_results import NodeResult
from zkui.writes import guards
from zkui.writes.outcome import Declined
from zkui.znodes import paths
from zkui.znodes.text_spans import Line


class _Members(NodeResult):
    def __init__(self, path: str, text: str, members: Membership, arguments: Arguments) -> None:
        super().__init__(path, members.stat if arguments.has("-s") else None)
        self._text, self._members = Text([text]), members

    def plain(self) -> Iterator[str | bytes]:
        yield from self._text.plain()
        yield from super().plain()

    def styled(self) -> Iterator[Line]:
        yield from self._text.styled()
        yield from super().styled()

    def json(self) -> dict[str, object]:
        members = [member._asdict() for member in self._members.members]
        return super().json() | {"version": self._members.version, "members": members}


@command(
    "config",
    "Print the ensemble's members",
    Flag("-c", "only the version and the addresses for clients"),
    Flag("-w", "report the next change"),
    WITH_STAT,
    JSON,
    PRETTY,
)
def config(shell: Shell, arguments: Arguments) -> Result:
    path = membership.config_path(shell.client)
    if shell.client.is_keeper and (arguments.has("-c") or arguments.has("-w")):
        raise Refused("ClickHouse Keeper's configuration has no client addresses and no watches.")
    if not arguments.has("-w"):
        found = membership.read(shell.client)
    elif shell.profile.chroot == paths.ROOT:
        found = Membership.of(shell.read(requests.get(path, watch=True)))
    else:
        raise Refused(f"{path} is outside the chroot. Connect without it to watch.")
    addresses = ",".join(member.client_address or "" for member in found.members)
    text = f"{found.version} {addresses}" if arguments.has("-c") else found.text
    return _Members(path, text, found, arguments)


def _reconfiguration(arguments: Arguments) -> Reconfiguration:
    joining, leaving, members = (
        ",".join(arguments.flags.get(flag, ())).lower() for flag in ("-add", "-remove", "-members")
    )
    file, version = arguments.value("-file"), arguments.value("-v")
    if not (joining or leaving or members or file):
        raise UsageLineError("reconfig", "Give -add or -remove, or -members, or -file.")
    if version is not None and not re.fullmatch("-1|[0-7]?[0-9a-fA-F]{1,15}", version):
        raise UsageError("-v must be followed by a long (configuration version)")
    if (file or members) and (joining or leaving):
        raise UsageError(
            "Can't use -file or -members together with -add or -remove "
            "(mixing incremental and non-incremental modes is not allowed)"
        )
    if file and members:
        raise UsageError(
            "Can't use -file and -members together (conflicting non-incremental modes)"
        )
    if file:
        members = membership.members_in(user_path(file))
    return Reconfiguration(joining, leaving, members, int(version or "-1", 16))


@command(
    "reconfig",
    "Change the ensemble's members; undo cannot revert it",
    WITH_STAT,
    Flag("-v", "only if the configuration has this version, in hex", "version"),
    Flag("-file", "all the members, from a dynamic configuration file", "path", Kind.FILE),
    Flag("-members", "all the members: server.ID=host:port:port;port,...", "servers"),
    Flag("-add", "members that join or change, written the same way", "servers"),
    Flag("-remove", "members that leave", "ids"),
    YES,
    JSON,
)
def reconfig(shell: Shell, arguments: Arguments) -> Result:
    change, client = _reconfiguration(arguments), shell.client
    client.require_writable()
    client.require(Capability.RECONFIG)
    asks = client.profile.protected and not arguments.has(YES.name)
    question = guards.question(client.profile, str(change), "It cannot be undone.")
    if asks and not shell.console.confirm(question):
        raise Declined
    found = membership.reconfigure(client, change, confirmed=True)
    text = f"Committed new configuration:\n{found.text}"
    return _Members(membership.CONFIG, text, found, arguments)


@command("sync", "Make this server catch up with the leader", JSON, PATH)
def sync(shell: Shell, arguments: Arguments) -> Result:
    path = shell.path_to_read(arguments.words[0])
    shell.read(requests.sync(path))
    return Text(["Sync is OK"], {"path": path, "synced": True})


@command("version", "Print zkui's version, and that of the zkCli it follows", JSON)
def version(_: Shell, __: Arguments) -> Result:
    from importlib import metadata

    own = metadata.version("zkui")
    return Text([f"ZooKeeper CLI version: 3.9.3-zkui-{own}"], {"zkui": own, "zkcli": "3.9.3"})
