"""The shell's commands, one topic a file. Each is declared once, with `@command`.

A module is imported when it is first named, as in `commands.reading.get`, so that a command pays
only for its own. Type checkers see the plain imports.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zkui.shell.commands import administering as administering
    from zkui.shell.commands import applications as applications
    from zkui.shell.commands import doctor as doctor
    from zkui.shell.commands import editing as editing
    from zkui.shell.commands import ensemble as ensemble
    from zkui.shell.commands import finding as finding
    from zkui.shell.commands import health as health
    from zkui.shell.commands import identity as identity
    from zkui.shell.commands import log as log
    from zkui.shell.commands import quotas as quotas
    from zkui.shell.commands import reading as reading
    from zkui.shell.commands import searching as searching
    from zkui.shell.commands import session as session
    from zkui.shell.commands import top as top
    from zkui.shell.commands import transactions as transactions
    from zkui.shell.commands import transferring as transferring
    from zkui.shell.commands import undoing as undoing
    from zkui.shell.commands import watch_and_wait as watch_and_wait
    from zkui.shell.commands import writing as writing
    from zkui.shell.commands import zkcli_watches as zkcli_watches
else:

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
