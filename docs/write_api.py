"""Write docs/api.md from the docstrings of everything that users call. `make docs` runs this."""

import inspect
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from docstring_parser import Docstring, DocstringStyle, parse

import coco

PAGE = Path(__file__).with_name("api.md")
OPENING = (
    "# API reference\n\n`make docs` writes this page from the docstrings. "
    "`help()` gives the parameters of each one-line entry, and an example for every entry."
)

# What `coco` exports is described in full, in this order.
EXPORTED = list(dict.fromkeys(["detect", "shift_pvalues", "Result", *coco.__all__]))
# What else the manual and the notebooks show gets one line, under these headings.
LISTED = {
    "Writing a method": [
        "coco.detector.Detector",
        "coco.detector.run_detector",
        "coco.data.MultiContextData",
        "coco.data.MultiContextData.from_arrays",
        "coco.data.MultiContextData.column",
        "coco.data.MultiContextData.to_frame",
        "coco.graph.Graph",
        "coco.knowledge.Knowledge",
        "coco.knowledge.Need",
        "coco.detection.Detection",
        "coco.detection.Finding",
        "coco.errors.require_level",
    ],
    "Generating and scoring data": [
        "synth.dataset.Dataset",
        "coco.knowledge.Truth",
        "coco.knowledge.pairs_within",
        "coco.metrics.evaluate",
        "synth.eq3.Eq3",
        "synth.families.Family",
        "synth.small_graphs.SmallGraph",
        "synth.binary_er.BinaryErdosRenyi",
        "synth.hard_interventions.HardInterventions",
        "synth.linear.Serial",
        "experiments.harness.sachs.Sachs",
    ],
    "Parts of the published methods": [
        "coco.partitions.labelled",
        "coco.agreement.mutual_information",
        "coco.agreement.z_test",
        "coco.sets.joint_test",
        "baselines.cnf.joint.cnf1_set_score",
        "baselines.cnf.joint.cnf2_set_score",
        "baselines.cnf.joint.cnf1_criterion",
        "baselines.cnf.joint.cnf2_criterion",
        "baselines.fci.FciPooled",
    ],
    "Experiments and reports": [
        "experiments.cli.main",
        "experiments.report.section.load_section",
        "experiments.report.section.Section",
        "experiments.report.statistics.means",
        "experiments.report.comparison.method_table",
        "experiments.report.drawing.house_style",
        "experiments.paper.illustrations.cause_and_confounder",
        "experiments.paper.reports.fig1.picture",
    ],
}


def reference() -> str:
    """Return the page."""
    blocks = [OPENING]
    for name in EXPORTED:
        blocks += _entry(name, getattr(coco, name))
    for heading, names in LISTED.items():
        blocks += [f"## {heading}", "\n".join(_line(name, resolve_name(name)) for name in names)]
    return "\n\n".join(blocks) + "\n"


def docstring_of(item: Any) -> Docstring:
    """Return the parts of a numpydoc docstring."""
    return parse(inspect.getdoc(item), DocstringStyle.NUMPYDOC)


def result_members() -> dict[str, Any]:
    """Return the public properties of a result, and then its methods."""
    members = [(name, member) for name, member in inspect.getmembers(coco.Result) if name[0] != "_"]
    properties = {name: member for name, member in members if isinstance(member, property)}
    return properties | {name: member for name, member in members if inspect.isfunction(member)}


def _entry(name: str, item: Any) -> list[str]:
    """Return the paragraphs that describe a function or a class in full."""
    docstring = docstring_of(item)
    blocks = [f"## coco.{name}"]
    if item not in (coco.Result, coco.InputError):  # users never build these
        blocks.append(f"`{name}{_signature(item)}`")
    blocks += [docstring.short_description, docstring.long_description]
    bullets = [f"- `{p.arg_name}`: {_described(p.type_name, p.description)}" for p in docstring.params]
    if item is coco.Result:
        bullets += [_line(*member) for member in result_members().items()]
    blocks.append("\n".join(bullets))
    if docstring.returns:
        blocks.append(f"Returns {_described(docstring.returns.type_name, docstring.returns.description)}")
    blocks += [f"Raises {_described(error.type_name, error.description)}" for error in docstring.raises]
    if inspect.isfunction(item):
        for paragraph in inspect.getdoc(item).partition("Examples\n--------\n")[2].split("\n\n"):
            blocks.append(f"```pycon\n{paragraph}\n```" if paragraph.startswith(">>>") else paragraph)
    return [block for block in blocks if block]


def _line(name: str, item: Any) -> str:
    """Return a bullet with the name, a function's parameters, and the first line of the docstring."""
    signature = _signature(item) if inspect.isroutine(item) else ""
    return f"- `{name}{signature}`: {docstring_of(item).short_description}"


def _signature(item: Any) -> inspect.Signature:
    """Return the signature without annotations."""
    parameters = inspect.signature(item).parameters.values()
    return inspect.Signature([p.replace(annotation=p.empty) for p in parameters if p.name != "self"])


def _described(kind: str | None, description: str | None) -> str:
    """Return a type in italics and its description, on one line."""
    words = (description or "").split()
    return " ".join([f"*{kind}*.", *words] if kind else words)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
