"""The `gnnq` command. Each module here is one subcommand, and imports what is heavy only to run."""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from jsonargparse import ArgumentParser

from gnnq import __version__
from gnnq.errors import GnnqError, unknown

COMMANDS = {
    "zoo": "List the pretrained policies.",
    "train": "Train a policy from a recipe, or fine-tune one.",
    "evaluate": "Score a policy against the simulated user.",
    "chat": "Talk to a policy in plain English.",
    "export": "Write a policy as ONNX.",
    "domain": "Check what gnnq makes of a table.",
    "data": "Fetch the benchmark's domains.",
    "benchmark": "Train and score recipes over tasks and seeds.",
    "report": "Make tables and curves from benchmark results.",
    "companion": "Compare ways of learning safely from users.",
    "explain": "Show a dialogue turn by turn, as a web page.",
}


class Parser(ArgumentParser):
    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        raise GnnqError(f"{' '.join(message.split()).rstrip('.')}. See '{self.prog} --help'.")


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a table's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except BrokenPipeError:  # as in `gnnq zoo | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (GnnqError, OSError) as error:
        print(f"gnnq: {printable(' '.join(str(error).split()))}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def printable(text: str) -> str:
    """The text without control characters, which a terminal would obey."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def _dispatch(arguments: list[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help"):
        lines = [f"  {each:<11}{summary}" for each, summary in COMMANDS.items()]
        print("usage: gnnq COMMAND [--help]", "", "Graph dialogue policies.", "", *lines, sep="\n")
    elif name == "--version":
        print(__version__)
    elif name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    else:
        command = importlib.import_module(f"gnnq.cli.{name}")
        parser = Parser(prog=f"gnnq {name}", description=COMMANDS[name], print_config=None)
        command.add_arguments(parser)
        command.run(parser.parse_args(arguments[1:]))
