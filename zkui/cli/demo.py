"""`zkui demo`."""

import sys
from typing import Annotated

import typer

from zkui.terminal.prompts import require_terminal


def demo(
    ensemble: Annotated[
        bool, typer.Option("--ensemble", help="Start three voters and an observer.")
    ] = False,
) -> None:
    """Start a throwaway local ZooKeeper with sample data, and browse it."""
    from zkui.app import browse
    from zkui.demo import sample
    from zkui.demo.running import demo_pins, running_demo

    require_terminal("demo")
    print("Starting a throwaway ZooKeeper on loopback...", file=sys.stderr)
    with running_demo(ensemble=ensemble) as profile:
        browse(profile, sample.RATE_LIMIT, pins=demo_pins())
