"""The shell commands whose names no profile may have. Never add to them.

A name added here would make a stored profile of that name invalid. A command that is not listed
gives way instead: as the first word of `zkui shell`, its name means the profile if there is one.
"""

RESERVED_COMMANDS = frozenset(
    """
    ls ls2 get stat getAcl getAllChildrenNumber create set delete deleteall rmr setAcl tree find
    grep du cd pwd connect close quit exit history redo help addauth whoami getEphemerals digest
    addWatch removewatches printwatches setquota listquota delquota config reconfig sync version
    edit txn check commit abort cp mv diff export import undo watch wait locks release services
    properties status 4lw sessions watches quotas members
    """.split()  # noqa: SIM905
)
