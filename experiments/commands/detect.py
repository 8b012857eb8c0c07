"""The command `coco detect`, which finds hidden confounders in a user's own table."""

import argparse
import csv
import inspect
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import coco
from coco.inputs.methods import method_names
from experiments.commands.settings import parse_settings

EXAMPLE = """\
examples:
  coco simulate --out demo
  coco detect demo/data.csv --context context --graph demo/graph.csv --out demo/result
  coco detect trial.csv --context site --treatment drug --outcome death --adjust age,sex
  coco detect trial.csv --context site --tiers 'age,sex < drug < pulse,death'
"""


def main(argv: list[str]) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_intermixed_args(_with_codes_attached(argv))
    for path in options.tables[1:]:
        if not path.exists():  # usually a name that was meant for the option before it
            raise coco.InputError(
                f"There is no file {path}. If that is a column, give it to an option, and join several "
                "with commas, as in --exclude A,B."
            )
    # Imported late, so that help and usage errors come at once.
    from coco.outputs.folder import RESULT_FILES, check_free
    from coco.outputs.terminal import caveats
    from coco.parallel import progress_log

    if options.out:
        inputs = filter(None, [*options.tables, options.graph and _path(options.graph), options.targets])
        check_free(options.out, RESULT_FILES, overwrite=options.overwrite, inputs=inputs)
    progress_log.setLevel(logging.WARNING if options.quiet else logging.INFO)
    with _contained():
        result = coco.detect(**_arguments(options))
    if options.json and caveats(result):
        print(caveats(result), file=sys.stderr)
    if options.out:
        result.save(options.out, overwrite=options.overwrite)
    print(result.to_json() if options.json else result, flush=True)
    if options.out:
        print(f"\nWrote {', '.join(RESULT_FILES)} to {options.out}", file=sys.stderr)
    return 0


def _arguments(options: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments of `coco.detect`. Most are the options of the same names."""
    from experiments.harness.config.catalogue import load_method

    parameters = inspect.signature(coco.detect).parameters
    arguments = {name: value for name, value in vars(options).items() if name in parameters}
    arguments["table"] = options.tables if len(options.tables) > 1 else options.tables[0]
    arguments["method"] = load_method(options.method, **parse_settings(options.set))
    arguments["columns"] = options.columns or None
    arguments["layout"] = coco.Layout(
        options.sheet, options.header_row, options.separator, options.decimal, options.encoding
    )
    return arguments


@contextmanager
def _contained() -> Iterator[None]:
    """Keep what a method prints out of the answer, and treat a user's faulty method as bad input."""
    from coco.detector import ContractError

    try:
        with redirect_stdout(sys.stderr), chdir("."):  # --out is relative to where the user stood
            yield
    except ContractError as error:
        raise coco.InputError(str(error)) from error


def _names(text: str) -> list[str]:
    """Read one line of CSV, so that a name with a comma can be given in double quotes."""
    return [name for name in next(csv.reader([text.replace("\n", " ")], skipinitialspace=True)) if name]


def _tiers(text: str) -> list[list[str]]:
    """Split at each < that stands outside double quotes."""
    return [_names(tier.strip()) for tier in re.split(r'<(?=(?:[^"]*"[^"]*")*[^"]*$)', text)]


def _with_codes_attached(argv: list[str]) -> list[str]:
    """Join --missing to its codes, since argparse takes a word such as -99,-9 for an option."""
    words: list[str] = []
    for word in argv:
        if words[-1:] == ["--missing"] and not re.match(r"--[a-z]", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _separator(text: str) -> str:
    """Return the separator. A tab is hard to type, so it can be given by name."""
    return "\t" if text in ("tab", r"\t") else text


def _path(text: str) -> Path:
    """Return the path with ~ expanded, which a shell does not do after an equals sign."""
    return Path(text).expanduser()


def _add_names(group: argparse._ArgumentGroup, *flags: str, help: str, metavar: str = "A,B") -> None:
    """Add an option that takes a list with commas, and may be repeated."""
    group.add_argument(*flags, type=_names, action="extend", default=[], metavar=metavar, help=help)


def _parser() -> argparse.ArgumentParser:
    """Return the parser of the command's options."""
    parser = argparse.ArgumentParser(
        prog="coco detect",
        usage="%(prog)s TABLE [TABLE ...] [--context COLUMN] [--graph EDGES] [options]",
        description="Find the variables in a table that seem to share a hidden cause,\n"
        "or ask whether a treatment and an outcome do.",
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("tables", nargs="+", type=_path, metavar="TABLE", help="CSV, TSV, Excel or Parquet")
    add("--context", metavar="COLUMN", help="names each row's context; without it, each file or sheet is one")

    add = parser.add_argument_group("one pair").add_argument
    add("--treatment", metavar="COLUMN", help="with --outcome: test this pair alone; needs no graph")
    add("--outcome", metavar="COLUMN", help="what the treatment may affect")
    add("--adjust", type=_names, action="extend", metavar="A,B", help="what precedes the treatment, or ''")
    add("--instrument", metavar="COLUMN", help="randomised; affects the outcome only through the treatment")

    group = parser.add_argument_group("what you know")
    add = group.add_argument
    add("--graph", metavar="EDGES", help="table of source,target, or dagitty, DOT, GML, GraphML or Tetrad")
    add("--partial", action="store_true", help="the graph's edges exist, and others may")
    add("--tiers", type=_tiers, metavar="'A,B < C'", help="nothing causes a variable of an earlier tier")
    _add_names(group, "--randomised", "--randomized", help="assigned at random within contexts")
    add("--targets", type=_path, metavar="FILE", help="table of context,target: what was intervened on")

    add = parser.add_argument_group("dependent rows (noticed unless given)").add_argument
    add("--cluster", metavar="COLUMN", help="rows with the same value may depend on each other")
    add("--time", metavar="COLUMN", help="rows near in time may depend on each other")
    add("--independent", action="store_true", help="the order of the rows means nothing")

    add = parser.add_argument_group("method").add_argument
    add(
        "--method",
        default="coco_plus",
        metavar="NAME",
        help=f"{', '.join(method_names())}, or your own, as module.Class or as the name of a file in "
        "./conf/method (default: %(default)s)",
    )
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter, such as alpha=0.01")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: all cores)")

    group = parser.add_argument_group("columns")
    _add_names(group, "--columns", help="read only these")
    _add_names(group, "--exclude", help="leave these out; causal paths through them stay in the graph")
    _add_names(group, "--hide", help="drop these from data and graph, as if never measured")
    _add_names(group, "--keep", help="use these as they are, even if they look like an ID, remarks or copies")
    _add_names(group, "--categorical", help="these hold labels, even if written as numbers")
    _add_names(group, "--missing", metavar="CODE,...", help="these values mean missing, such as -99")

    add = parser.add_argument_group("file layout (found out unless given)").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--header-row", type=int, metavar="N", help="the row of column names, counted from 1")
    add("--separator", type=_separator, metavar="CHAR", help="such as ';' or tab")
    add("--decimal", metavar="CHAR", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object; notes go to standard error")
    add("--out", type=_path, metavar="DIR", help="write a page, CSV, JSON and the graph there")
    add("--overwrite", action="store_true", help="allow --out to replace files")
    add("--quiet", action="store_true", help="show no progress")
    return parser
