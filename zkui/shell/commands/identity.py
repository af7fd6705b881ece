"""The commands addauth, whoami, getEphemerals and digest: who this session is, and what it owns."""

from zkui.connections import requests
from zkui.connections.digest_algorithm import find_algorithm
from zkui.connections.errors import ConnectError
from zkui.errors import InputError, ZkuiError
from zkui.reports.results import Result, Text
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, PATH_OR_HERE, Arguments, Flag, Kind, Parameter, UsageError
from zkui.znodes import paths
from zkui.znodes.acl import DIGEST_ALGORITHMS, digest_id
from zkui.znodes.printable import printable


@command(
    "addauth",
    "Log in, as in: addauth digest user:password",
    Parameter("scheme", choices=("digest",)),
    Parameter("auth", Kind.SECRET, optional=True),
)
def add_auth(shell: Shell, arguments: Arguments) -> None:
    # Sent as a scheme, the password would end the session and reach the server's log.
    if ":" in arguments.words[0]:
        raise UsageError("The scheme comes first, as in: addauth digest user:password")
    shell.add_auth(arguments.words[0], arguments.word(1) or "")


@command("whoami", "List this session's identities", JSON)
def who_am_i(shell: Shell, _: Arguments) -> Result:
    identities = shell.read(requests.who_am_i())
    return Text(
        ["Auth scheme: User", *(f"{scheme}: {user}" for scheme, user in identities)],
        [identity._asdict() for identity in identities],
    )


@command("getEphemerals", "List this session's ephemeral nodes, by prefix", JSON, PATH_OR_HERE)
def get_ephemerals(shell: Shell, arguments: Arguments) -> Result:
    prefix, chroot = shell.path_to_read(arguments.word(0) or paths.ROOT), shell.profile.chroot
    found = [
        paths.relative(path, chroot)
        for path in shell.read(requests.ephemerals(prefix))
        if paths.is_within(path, chroot)
    ]
    return Text([f"[{', '.join(found)}]"], found)


_ALGORITHM = Flag(
    "--algorithm",
    "the server's digestAlg, instead of asking the server",
    "NAME",
    choices=tuple(DIGEST_ALGORITHMS),
)


def _algorithm(shell: Shell, given: str | None) -> str:
    if given is None:
        try:
            if found := find_algorithm(shell.client, shell.cwd):
                return found
        except ConnectError as error:
            raise ZkuiError(f"{error} With --algorithm SHA-1, `digest` needs no server.") from error
        raise InputError(
            "Cannot tell how this server hashes passwords, and a wrong id would lock its owner "
            "out. Add --algorithm SHA-1, or the server's digestAlg if it has that setting."
        )
    for name in DIGEST_ALGORITHMS:
        # Java takes SHA1 and sha-256 too.
        if name.replace("-", "") == given.upper().replace("-", ""):
            return name
    raise UsageError(f"The algorithm is one of {', '.join(DIGEST_ALGORITHMS)}.")


@command(
    "digest",
    "Print the id that a user and password have in an ACL",
    JSON,
    _ALGORITHM,
    Parameter("user", Kind.SECRET),
    Parameter("password", Kind.SECRET, optional=True),
)
def digest(shell: Shell, arguments: Arguments) -> Result:
    user, colon, password = ":".join(arguments.words).partition(":")
    if not user or (len(arguments.words) > 1 and user != arguments.words[0]):
        raise UsageError("Give USER, USER PASSWORD or USER:PASSWORD. A user's name has no colon.")
    if not colon:
        try:
            password = shell.ask_password(f"Password for {printable(user)}")
        except InputError:
            raise InputError("No password was typed. With no terminal, give it too.") from None
    # A login that could never be sent has no id.
    requests.auth("digest", f"{user}:{password}")
    identity = digest_id(user, password, _algorithm(shell, arguments.value(_ALGORITHM.name)))
    return Text([identity], {"scheme": "digest", "id": identity})
