"""`zkui top`: the browser's live screen on a terminal, or else the shell's command."""

from zkui.cli.command import CliCommand
from zkui.cli.shared_commands import at_top_level
from zkui.shell import commands
from zkui.shell.grammar import LOG_DIR, Arguments
from zkui.terminal.prompts import at_terminal


def top_command() -> CliCommand:
    command = at_top_level(commands.top.top)
    assert command
    print_report = command.run

    def run(arguments: Arguments) -> int | None:
        if not at_terminal() or arguments.flags.keys() - {LOG_DIR.name} or arguments.words == ["-"]:
            return print_report(arguments)
        _show_screen(arguments)
        return 0

    command.run = run
    return command


def _show_screen(arguments: Arguments) -> None:
    from zkui.app import browse
    from zkui.ensemble.traffic import require_traffic
    from zkui.screens.admin.top import show_top_alone
    from zkui.sources.location import DiskLocation, parse_source
    from zkui.sources.opening import open_side, with_log_dir
    from zkui.terminal.progress import running
    from zkui.znodes import paths

    named = parse_source(arguments.words[0], profile_wins=True)
    [location] = with_log_dir([named], arguments.value(LOG_DIR.name))
    path = location.path or paths.ROOT
    if isinstance(location, DiskLocation):
        with running() as job:
            source = open_side(location, job).source
        require_traffic(source)
        browse(source, path, opening=lambda browser: show_top_alone(browser, path))
    else:
        browse(location.profile, path, opening=lambda browser: show_top_alone(browser, path))
