"""How a method looks and is named, the same in every figure and table of a report."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from coco.outputs.escape import for_plot

# Paul Tol's colours for colour-blind readers, apart from those that the built-in methods take.
SPARE_COLOURS = ("#EE3377", "#CC3311", "#663333", "#997700", "#6699CC", "#EE99AA", "#117733", "#225555")
# Markers and dashes tell lines apart in grey. Dots are kept for chance.
MARKERS = "osD^vP<>d*X"
DASHES = ("-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2, 1)), (0, (9, 1.5)), (0, (4, 1, 1, 1, 1, 1)))
GREY = "#777777"  # for chance
FLOOR = "chance"  # stands in for a chance baseline where none was run

TITLES = {
    "f1": "F1",
    "mcc": "MCC",
    "precision": "Precision",
    "recall": "Recall (TPR)",
    "fpr": "FPR",
    "auroc": "AUROC",
    "average_precision": "Average precision",
    "edge_f1": "F1 of causal edges",
    "set_agreement": "Agreement of sets",
    "abstention_rate": "Share undecided",
    "alarm": "Share with an alarm",
    "look_alike_named": "Look-alike named",
    "look_alike_false": "Look-alike wrongly named",
    "seconds": "Seconds",
    "cpu_seconds": "CPU seconds",
    "peak_mb": "Peak MB",
    "n_contexts": "Contexts",
    "n_variables": "Variables",
    "n_latents": "Confounders",
    "n_rows": "Rows per context",
    "observed_shifts": "Observed shifts",
    "latent_shifts": "Latent shifts",
    "edge_probability": "Edge probability",
    "protocol": "Protocol",
    "graph": "Graph",
    "hide": "Hidden variable",
    "panel": "Panel",
    "case": "Case",
    "method": "Method",
    "metric": "Metric",
}


@dataclass(frozen=True)
class Style:
    """The label and the look of one method."""

    label: str
    colour: str
    marker: str = "o"
    dashes: Any = "-"
    oracle: bool = False
    chance: bool = False
    given: str = ""  # what the method had besides the data, such as "the DAG"

    @property
    def full_label(self) -> str:
        """Return the label, with what the method was given."""
        return f"{self.label}, given {self.given}" if self.given and not self.chance else self.label

    @property
    def heading(self) -> str:
        """Return the same in two lines, as the title of a panel."""
        return for_plot(f"{self.label}\ngiven {self.given}")


def title(column: str) -> str:
    """Return the heading for a column of results.csv."""
    return TITLES.get(column, column)


def value_text(value: Any) -> str:
    """Return a setting's value as it is typed."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "none"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def styles_of(
    manifests: dict[str, dict[str, Any]], experiment: str, given: Mapping[str, str] | None = None
) -> dict[str, Style]:
    """Return the style of each method of one experiment, and of the chance floor."""
    groups = [manifest["methods"] for manifest in manifests.values()]
    markers = _assign(groups, lambda taken: min(MARKERS, key=taken.count))
    dashes = _assign(groups, lambda taken: min(DASHES, key=taken.count))
    own_colours = {name: look["colour"] for group in groups for name, look in group.items() if look["colour"]}
    colours = _assign(groups, _most_distant_colour, own_colours)
    methods = manifests[experiment]["methods"]
    labels = [look["label"] for look in methods.values()]
    styles = {}
    for name, look in methods.items():
        label = look["label"] if labels.count(look["label"]) == 1 else name
        if look["oracle"] and "oracle)" not in label:
            label += " (oracle)"
        styles[name] = Style(
            label,
            look["colour"] or colours[name],
            markers[name],
            ":" if look["chance"] else dashes[name],
            look["oracle"],
            look["chance"],
            (given or {}).get(name, ""),
        )
    return styles | {FLOOR: styles.get(FLOOR, Style("Chance (all pairs)", GREY, "", ":", chance=True))}


def _assign(
    groups: list[dict[str, Any]], choose: Callable[[list[Any]], Any], fixed: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Give each method one value. `choose` sees those of the methods that share an experiment with it."""
    chosen = dict(fixed or {})
    for name in (name for group in groups for name in group):
        if name not in chosen:
            beside = {other for group in groups if name in group for other in group}
            chosen[name] = choose([value for other, value in chosen.items() if other in beside])
    return chosen


def _most_distant_colour(taken: list[str]) -> str:
    """Return the spare colour that lies furthest, in RGB, from those that are taken."""

    def distance(colour: str) -> float:
        gaps = (math.dist(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:])) for other in taken)
        return min(gaps, default=0)

    return max(SPARE_COLOURS, key=distance)
