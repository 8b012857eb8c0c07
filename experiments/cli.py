"""The `coco` command. It imports only the sub-command that was asked for, so help comes at once."""

import argparse
import io
import os
import sys
from importlib import import_module

from coco.errors import InputError

COMMANDS = {
    "detect": "find hidden confounders in your own table",
    "simulate": "write a synthetic data set, with its graph and its truth",
    "run": "run an experiment or a sweep",
    "report": "rebuild figures, tables and the report from stored results",
    "merge": "combine the results of several runs in one store and report",
    "check": "run the contract tests on a method or a generator",
}
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:  # type: ignore[override]
        print(import_module("coco").__version__)  # looked up only on demand: it is slow
        parser.exit()


def main(argv: list[str] | None = None) -> int:
    """Run a `coco` command, and return its exit status.

    Parameters
    ----------
    argv : list of str, optional
        The words after `coco`. The default is the command line of this process.

    Returns
    -------
    int
        0 for success, 1 if some of the work failed, 2 for bad input and 130 after Ctrl-C.

    Examples
    --------
    >>> main(["simulate", "--out", "demo", "n_rows=20"])
    Wrote data.csv, graph.csv, truth.json to demo: 5 variables, 10 contexts, 200 rows, ...
    0
    """
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="coco",
        description="Find hidden confounders in data from several contexts.",
        epilog="coco COMMAND --help describes a command.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(argv[:1] or ["--help"]).command

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names may be in a script that the terminal lacks
    try:
        return import_module(f"experiments.commands.{command}").main(argv[1:])
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (InputError, OSError) as error:
        print(f"coco {command}: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print(f"coco {command}: out of memory. Use fewer rows, variables or jobs.", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print(f"coco {command}: interrupted.", file=sys.stderr)
        return INTERRUPTED
