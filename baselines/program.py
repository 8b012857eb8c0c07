"""Any program as a method: it reads the data from CSV files and writes its verdicts to another."""

import csv
import math
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from numpy.random import Generator

from coco.data import MultiContextData
from coco.detection import Detection, Finding
from coco.detector import ContractError
from coco.errors import InputError, require_choice
from coco.knowledge import Knowledge, Need, Question

FILES = ("data", "graph", "tiers", "roles", "targets", "out")
PLACEHOLDER = re.compile(r"\{(\w+)\}")
VERDICTS = {"true": True, "1": True, "false": False, "0": False}
STANDARD_ERROR = 2


@dataclass(frozen=True)
class Program:
    """A method that runs a command, without a shell, once for each data set.

    Parameters
    ----------
    command : str or tuple of str
        The program and its arguments. `{seed}` becomes a whole number, and the placeholders below become
        paths of CSV files: `{data}` (`context` and the variables), `{graph}` (`source,target`), `{tiers}`
        (`variable,tier`), `{roles}` (`variable,role`) and `{targets}` (`context,target,kind`). The program
        writes `{out}` with the columns `a,b,confounded`, and optionally `score`, `pvalue` and `note`.
    needs : tuple of str
        The background knowledge that it needs, as values of `coco.knowledge.Need`.
    parameters : dict
        Values for further placeholders.
    name : str
        The method's name in results.

    Examples
    --------
    >>> Program("perl mine.pl {data} {out} --alpha={alpha}", parameters={"alpha": 0.05}).words
    ['perl', 'mine.pl', '{data}', '{out}', '--alpha={alpha}']
    """

    command: str | tuple
    needs: tuple = ()
    parameters: dict = field(default_factory=dict)
    name: str = "program"

    def __post_init__(self) -> None:
        used = {name for word in self.words for name in PLACEHOLDER.findall(word)}
        for name in sorted(used):
            require_choice("placeholder in the command:", name, (*FILES, "seed", *self.parameters))
        for name in self.parameters:
            require_choice("parameter of the command:", name, sorted(used.difference(FILES, ["seed"])))
        if "out" not in used:
            raise InputError("The command needs {out}, the file to which it writes its verdicts.")
        for need in self.needs:
            require_choice("need of a program:", need, (kind.value for kind in Need if kind != Need.TRUTH))
        if not shutil.which(self.words[0]):
            raise InputError(f"The command starts with {self.words[0]!r}, which is absent or not executable.")

    @property
    def words(self) -> list[str]:
        """The command, split as a shell would split it."""
        return shlex.split(self.command) if isinstance(self.command, str) else list(map(str, self.command))

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        """Write the files, run the program and return its verdicts."""
        if "context" in data.variables:
            raise InputError("A program gets the contexts as the column 'context'. Rename that variable.")
        with TemporaryDirectory(prefix="coco-") as folder:
            paths = {name: Path(folder, f"{name}.csv") for name in FILES}
            data.to_frame().to_csv(paths["data"], index=False)
            for name, rows in _knowledge_tables(knowledge).items():
                with paths[name].open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file, lineterminator="\n").writerows(rows)
            values = self.parameters | paths | {"seed": rng.integers(2**31 - 1)}  # R takes no larger seed
            words = [PLACEHOLDER.sub(lambda match: str(values[match[1]]), word) for word in self.words]
            status = subprocess.run(words, stdin=subprocess.DEVNULL, stdout=STANDARD_ERROR).returncode
            if status != 0:
                raise ContractError(f"The program of {self.name} exited with status {status}.")
            try:
                return _read_verdicts(paths["out"], data.variables)
            except (OSError, ValueError, csv.Error) as error:
                cause = getattr(error, "strerror", error)
                raise ContractError(f"Cannot use what {self.name} wrote to {{out}}: {cause}") from error


def _knowledge_tables(knowledge: Knowledge) -> dict[str, list[Sequence[Any]]]:
    """Return the rows of each file. A file of knowledge that the method lacks has only its header."""
    graph, question = knowledge.graph, knowledge.question
    edges = [*graph.directed, *graph.undirected, *((b, a) for a, b in graph.undirected)] if graph else []
    tiers = [(name, number) for number, tier in enumerate(knowledge.tiers or (), 1) for name in tier]
    targets = [
        (context, *target) for context, named in (knowledge.targets or {}).items() for target in named.items()
    ]
    return {
        "graph": [("source", "target"), *edges],
        "tiers": [("variable", "tier"), *tiers],
        "roles": [("variable", "role"), *(_roles(question) if question else ())],
        "targets": [("context", "target", "kind"), *targets],
    }


def _roles(question: Question) -> Iterable[tuple[str, str]]:
    yield question.treatment, "treatment"
    yield question.outcome, "outcome"
    yield from ((name, "adjust") for name in question.adjust)
    if question.instrument is not None:
        yield question.instrument, "instrument"


def _read_verdicts(path: Path, variables: Sequence[str]) -> Detection:
    findings = {frozenset(pair): Finding(*pair) for pair in combinations(variables, 2)}
    given: dict[frozenset[str], Finding] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        if not {"a", "b", "confounded"}.issubset(rows.fieldnames or ()):
            raise ValueError("It needs the columns a,b,confounded.")
        for row in rows:
            pair, verdict = frozenset((row["a"], row["b"])), row["confounded"].strip().lower()
            if pair not in findings:
                raise ValueError(f"{row['a']!r} and {row['b']!r} are not two variables of the data.")
            if verdict not in VERDICTS:
                raise ValueError(f"confounded must be true, false, 1 or 0, not {row['confounded']!r}.")
            score, pvalue = _number(row.get("score", "")), _number(row.get("pvalue", ""))
            note = None if row.get("note") in ("", "NA") else row.get("note")
            finding = Finding(findings[pair].a, findings[pair].b, score, pvalue, VERDICTS[verdict], note)
            if given.setdefault(pair, finding) != finding:
                raise ValueError(f"The pair {row['a']!r} and {row['b']!r} has two different rows.")
    return Detection(tuple((findings | given).values()))


def _number(text: str) -> float | None:
    """Return the number, or None for a missing value as R, pandas and NumPy write one."""
    number = math.nan if text.strip() in ("", "NA") else float(text)
    return None if math.isnan(number) else number
