"""Has Typer lay out a top-level command's help, from its declaration. Typer parses nothing."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import typer

from zkui.shell.grammar import Signature


def render_help(command: Signature, members: Iterable[Signature] = ()) -> str:
    """The help of a command, or of a group with these members."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    for member in members:
        summary = member.summary.partition("\n")[0]
        app.command(member.name.split()[-1], short_help=summary)(lambda: None)
    is_group = bool(app.registered_commands)
    register = app.callback if is_group else app.command
    register(help=command.summary, add_help_option=False)(_function(command, is_group=is_group))
    return typer.Context(typer.main.get_command(app), info_name=command.name).get_help()


def _function(command: Signature, *, is_group: bool) -> Callable[[], None]:
    """A function with the command's parameters and flags, since Typer reads only functions."""

    def function() -> None: ...

    function.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(
                f"p{n}", inspect.Parameter.KEYWORD_ONLY, default=part, annotation=kind
            )
            for n, (kind, part) in enumerate(_parts(command, is_group=is_group))
        ]
    )
    return function


def _parts(command: Signature, *, is_group: bool) -> Iterator[tuple[type, Any]]:
    for each in () if is_group else command.parameters:
        default = None if each.optional else ...
        yield str, typer.Argument(default, metavar=each.name, help=each.help)
    for flag in command.flags.values():
        names, metavar = filter(None, (flag.name, flag.short)), flag.value or None
        option = typer.Option(None, *names, metavar=metavar, help=flag.help, hidden=not flag.help)
        yield str if flag.value else bool, option
