"""A result as HTML: a whole page, or a fragment for a notebook."""

from collections.abc import Iterable
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from coco.detection import Witness
from coco.outputs import colours, findings, plots, summary
from coco.outputs.diagram import Diagram
from coco.outputs.drawing import inline_svg
from coco.outputs.result_data import ResultData
from coco.wording import counted

PAGE_ROWS, NOTEBOOK_ROWS = 1_000, 50  # of any one list
PLOTTED_FINDINGS, PLOTTED_WITNESSES = 8, 6  # drawing is slow, so the rest are in words only
TEMPLATES = Environment(
    loader=PackageLoader("coco.outputs"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(summary=summary, words=findings, colours=colours, plots=plots, counted=counted)


def page(result: ResultData) -> str:
    """Return a page that needs no other file."""
    return _render("page.html.jinja", result, PAGE_ROWS)


def fragment(result: ResultData) -> str:
    """Return the body of the page, with shorter lists."""
    return _render("result.html.jinja", result, NOTEBOOK_ROWS)


def _render(template: str, result: ResultData, most: int) -> str:
    """Return the filled template, with at most `most` entries in each list."""
    detection, diagram = result.detection, Diagram.of(result)
    names = plots.plotted_variables(result, diagram)
    batch, batch_plot = summary.batch_effect(result), ""
    if batch:
        shares, effects = detection.context_effects or {}, detection.pooling_effects or ()
        batch_plot = inline_svg(plots.batch_figure(shares, effects))
    return TEMPLATES.get_template(template).render(
        result=result,
        most=most,
        version=version("coco-confounding"),
        graph=inline_svg(plots.graph_figure(diagram, names)),
        batch=batch,
        batch_plot=batch_plot,
        shifts=plots.plotted_shifts(result, names),
        flagged=set().union(*detection.flagged),
        witness_plot=_witness_plot,
    )


def _witness_plot(witnesses: Iterable[Witness], position: int) -> str:
    """Return the witnesses of the finding at this position as SVG, or nothing if it is too far down."""
    drawn = [witness for witness in witnesses if witness.points][:PLOTTED_WITNESSES]
    if not drawn or position > PLOTTED_FINDINGS:
        return ""
    return inline_svg(plots.witness_figure(drawn, plots.page_figure))
