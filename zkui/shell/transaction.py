"""An open `txn`, and what may run inside it."""

from dataclasses import dataclass, field

from zkui.shell.grammar import YES, Arguments, Signature, UsageError
from zkui.writes.transaction import MultiPlanner

STEPS = ("create", "set", "delete", "check")

# Besides those that take --yes, as every write does: what ends the session.
_KEPT_OUT = ("close", "connect")


@dataclass
class OpenTransaction:
    flags: dict[str, list[str]]
    """Those given to `txn`, which hold for its `commit`."""
    steps: MultiPlanner = field(default_factory=MultiPlanner)
    failed: bool = False
    """It then stays open, or a script's next writes would be made one by one."""

    def admit(self, command: Signature, arguments: Arguments) -> None:
        if command.name == "find" and not arguments.has("--delete"):
            return
        acts = YES.name in command.flags or command.name in _KEPT_OUT
        if acts and command.name not in (*STEPS, "commit"):
            raise UsageError(
                f"{command.name} cannot run inside a transaction, which takes {', '.join(STEPS)} "
                "and reading commands. `abort` ends it."
            )
