"""`zkui demo`."""

import sys

from zkui.cli.command import cli_command
from zkui.shell.grammar import Arguments, Flag
from zkui.terminal.prompts import require_terminal


@cli_command(
    "zkui demo",
    "Start a throwaway local ZooKeeper with sample data, and browse it.",
    Flag("--ensemble", "start three voters and an observer"),
)
def demo(arguments: Arguments) -> None:
    from zkui.app import browse
    from zkui.demo import sample
    from zkui.demo.running import demo_pins, running_demo

    require_terminal("demo")
    print("Starting a throwaway ZooKeeper on loopback...", file=sys.stderr)
    with running_demo(ensemble=arguments.has("--ensemble")) as (profile, data_directory):
        browse(profile, sample.RATE_LIMIT, demo_pins(), data_directory)
