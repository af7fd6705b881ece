"""The interactive loop: reads lines and runs them, and goes on after any failure."""

import signal

from zkui.connections.errors import LoginRequired, MissingChroot
from zkui.errors import ZkuiError
from zkui.shell import completion, runner, words
from zkui.shell.context import Shell
from zkui.shell.prompt.editor import LineEditor
from zkui.shell.prompt.output import PromptConsole
from zkui.terminal.boundary import Interrupted
from zkui.znodes.printable import printable


def run_prompt(shell: Shell) -> bool:
    """Connect and run lines until the user quits. Only a failure to connect is raised."""
    shell.console = console = PromptConsole()
    try:
        _ = shell.source  # Opened now, so that a failure comes before the prompt.
    except (MissingChroot, LoginRequired) as error:
        console.notice(str(error))  # `create /` or `addauth` can put it right.
    editor = LineEditor(shell, console)
    while not shell.finished:
        try:
            if not _run_lines(shell, console, editor.read()):
                editor.discard_typed_ahead()
        except KeyboardInterrupt:
            pass
        except EOFError:
            break
    console.print_held()
    return True


def _run_lines(shell: Shell, console: PromptConsole, text: str) -> bool:
    """Run one line, or the lines of a paste, and return whether all of them succeeded."""
    lines = [line for line in text.split("\n") if words.split(line)]
    for number, line in enumerate(lines, 1):
        left = len(lines) - number
        if len(lines) > 1:
            console.write([console.paint([(f"> {printable(line)}", "muted")])])
        console.may_page = not left
        if not _run_line(shell, console, line):
            if left:
                console.notice(f"Stopped: {left:,} of the {len(lines):,} lines did not run.")
            return False
        if shell.finished:
            break
    return True


def _run_line(shell: Shell, console: PromptConsole, line: str) -> bool:
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    try:
        return not runner.run_line(shell, line).stops_script
    except KeyboardInterrupt:
        console.notice("\nInterrupted. A write that was already sent may still take effect.")
    except Interrupted as error:
        console.notice(f"\n{error}")
    except ZkuiError as error:
        console.notice(str(error))
    except Exception as error:  # noqa: BLE001
        from zkui.terminal.crash_report import report_crash

        console.notice(report_crash(error))
    finally:
        # A stream that was left half read may not have restored the handler of Ctrl+C yet.
        signal.signal(signal.SIGINT, on_ctrl_c)
        completion.forget_names()
    if shell.transaction is not None:
        shell.transaction.failed = True  # A step may be missing from it.
    return False
