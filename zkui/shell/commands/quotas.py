"""The commands setquota, listquota and delquota."""

from zkui.reports.results import Result, Text
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import JAVA_PARSER, JSON, PATH, WRITE_FLAGS, Arguments, Flag, UsageError
from zkui.shell.writes import write
from zkui.trees import quotas
from zkui.writes import quota_plans
from zkui.znodes.quota import Limit, amounts, limits_path, spell_quota

_LIMITS = {
    "-n": (Limit.COUNT, "num soft quota"),
    "-b": (Limit.BYTES, "bytes soft quota"),
    "-N": (Limit.HARD_COUNT, "num hard quota"),
    "-B": (Limit.HARD_BYTES, "bytes hard quota"),
}
_HELP = {
    "-n": "the number of nodes past which the server logs a warning",
    "-b": "the bytes past which the server logs a warning",
    "-N": "the number of nodes past which writes fail",
    "-B": "the bytes past which writes fail",
}
_NOT_A_NUMBER = "NumberFormatException happens when parsing the option value"


def _chosen(arguments: Arguments) -> str | None:
    flags = [flag for flag in arguments.flags if flag in _LIMITS]
    if len(flags) > 1:
        raise UsageError(
            "Give one of -n, -b, -N and -B at a time.",
            f"{JAVA_PARSER}.AlreadySelectedException: The option '{flags[1][1]}' was specified but "
            f"an option from this group has already been selected: '{flags[0][1]}'",
        )
    return next(iter(flags), None)


def _amount(arguments: Arguments, flag: str) -> int:
    amount = arguments.number(flag, zkcli=_NOT_A_NUMBER)
    if flag in ("-n", "-N") and (amount or 0) <= 0:
        raise UsageError("the num quota must be greater than zero")
    if amount is None or amount < 0:
        raise UsageError("the bytes quota must be greater than or equal to zero")
    if amount not in amounts(_LIMITS[flag][0]):
        raise UsageError(
            f"{flag} {amount} is more than the server can hold.",
            _NOT_A_NUMBER,
        )
    return amount


@command(
    "setquota",
    "Limit the nodes or bytes of a subtree",
    *(Flag(flag, text, "val") for flag, text in _HELP.items()),
    *WRITE_FLAGS,
    PATH,
)
def set_quota(shell: Shell, arguments: Arguments) -> Result | None:
    flag = _chosen(arguments)
    if flag is None:
        choices = ", ".join(f"{name} {text}" for name, (_, text) in _LIMITS.items())
        raise UsageError(
            "Give one of -n, -b, -N and -B.",
            f"{JAVA_PARSER}.MissingOptionException: Missing required option: [{choices}]",
        )
    limits, path = {_LIMITS[flag][0]: _amount(arguments, flag)}, shell.path(arguments.words[0])
    if not write(
        shell, arguments, lambda job, _: quota_plans.plan_set(shell.client, path, limits, job)
    ):
        return None
    quota = quotas.read(shell.client, path)
    return Text(
        f"[Warning]: the {what} quota you create is less than the existing {what}:"
        f"{quota.usage[what]}"
        for what in quota.exceeded()
    )


@command("listquota", "Print a subtree's quota and what it uses", JSON, PATH)
def list_quota(shell: Shell, arguments: Arguments) -> Result:
    path = shell.path_to_read(arguments.words[0])
    client = shell.client
    if not shell.console.interactive and not arguments.has("--json"):
        shell.console.notice(f"absolute path is {limits_path(path)}")
    quota = quotas.read(client, path)
    lines = [
        f"Output quota for {path} {spell_quota(quota.limits)}",
        f"Output stat for {path} {spell_quota(quota.usage)}",
    ]
    return Text(lines, quota._asdict())


@command(
    "delquota",
    "Remove a subtree's quota, or one of its limits",
    *(Flag(flag, f"only {text}") for flag, text in _HELP.items()),
    *WRITE_FLAGS,
    PATH,
)
def delete_quota(shell: Shell, arguments: Arguments) -> Result | None:
    flag, path = _chosen(arguments), shell.path(arguments.words[0])
    limit = _LIMITS[flag][0] if flag else None
    try:
        write(shell, arguments, lambda *_: quota_plans.plan_delete(shell.client, path, limit))
    except quotas.NoQuota:
        return Text([f"Quota does not exist for {path}"])
    return None
