"""A result as HTML: a whole page, or a fragment for a notebook."""

from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

import coco
from coco.outputs import shown, summary
from coco.outputs.drawing import inline_svg
from coco.outputs.plots import graph_figure
from coco.wording import counted, listed

if TYPE_CHECKING:
    from coco.result import Result

PAGE_ROWS, NOTEBOOK_ROWS = 1_000, 50  # of any one list


def page(result: "Result") -> str:
    return _render("page.html.jinja", result, PAGE_ROWS)


def fragment(result: "Result") -> str:
    return _render("result.html.jinja", result, NOTEBOOK_ROWS)


def _render(template: str, result: "Result", most: int) -> str:
    shifts = result.shifts
    names = [name for name in shown.shown_variables(result) if name in shifts.index]
    return (
        _templates()
        .get_template(template)
        .render(
            result=result,
            most=most,
            version=coco.__version__,
            graph=inline_svg(graph_figure(result)),
            shifts={name: shifts.loc[name].tolist() for name in names},
            flagged={name for pair in result.detection.flagged for name in pair},
        )
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("coco.outputs"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(summary=summary, shown=shown, counted=counted, listed=listed)
    return templates
