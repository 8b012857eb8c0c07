"""One experiment's part of a report: what a report function reads, and where it puts figures and tables."""

import json
import re
import textwrap
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from coco.detection import Detection
from coco.errors import require_choice
from coco.knowledge import Truth
from coco.outputs.escape import csv_text, for_terminal
from experiments.harness.store import Store
from experiments.report.drawing import rendered
from experiments.report.given import given_to_methods
from experiments.report.latex import latex
from experiments.report.results import Results
from experiments.report.styles import Style, styles_of
from experiments.report.tables import Cells, cells_of, markdown


@dataclass(frozen=True)
class Block:
    """A paragraph, a figure or a table."""

    text: str
    name: str = ""
    files: dict[str, bytes] = field(default_factory=dict)  # by suffix
    cells: Cells | None = None
    inches: float | None = None


@dataclass
class Section:
    """One experiment's stored results, and the figures and tables drawn from them.

    A report function is given one, and `load_section` returns one.

    Attributes
    ----------
    results : Results
        The whole store.
    name : str
        The experiment's name.
    blocks : list of Block
        The paragraphs, figures and tables that were added so far.
    summary : str
        A sentence or two for the top of report.html.
    runs : DataFrame
        A row for each planned run, as in results.csv.
    computed : dict of DataFrame
        The table of each compute step that succeeded.
    options : dict
        The `options` of the experiment's file.

    Examples
    --------
    >>> from experiments.cli import main
    >>> main(["run", "experiment=sweep", "methods=[all_pairs]", "repetitions=2", "jobs=1"])
    Metric ...
    Wrote results/sweep/report.html
    0
    >>> section = load_section("results/sweep", "sweep")
    >>> run = section.runs.iloc[0]
    >>> section.truth(run["dataset"]).confounded <= section.prediction(run["run"]).flagged
    True
    """

    results: Results
    name: str
    blocks: list[Block] = field(default_factory=list)
    summary: str = ""

    def __post_init__(self) -> None:
        self.manifest = self.results.manifests[self.name]
        self.axes: dict[str, list[str]] = self.manifest["axes"]  # what each panel varies, the x axis first
        self.options: dict[str, Any] = self.manifest["options"]
        self.size: str = self.manifest["size"]

    @cached_property
    def runs(self) -> pd.DataFrame:
        """Return a row for each planned run, as in results.csv."""
        return self.results.runs(self.name).copy()

    @cached_property
    def metrics(self) -> list[str]:
        """Return the metrics to show. F1 stands in if none of them could be scored."""
        return [metric for metric in dict.fromkeys(self.manifest["metrics"]) if metric in self.runs] or ["f1"]

    @cached_property
    def styles(self) -> dict[str, Style]:
        """Return how each method is labelled and drawn."""
        given = given_to_methods(self.results.store, self.manifest)
        return styles_of(self.results.manifests, self.name, given)

    @cached_property
    def computed(self) -> dict[str, pd.DataFrame]:
        """Return the table of each compute step that succeeded."""
        parts: dict[str, list[pd.DataFrame]] = {}
        for step in self.manifest["computed"]:
            text = self.results.output(step["run"])
            if text:
                parts.setdefault(step["name"], []).append(
                    pd.DataFrame(json.loads(text)).assign(**step["columns"])
                )
        return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}

    def prediction(self, run: str) -> Detection:
        """Return what the method answered in a finished run.

        Parameters
        ----------
        run : str
            A key from the column `run` of `runs`.

        Returns
        -------
        Detection
            The findings, without their sentences of evidence.
        """
        return self.results.prediction(run)

    def truth(self, dataset: str) -> Truth:
        """Return the truth of a data set.

        Parameters
        ----------
        dataset : str
            A key from the column `dataset` of `runs`.

        Returns
        -------
        Truth
            The true graph, the hidden variables and the confounded pairs.
        """
        return self.results.truth(dataset)

    def other(self, name: str) -> "Section | None":
        """Return another experiment of the same store, if it is there."""
        return Section(self.results, name) if name in self.results.manifests else None

    def text(self, paragraph: str) -> None:
        """Add a paragraph."""
        self.blocks.append(Block(paragraph))

    def figure(self, name: str, figure: Figure, data: pd.DataFrame, caption: str = "") -> None:
        """Add a figure as PDF and PNG, with the numbers that it shows as CSV."""
        files = rendered(figure) | {"csv": self._csv(data).encode()}
        self.blocks.append(Block(caption, self._unused(name), files, inches=figure.get_figwidth()))

    def table(
        self, name: str, shown: pd.DataFrame, caption: str = "", data: pd.DataFrame | None = None
    ) -> None:
        """Add a table as Markdown and LaTeX. Its CSV file holds `data`, or else the table itself."""
        cells = cells_of(shown)
        comment = "".join(f"% {line}\n" for line in textwrap.wrap(for_terminal(caption), 100))
        texts = {
            "md": markdown(cells),
            "tex": comment + latex(cells),
            "csv": self._csv(shown if data is None else data),
        }
        files = {suffix: text.encode() for suffix, text in texts.items()}
        self.blocks.append(Block(caption, self._unused(name), files, cells))

    def _csv(self, data: pd.DataFrame) -> str:
        """Return the table as CSV. Rows about methods also say what each was given."""
        if "method" in data and "given" not in data:
            given = {name: style.given for name, style in self.styles.items()}
            data = data.assign(given=data["method"].map(given))
        return csv_text(data)

    def _unused(self, name: str) -> str:
        """Return a name that no other block has, since a figure and a table would share their CSV file."""
        name = file_name(name)
        while any(block.name.casefold() == name.casefold() for block in self.blocks):
            name += "_"
        return name


def file_name(text: str) -> str:
    """Return the text with only those characters that are safe in a file's name."""
    return re.sub(r"[^\w-]+", "_", text)[:100]


def load_section(folder: str | Path, experiment: str) -> Section:
    """Return one experiment's stored results, for a notebook or a script.

    Parameters
    ----------
    folder : str or Path
        The `out=` folder of a `coco run`.
    experiment : str
        The experiment's name.

    Returns
    -------
    Section
        Its `runs` has a row for each run, and `prediction` and `truth` give what lies behind a row.

    Examples
    --------
    >>> from experiments.cli import main
    >>> main(["run", "experiment=sweep", "methods=[all_pairs]", "repetitions=2", "jobs=1"])
    Metric ...
    Wrote results/sweep/report.html
    0
    >>> section = load_section("results/sweep", "sweep")
    >>> section.runs["method"].tolist()
    ['all_pairs', 'all_pairs']
    """
    results = Results(Store.open(Path(folder).expanduser()))
    require_choice("experiment", experiment, results.manifests)
    return Section(results, experiment)
