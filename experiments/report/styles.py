"""How a method looks and is named, the same in every figure and table of a report."""

from dataclasses import dataclass
from typing import Any

# Paul Tol's colours for colour-blind readers, apart from those that the built-in methods take.
SPARE_COLOURS = ("#EE3377", "#117733", "#997700", "#44AA99", "#AA4499", "#CC3311", "#6699CC", "#663333")
MARKERS = "osD^v<>ph"
VARIANT_DASHES = ("-", "-.", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 1.5)))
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
    label: str
    colour: str
    marker: str = "o"
    dashes: Any = "-"
    oracle: bool = False
    chance: bool = False


def title(column: str) -> str:
    return TITLES.get(column, column)


def value_text(value: Any) -> str:
    """A setting's value as it is typed."""
    if value is None or value != value:
        return "none"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def styles_of(layouts: dict[str, dict[str, Any]], experiment: str) -> dict[str, Style]:
    """Variants share their method's colour, and differ in marker and dashes."""
    everywhere = {name: shown for layout in layouts.values() for name, shown in layout["methods"].items()}
    markers = {name: MARKERS[index % len(MARKERS)] for index, name in enumerate(everywhere)}
    uncoloured = list(
        dict.fromkeys(
            name
            for layout in layouts.values()
            for name, shown in layout["methods"].items()
            if not shown["colour"]
        )
    )
    methods = layouts[experiment]["methods"]
    labels = [shown["label"] for shown in methods.values()]
    styles: dict[str, Style] = {}
    for name, shown in methods.items():
        colour = shown["colour"] or SPARE_COLOURS[uncoloured.index(name) % len(SPARE_COLOURS)]
        label = shown["label"] if labels.count(shown["label"]) == 1 else name
        alike = sum(style.colour == colour for style in styles.values())
        dashes = ":" if shown["chance"] else "--" if shown["oracle"] else VARIANT_DASHES[alike % 4]
        if shown["oracle"] and "oracle)" not in label:
            label += " (oracle)"
        styles[name] = Style(label, colour, markers[name], dashes, shown["oracle"], shown["chance"])
    return styles | {FLOOR: styles.get(FLOOR, Style("Chance (all pairs)", "#777777", "", ":", chance=True))}
