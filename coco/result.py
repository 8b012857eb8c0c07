"""The result that `coco.detect` returns."""

import json
import os
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from coco.errors import InputError, require_count
from coco.outputs import tables, terminal
from coco.outputs.escape import csv_text
from coco.outputs.findings import distinct_tests
from coco.outputs.folder import RESULT_FILES, write_files
from coco.outputs.result_data import ResultData

# What draws is imported on first use, since Matplotlib and networkx are slow to load.
if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

    from coco.outputs.diagram import Diagram


class Result(ResultData):
    """A method's answer on one table, which can be printed, plotted and saved.

    It holds none of the table's rows. What the method does not give is None, or an empty DataFrame.

    Attributes
    ----------
    method : str
        The method's name.
    variables : list of str
        The variables that were used, in the table's order.
    rows : dict
        The number of rows used in each context.

    Examples
    --------
    >>> result = coco.detect(table, context="site", graph=[("a", "b")])
    >>> print(str(result).splitlines()[0])
    Of 3 pairs, 1 seems confounded, ...
    """

    @property
    def pairs(self) -> pd.DataFrame:
        """Every unordered pair once: a, b, score, pvalue, confounded, and why it could not be judged."""
        return tables.pair_table(self.detection)

    @property
    def groups(self) -> list[list[str]] | None:
        """The sets of variables that share a hidden cause."""
        groups = self.detection.groups
        return None if groups is None else [list(group) for group in groups]

    @property
    def explanations(self) -> list[dict[str, Any]] | None:
        """What accounts for the failed tests: kind, variables, seen and rivals."""
        return self._explanations(evidence=False)

    @property
    def question(self) -> dict[str, Any] | None:
        """The treatment, outcome, verdict and pvalue."""
        answer = self.detection.question
        if answer is None:
            return None
        return {
            "treatment": answer.treatment,
            "outcome": answer.outcome,
            "verdict": answer.verdict,
            "pvalue": None if answer.pvalue is None else float(answer.pvalue),
        }

    @property
    def context_effects(self) -> dict[str, float] | None:
        """The share of each variable's variance that lies between contexts."""
        shares = self.detection.context_effects
        return None if shares is None else dict(shares)

    @property
    def pooling_effects(self) -> pd.DataFrame:
        """The pairs whose correlation differs when the contexts are pooled: a, b, pooled and within."""
        effects = self.detection.pooling_effects or ()
        return pd.DataFrame(map(asdict, effects), columns=["a", "b", "pooled", "within"])

    @property
    def partitions(self) -> dict[str, list[list[str]]] | None:
        """For each variable, the groups of contexts in which its mechanism is the same."""
        found = self.detection.partitions
        return None if found is None else {name: [list(group) for group in found[name]] for name in found}

    @property
    def shifts(self) -> pd.DataFrame:
        """Variables × contexts: 0 for a variable's most common mechanism, and 1, 2, … for its others."""
        return tables.shift_table(self.detection, self.contexts)

    def to_dict(self, *, full: bool = False) -> dict[str, Any]:
        """Return the object that `coco detect --json` prints.

        Parameters
        ----------
        full : bool
            Add the evidence, the notes and how the method was run, as in the saved result.json.

        Returns
        -------
        dict
            What a method lacks is None.

        Examples
        --------
        >>> result.to_dict()["groups"]
        [['b', 'c']]
        """
        answer = {
            "method": self.method,
            "variables": list(self.variables),
            "contexts": self.contexts,
            "pairs": tables.pair_records(self.detection, evidence=full),
            "groups": self.groups,
            "partitions": self.partitions,
            "explanations": self._explanations(evidence=full),
            "context_effects": self.context_effects,
            "question": self.question,
        }
        if not full:
            return answer
        asked, answered = self.knowledge.question, self.detection.question
        if asked and answered:
            answer["question"] = asdict(asked) | asdict(answered)
        effects = self.detection.pooling_effects
        return answer | {
            "pooling_effects": None if effects is None else list(map(asdict, effects)),
            "graph": self.graph and [list(edge) for edge in sorted(self.graph.edges)],
            "rows": dict(self.rows),
            "notes": self.notes,
            "assumptions": self.assumptions,
            "pvalues_corrected": self.corrected,
            "settings": self.settings,
            "seed": self.seed,
            "version": version("coco-confounding"),
        }

    def to_json(self, *, full: bool = False) -> str:
        """Return `to_dict` as JSON text.

        Parameters
        ----------
        full : bool
            As for `to_dict`.

        Returns
        -------
        str

        Examples
        --------
        >>> result.to_json()
        '{"method": "coco_plus", ...}'
        """
        return json.dumps(self.to_dict(full=full), allow_nan=False, indent=1 if full else None, default=float)

    def to_html(self) -> str:
        """Return the report as a page that needs no other file and no network.

        Returns
        -------
        str

        Examples
        --------
        >>> result.to_html().splitlines()[0]
        '<!DOCTYPE html>'
        """
        from coco.outputs.page import page

        return page(self)

    def to_networkx(self) -> "nx.DiGraph":
        """Return the graph with its hidden causes, for DoWhy or another program that estimates effects.

        Returns
        -------
        networkx.DiGraph
            A hidden cause is a node with `observed="no"`. Each edge has an `origin`: "given", "learned",
            "assumed" by the question, or "hidden". A pair that could not be judged gets no hidden cause.

        Raises
        ------
        InputError
            If the method was given no DAG and learned none.

        Examples
        --------
        >>> sorted(result.to_networkx().edges)
        [('H1', 'b'), ('H1', 'c'), ('a', 'b')]
        """
        return self._diagram().to_networkx()

    def to_dot(self) -> str:
        """Return the graph with its hidden causes as DOT text. Learned edges are dashed.

        Returns
        -------
        str

        Examples
        --------
        >>> '"H1" -> "b";' in result.to_dot()
        True
        """
        return self._diagram().to_dot()

    def to_dagitty(self) -> str:
        """Return the graph with its hidden causes as dagitty text, with the exposure and outcome marked.

        Returns
        -------
        str

        Examples
        --------
        >>> '"H1" [latent]' in result.to_dagitty()
        True
        """
        return self._diagram().to_dagitty()

    def plot(self) -> "Figure":
        """Draw the graph with its hidden causes, beside the shifts by context or the batch effect.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> result.plot().savefig("hidden-causes.png")
        """
        from coco.outputs.plots import overview

        return overview(self)

    def plot_witnesses(self, most: int = 12) -> "Figure":
        """Draw the failed test that puts each variable into a finding.

        Parameters
        ----------
        most : int
            The largest number of panels.

        Returns
        -------
        matplotlib.figure.Figure

        Raises
        ------
        InputError
            If nothing was found, or the method gives no witnesses.

        Examples
        --------
        >>> result.plot_witnesses().savefig("witnesses.png")
        """
        from coco.outputs.plots import users_figure, witness_figure

        require_count("most", most, 1)
        tests = distinct_tests(w for e in self.detection.explanations or () for w in e.witnesses)
        witnesses = [witness for witness in tests if witness.points][:most]
        if not witnesses:
            raise InputError("There is no witness to plot: nothing was found, or the method gives none.")
        return witness_figure(witnesses, users_figure)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write report.html, result.json, pairs.csv, shifts.csv, graph.dot and graph.dagitty.

        Parameters
        ----------
        folder : path
            It is made if it does not exist.
        overwrite : bool
            Allow replacing these files. Otherwise nothing is written if one of them exists.

        Examples
        --------
        >>> result.save("answer")
        """
        diagram = self._diagram()
        texts = (
            csv_text(tables.pair_table(self.detection, evidence=True)),
            csv_text(self.shifts.reset_index(allow_duplicates=True)),
            self.to_json(full=True) + "\n",
            self.to_html(),
            diagram.to_dot(),
            diagram.to_dagitty(),
        )
        write_files(
            Path(folder).expanduser(), dict(zip(RESULT_FILES, texts, strict=True)), overwrite=overwrite
        )

    def _explanations(self, *, evidence: bool) -> list[dict[str, Any]] | None:
        """Return the explanations as dictionaries, with their witnesses if `evidence` is set."""
        found = self.detection.explanations
        if found is None:
            return None
        return [tables.explanation_record(one, evidence=evidence) for one in found]

    def _diagram(self) -> "Diagram":
        from coco.outputs.diagram import Diagram

        return Diagram.of(self)

    def __repr__(self) -> str:
        return terminal.as_text(self)

    def _repr_html_(self) -> str:
        from coco.outputs.page import fragment

        return fragment(self)
