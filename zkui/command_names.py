"""The shell's commands, by the module of `shell/commands` that declares them.

Knowing the names takes no import. So a command loads only its own module, and no profile can be
named like one.
"""

_BY_MODULE = {
    "reading": "ls ls2 get stat getAcl getAllChildrenNumber",
    "writing": "create set delete deleteall rmr setAcl",
    "searching": "tree find grep du",
    "session": "cd pwd connect close quit exit history redo help",
    "identity": "addauth whoami getEphemerals digest",
    "watches": "addWatch removewatches printwatches",
    "quotas": "setquota listquota delquota",
    "ensemble": "config reconfig sync version",
    "editing": "edit",
    "transactions": "txn check commit abort",
    "transferring": "cp mv diff export import",
    "undoing": "undo",
    "following": "watch wait",
    "applications": "locks release services properties",
    "health": "status 4lw",
    "administering": "sessions watches quotas members",
}

SHELL_COMMANDS = {name: module for module, names in _BY_MODULE.items() for name in names.split()}
