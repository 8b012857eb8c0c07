"""One experiment's part of a report: what a hook reads, and where it puts figures and tables."""

import io
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from coco.detection import Detection
from coco.errors import require_choice
from coco.knowledge import Truth
from coco.outputs.escape import csv_text
from experiments.harness.store import Store
from experiments.harness.store.records import read_prediction, read_truth
from experiments.report.results import Results
from experiments.report.styles import Style, styles_of
from experiments.report.tables import Cells, cells_of, latex, markdown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
    results: Results
    name: str
    blocks: list[Block] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.layout = self.results.layouts[self.name]
        self.axes: dict[str, list[str]] = self.layout["axes"]  # what each panel varies, the x axis first
        self.metrics: list[str] = self.layout["metrics"]
        self.options: dict[str, Any] = self.layout["options"]
        self.size: str = self.layout["size"]

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self.results.runs(self.name).copy()

    @cached_property
    def styles(self) -> dict[str, Style]:
        return styles_of(self.results.layouts, self.name)

    @cached_property
    def computed(self) -> dict[str, pd.DataFrame]:
        """The tables of the compute steps that succeeded."""
        parts: dict[str, list[pd.DataFrame]] = {}
        for step in self.layout["computed"]:
            if text := self._output(step["run"]):
                parts.setdefault(step["name"], []).append(
                    pd.DataFrame(json.loads(text)).assign(**step["columns"])
                )
        return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}

    def prediction(self, run: str) -> Detection:
        if not (text := self._output(run)):
            raise KeyError(f"Run {run} has no prediction.")
        return read_prediction(text)

    def truth(self, dataset: str) -> Truth:
        return read_truth(
            self.results.store.select("SELECT truth FROM datasets WHERE key = ?", dataset)[0][0]
        )

    def other(self, name: str) -> "Section | None":
        return Section(self.results, name) if name in self.results.layouts else None

    def text(self, paragraph: str) -> None:
        self.blocks.append(Block(paragraph))

    def figure(self, name: str, figure: "Figure", data: pd.DataFrame, caption: str = "") -> None:
        png, pdf = io.BytesIO(), io.BytesIO()
        if engine := figure.get_layout_engine():  # once, where each savefig would draw twice for it
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        files = {"pdf": pdf.getvalue(), "png": png.getvalue(), "csv": csv_text(data).encode()}
        self.blocks.append(Block(caption, self._unused(name), files, inches=figure.get_figwidth()))

    def table(
        self, name: str, shown: pd.DataFrame, caption: str = "", data: pd.DataFrame | None = None
    ) -> None:
        cells = cells_of(shown)
        texts = {"md": markdown(cells), "tex": latex(cells), "csv": csv_text(shown if data is None else data)}
        files = {suffix: text.encode() for suffix, text in texts.items()}
        self.blocks.append(Block(caption, self._unused(name), files, cells))

    def _output(self, run: str) -> str | None:
        rows = self.results.store.select("SELECT output FROM runs WHERE key = ? AND status = 'ok'", run)
        return rows[0][0] if rows else None

    def _unused(self, name: str) -> str:
        """A figure and a table of one name would share a CSV file."""
        name = file_name(name)
        while any(block.name.casefold() == name.casefold() for block in self.blocks):
            name += "_"
        return name


def file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text)[:100]


def load_section(folder: str | Path, experiment: str) -> Section:
    """For a notebook or a script: one experiment's stored results."""
    results = Results(Store.open(Path(folder)))
    require_choice("experiment", experiment, results.layouts)
    return Section(results, experiment)
