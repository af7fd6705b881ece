"""Errors in zkCli's words, since scripts look for them."""

import re

from zkui.connections import errors
from zkui.errors import ZkuiError
from zkui.shell.grammar import UsageError, UsageLineError
from zkui.znodes import paths
from zkui.znodes.printable import printable

_SERVER_ERRORS: dict[type[ZkuiError], str] = {
    errors.NoNode: "Node does not exist: {}",
    errors.EphemeralParent: "Ephemerals cannot have children: {}",
    errors.NodeExists: "Node already exists: {}",
    errors.NotEmpty: "Node not empty: {}",
    errors.ServerReadOnly: "Not a read-only call: {}",
    errors.InvalidAcl: "Acl is not valid : {}",
    errors.NoAuth: "Insufficient permission : {}",
    errors.BadArguments: "Arguments are not valid : {}",
    errors.BadVersion: "version No is not valid : {}",
    errors.QuotaExceeded: "Quota has exceeded : {}",
    errors.NoWatcher: "KeeperErrorCode = No such watcher for {}",
    errors.Unimplemented: "KeeperErrorCode = Unimplemented for {}",
    errors.ReconfigDisabled: "KeeperErrorCode = Reconfig is disabled",
    errors.ReconfigInProgress: "Another reconfiguration is in progress -- concurrent reconfigs "
    "not supported (yet)",
    errors.NoQuorumForConfig: "No quorum of new config is connected and up-to-date with the leader "
    "of last commmitted config - try invoking reconfiguration after new servers are connected and "
    "synced",
}

_CODE_NAMES = {
    -1: "SystemError",
    -2: "RuntimeInconsistency",
    -3: "DataInconsistency",
    -4: "ConnectionLoss",
    -5: "MarshallingError",
    -7: "OperationTimeout",
    -100: "APIError",
    -113: "Invalid callback",
    -118: "Session moved",
    -120: "Ephemeral node on local session",
    errors.SessionExpired.code: "Session expired",
    errors.Throttled.code: "Op throttled due to high load",
}
"""The errors for which zkCli prints only its exception's message."""

_USAGE = {
    "addauth": "scheme auth",
    "addWatch": "[-m mode] path # optional mode is one of [PERSISTENT, PERSISTENT_RECURSIVE] - "
    "default is PERSISTENT_RECURSIVE",
    "create": "[-s] [-e] [-c] [-t ttl] path [data] [acl]",
    "delete": "[-v version] path",
    "deleteall": "path [-b batch size]",
    "delquota": "[-n|-b|-N|-B] path",
    "get": "[-s] [-w] [-b] [-x] path",
    "getAcl": "[-s] path",
    "getAllChildrenNumber": "path",
    "listquota": "path",
    "reconfig": "[-s] [-v version] [[-file path] | "
    "[-members serverID=host:port1:port2;port3[,...]*]] | "
    "[-add serverId=host:port1:port2;port3[,...]]* [-remove serverId[,...]*]",
    "removewatches": "path [-c|-d|-a] [-l]",
    "set": "path data [-s] [-v version] [-b]",
    "setAcl": "[-s] [-v version] [-R] path acl",
    "setquota": "-n|-b|-N|-B val path",
    "stat": "[-w] path",
    "sync": "path",
}
ZKCLI_COMMANDS = {*_USAGE, "ls", "ls2", "rmr", "config", "getEphemerals", "version", "whoami"}
"""Those that zkCli gives to its parser."""

_PATH_FAULTS = re.compile(
    rf"(?P<null>\x00)|(?P<empty>(?<=/)/)|(?P<relative>(?:(?<=/)|(?<=/\.))\.(?=/|\Z))"
    rf"|(?P<invalid>{paths.ILLEGAL.pattern})"
)
_PATH_REASONS = {
    "null": "null character not allowed",
    "empty": "empty node name specified",
    "relative": "relative paths not allowed",
    "invalid": "invalid character",
}


def zkcli_line(error: ZkuiError, *, is_own: bool = False) -> str | None:
    """What zkCli says for the error. It has no words for the usage of zkui's own commands."""
    if isinstance(error, errors.ServerError):
        if name := _CODE_NAMES.get(error.code):
            return f"KeeperErrorCode = {name} for {printable(error.path)}"
        return _SERVER_ERRORS.get(type(error), "").format(printable(error.path))
    if isinstance(error, errors.MissingChroot):
        return f"{_SERVER_ERRORS[errors.NoNode].format(paths.ROOT)}\n{error}"
    if isinstance(error, UsageLineError) and error.command in _USAGE:
        return f"{error.command} {_USAGE[error.command]}"
    if isinstance(error, UsageError):
        return None if is_own else error.zkcli
    return _path_line(error.path) if isinstance(error, paths.PathError) else None


def _path_line(path: str) -> str | None:
    if not path.startswith("/"):
        return "Path must start with / character" if path else "Path length must be > 0"
    if path.endswith("/"):
        return "Path must not end with / character"
    if not (fault := _PATH_FAULTS.search(path)):
        return None
    reason = _PATH_REASONS[fault.lastgroup or ""]
    return f'Invalid path string "{printable(path)}" caused by {reason} @{fault.start()}'
