"""The commands addWatch, removewatches and printwatches."""

from zkui.reports.results import Result, Text
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, PATH, Arguments, Flag, Parameter, UsageError, UsageLineError
from zkui.shell.watch_printer import Watch

_MODES = ("PERSISTENT", "PERSISTENT_RECURSIVE")
_KINDS = {"-c": Watch.CHILDREN, "-d": Watch.DATA, "-p": Watch.PERSISTENT, "-r": Watch.RECURSIVE}


@command(
    "addWatch",
    "Report every change from now on",
    Flag("-m", "PERSISTENT, or by default PERSISTENT_RECURSIVE", "mode", choices=_MODES),
    PATH,
)
def add_watch(shell: Shell, arguments: Arguments) -> None:
    mode = arguments.flags.get("-m", _MODES)[-1].upper()
    if mode not in _MODES:
        raise UsageLineError("addWatch", f"-m takes {' or '.join(_MODES)}.")
    shell.watch_printer.add(shell.path_to_read(arguments.words[0]), recursive=mode != "PERSISTENT")


@command(
    "removewatches",
    "Remove this shell's watches from a node",
    *(Flag(flag, f"only the {watch.value} watch") for flag, watch in _KINDS.items()),
    Flag("-a", "all of them, which is the default"),
    Flag("-l", "even while there is no connection"),
    PATH,
)
def remove_watches(shell: Shell, arguments: Arguments) -> None:
    named = [watch for flag, watch in _KINDS.items() if arguments.has(flag)]
    path = shell.path_to_read(arguments.words[0])
    shell.watch_printer.remove(path, named[:1] or list(Watch), local=arguments.has("-l"))


@command(
    "printwatches",
    "Say or choose whether watch events are printed",
    JSON,
    Parameter("on|off", optional=True, choices=("on", "off")),
)
def print_watches(shell: Shell, arguments: Arguments) -> Result | None:
    word, printer = arguments.word(0), shell.watch_printer
    if word is None:
        state = "on" if printer.enabled else "off"
        return Text([f"printwatches is {state}"], {"printwatches": printer.enabled})
    if word not in ("on", "off"):
        raise UsageError("printwatches on|off")
    printer.enabled = word == "on"
    return None
