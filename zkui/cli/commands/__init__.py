"""The top-level commands that the shell does not have, one a file.

A module is imported when it is first named, as in `commands.demo.demo`, so that a command pays
only for its own. Type checkers see the plain imports.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zkui.cli.commands import completion as completion
    from zkui.cli.commands import connect as connect
    from zkui.cli.commands import demo as demo
    from zkui.cli.commands import profile as profile
    from zkui.cli.commands import shell as shell
    from zkui.cli.commands import top as top
    from zkui.cli.commands import verify as verify
else:

    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
