"""What all figures share: fonts and labels for users' names, and the conversion to SVG for a page."""

import io
import re
import warnings
from functools import cache
from textwrap import fill

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

from coco.outputs.escape import for_plot

_OTHER_SCRIPTS = re.compile(
    r"Noto Sans (CJK [A-Z]+|Arabic|Hebrew|Devanagari|Thai)|WenQuanYi Zen Hei|Droid Sans Fallback"
    r"|Microsoft YaHei|Malgun Gothic|Nirmala UI|PingFang SC|Arial Unicode MS"
)


@cache
def fonts() -> list[str]:
    """Return Matplotlib's own font, then the installed ones that have the scripts it lacks."""
    installed = font_manager.fontManager.get_font_names()
    return ["DejaVu Sans", *sorted(filter(_OTHER_SCRIPTS.fullmatch, installed))]


def caption(name: str, width: int, lines: int = 1) -> str:
    """Return a name as a label. A long one loses its middle, since names often differ only at the end."""
    room = width * lines
    if len(name) > room:
        name = f"{name[: room // 2]}…{name[-(room // 2 - 1) :]}"
    return for_plot(fill(name, width, break_on_hyphens=False))


def inline_svg(figure: Figure) -> str:
    """Return the figure as SVG for a page. The browser draws the text, with whatever font a script needs."""
    stream = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "coco"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(stream, format="svg", bbox_inches="tight", metadata=no_metadata)
    markup = stream.getvalue()
    root, content = markup[markup.index("<svg") :].split(">", 1)
    return re.sub(r' xmlns[:\w]*="[^"]*"', "", root) + ">" + content
