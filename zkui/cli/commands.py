"""The Typer application: every command's help, and the commands that need not be quick."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from zkui.cli import profile, quick
from zkui.cli.completion.command import completion
from zkui.cli.demo import demo
from zkui.shell.grammar import Arguments, Flag
from zkui.terminal.boundary import PIPE_CLOSED
from zkui.znodes.printable import redact


class _Discreet(TyperGroup):
    """Typer's errors quote the words that it has no place for, which may be passwords."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            error.message = re.sub(r"(?s)(extra argument\(s\)).*", r"\1.", error.message)
            error.message = re.sub(
                r"(?s)(?<=No such command ').*?(?='\.)", lambda m: redact(m[0]), error.message
            )
            raise


app = typer.Typer(
    cls=_Discreet,
    help="A live terminal browser, shell and admin console for Apache ZooKeeper.",
    no_args_is_help=True,
    add_completion=False,
    # Help holds text such as host:port[,...], which Rich would take for markup.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _shell() -> None:
    """A zkCli-compatible shell: a prompt, one command, or a script."""
    # Only for the help: `__main__` hands the real thing to zkui.shell before Typer is imported.


def _for_typer(command: quick.Quick) -> Callable[..., None]:
    """A function with the signature from which Typer makes the command's parser and its help."""
    words = {word.strip("[]").lower(): word for word in command.words}
    flags = {flag.name[2:].replace("-", "_"): flag for flag in command.flags}

    def call(**given: Any) -> None:
        values = {
            flag.name: given[key] if isinstance(given[key], list) else [str(given[key])]
            for key, flag in flags.items()
            if given[key] is not None and given[key] is not False
        }
        typed = [given[key] for key in words if given[key] is not None]
        raise typer.Exit(command.execute(Arguments(typed, values)))

    parameters = [
        *(_argument(key, word, command.words[word]) for key, word in words.items()),
        *(_option(key, flag) for key, flag in flags.items()),
    ]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return call


def _argument(key: str, word: str, sentence: str) -> inspect.Parameter:
    default = typer.Argument(None if word.startswith("[") else ..., metavar=word, help=sentence)
    return inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=str)


def _option(key: str, flag: Flag) -> inspect.Parameter:
    default = typer.Option(
        None if flag.value else False,
        *quick.spellings(flag),
        metavar=flag.value or None,
        help=f"{flag.help[0].upper()}{flag.help[1:]}.",
    )
    kind = int if quick.takes_number(flag) else list[str] if flag.value else bool
    return inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)


app.command()(demo)
for _name in quick.MODULES:
    app.command(_name, help=quick.find(_name).summary)(_for_typer(quick.find(_name)))
app.command("shell")(_shell)
app.command()(completion)
app.add_typer(profile.app, name="profile")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"zkui {version('zkui')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status."""
    try:
        app(arguments, prog_name="zkui")
    except SystemExit as exiting:
        # Typer turns a closed pipe into a status of 1, which would pass for a failure.
        if isinstance(exiting.__context__, BrokenPipeError):
            return PIPE_CLOSED
        return int(exiting.code or 0)
    return 0
