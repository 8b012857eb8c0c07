"""`coco detect`: hidden confounders in a user's own table."""

import argparse
import csv
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import coco
from experiments.commands.settings import parse_settings

EXAMPLE = """\
example:
  coco simulate --out demo
  coco detect demo/data.csv --context context --graph demo/graph.csv --out demo/result
"""


def main(argv: list[str]) -> int:
    options = _parser().parse_intermixed_args(argv)
    # Imported late, so that help and usage errors come at once.
    from coco.outputs.folder import RESULT_FILES, check_free
    from coco.outputs.summary import caveats
    from coco.parallel import progress_log
    from experiments.harness.config.catalogue import load_method

    if options.out:
        inputs = filter(None, [*options.tables, options.graph, options.targets])
        check_free(options.out, RESULT_FILES, overwrite=options.overwrite, inputs=inputs)
    progress_log.setLevel(logging.WARNING if options.quiet else logging.INFO)
    layout = coco.Layout(
        options.sheet, options.header_row, options.separator, options.decimal, options.encoding
    )
    with _contained():
        result = coco.detect(
            options.tables if len(options.tables) > 1 else options.tables[0],
            options.context,
            options.graph,
            load_method(options.method, **parse_settings(options.set)),
            targets=options.targets,
            columns=options.columns or None,
            exclude=options.exclude,
            hide=options.hide,
            keep=options.keep,
            categorical=options.categorical,
            layout=layout,
            seed=options.seed,
            jobs=options.jobs,
        )
    if options.json and (notes := caveats(result)):
        print(notes, file=sys.stderr)
    if options.out:
        result.save(options.out, overwrite=options.overwrite)
    print(result.to_json() if options.json else result, flush=True)
    if options.out:
        print(f"\nWrote {', '.join(RESULT_FILES)} to {options.out}", file=sys.stderr)
    return 0


@contextmanager
def _contained() -> Iterator[None]:
    """What a method prints is no part of the answer, and a user's faulty method is bad input."""
    from coco.detector import ContractError

    try:
        with redirect_stdout(sys.stderr):
            yield
    except ContractError as error:
        raise coco.InputError(str(error)) from error


def _names(text: str) -> list[str]:
    """One line of CSV, so that a name with a comma can be given in double quotes."""
    return [name for name in next(csv.reader([text.replace("\n", " ")], skipinitialspace=True)) if name]


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coco detect",
        usage="%(prog)s TABLE [TABLE ...] [--context COLUMN] [--graph EDGES] [options]",
        description="Find the variables in a table that seem to share a hidden cause.",
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("tables", nargs="+", type=_path, metavar="TABLE", help="CSV, TSV, Excel or Parquet")
    add("--context", metavar="COLUMN", help="names each row's context; without it, each file or sheet is one")
    add("--graph", type=_path, metavar="EDGES", help="table of source,target; listed both ways: undirected")
    add("--targets", type=_path, metavar="FILE", help="table of context,target: what was intervened on")

    add = parser.add_argument_group("method").add_argument
    add(
        "--method",
        default="coco_plus",
        metavar="NAME",
        help="coco_plus (default), coco, jci_fci, fci_pooled, cnf1, cnf2, cnf3, all_pairs, random, "
        "or your own, as module.Class or as the name of a file in ./conf/method",
    )
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter, such as alpha=0.01")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: all cores)")

    add = parser.add_argument_group("columns").add_argument
    for option, effect in {
        "--columns": "read only these",
        "--exclude": "leave these out; causal paths through them stay in the graph",
        "--hide": "drop these from data and graph, as if never measured",
        "--keep": "use these even if they look like an index or a design, or have many gaps",
        "--categorical": "these hold labels, even if written as numbers",
    }.items():
        add(option, type=_names, action="extend", default=[], metavar="A,B", help=effect)

    add = parser.add_argument_group("file layout (found out unless given)").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--header-row", type=int, metavar="N", help="the row of column names, counted from 1")
    add("--separator", type=_separator, metavar="CHAR", help="such as ';' or tab")
    add("--decimal", metavar="CHAR", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object; notes go to standard error")
    add("--out", type=_path, metavar="DIR", help="write CSV, JSON and a self-contained page there")
    add("--overwrite", action="store_true", help="allow --out to replace files")
    add("--quiet", action="store_true", help="show no progress")
    return parser
