"""Write docs/api.md from the docstrings of everything that `coco` exports. `make docs` runs this."""

import inspect
from pathlib import Path
from typing import Any

from docstring_parser import DocstringStyle, parse

import coco

PAGE = Path(__file__).with_name("api.md")
OPENING = (
    "# API reference\n\n`make docs` writes this page from the docstrings, and the tests run its examples."
)


def reference() -> str:
    """Return the page: the functions first, then the result, then the other classes."""
    names = dict.fromkeys(["detect", "shift_pvalues", "Result", *coco.__all__])
    blocks = [OPENING]
    for name in names:
        blocks += _entry(f"## coco.{name}", getattr(coco, name))
        if name == "Result":
            blocks += _members(coco.Result)
    return "\n\n".join(blocks) + "\n"


def _members(owner: type) -> list[str]:
    public = {name: member for name, member in inspect.getmembers(owner) if not name.startswith("_")}
    properties = [(name, inspect.getdoc(p)) for name, p in public.items() if isinstance(p, property)]
    blocks = [_table("Property", properties)]
    for name, member in public.items():
        if inspect.isfunction(member):
            blocks += _entry(f"### {owner.__name__}.{name}", member)
    return blocks


def _entry(heading: str, item: Any) -> list[str]:
    docstring = parse(inspect.getdoc(item), DocstringStyle.NUMPYDOC)
    blocks = [heading, _call(item), docstring.short_description, docstring.long_description]
    if docstring.params:
        rows = [(p.arg_name, _sentence(p.type_name, p.description)) for p in docstring.params]
        blocks.append(
            _table("Attribute" if docstring.params[0].args[0] == "attribute" else "Parameter", rows)
        )
    if docstring.returns:
        blocks.append(f"Returns {_sentence(docstring.returns.type_name, docstring.returns.description)}")
    blocks += [f"Raises {_sentence(error.type_name, error.description)}" for error in docstring.raises]
    examples = inspect.getdoc(item).partition("Examples\n--------\n")[2]
    for paragraph in examples.split("\n\n"):
        blocks.append(f"```pycon\n{paragraph}\n```" if paragraph.startswith(">>>") else paragraph)
    return [block for block in blocks if block]


def _call(item: Any) -> str:
    """Return the signature without annotations, or nothing for what users never call."""
    if item in (coco.Result, coco.InputError):
        return ""
    parameters = inspect.signature(item).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return f"`{item.__name__}{inspect.Signature(bare)}`"


def _sentence(kind: str | None, description: str | None) -> str:
    return " ".join(filter(None, [kind and f"*{kind}*.", description]))


def _table(title: str, rows: list[tuple[str, str]]) -> str:
    lines = [f"| `{name}` | {' '.join(text.split())} |" for name, text in rows]
    return "\n".join([f"| {title} | Meaning |", "|---|---|", *lines])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
