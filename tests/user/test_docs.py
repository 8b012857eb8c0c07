"""Runs the `coco` commands and Python examples of each page, top to bottom, in an empty folder.

A comment on the line before a block changes what is done with it:
    <!-- file: PATH -->           it is written to that file
    <!-- small: KEY=VALUE … -->   these settings go into each `coco run`, to make it quick
    <!-- not run: REASON -->      it is skipped
    <!-- printed: by WHAT -->     each of its lines but "…" is part of what the last command printed
"""

import io
import os
import re
import shlex
import subprocess
import sys
import textwrap
from contextlib import redirect_stdout
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(
    r"(?:<!-- *(file|small|not run|printed): *([^\n]*?) *-->\s*)?^( *)```(\w*)\n(.*?)^\3```", re.M | re.S
)
SMALL = "repetitions=1 jobs=1"


def steps(text):
    for directive, argument, _, language, indented in BLOCK.findall(text):
        code = textwrap.dedent(indented)
        if directive == "file":
            yield "file", (argument, code)
        elif directive == "not run":
            continue
        elif directive == "printed":
            yield "printed", code
        elif language == "python":
            yield "python", code
        elif language in ("sh", "bash", "shell", "console"):
            for line in code.replace("\\\n", " ").splitlines():
                if re.match(r"(\$ )?(\.venv/bin/)?coco ", line):
                    words = shlex.split(line.removeprefix("$ "), comments=True)[1:]
                    yield "coco", shrunk(words, argument) if words[0] == "run" else words


def shrunk(words, settings):
    small = {word.split("=")[0]: word for word in shlex.split(f"{SMALL} {settings}")}
    kept = [word for word in words if word.split("=")[0] not in small]
    first = next((at for at, word in enumerate(words) if "=" in word), None)
    return words if first is None else [*kept[:first], *small.values(), *kept[first:]]


def follow(page):
    from experiments.cli import main

    namespace = {"__name__": "__main__"}
    printed = io.StringIO()
    sys.path.append(str(Path.cwd()))
    for kind, step in steps(page.read_text(encoding="utf-8")):
        print(f"--- {kind}: {step}", flush=True)
        if kind == "file":
            Path(step[0]).parent.mkdir(parents=True, exist_ok=True)
            Path(step[0]).write_text(step[1], encoding="utf-8")
        elif kind == "python":
            exec(step, namespace)
        elif kind == "printed":
            words = " ".join(printed.getvalue().split())
            for line in step.splitlines():
                assert " ".join(line.replace("…", "").split()) in words, f"{line!r} is not in {words!r}"
        elif step[0] == "run" or {"--help", "--version"} & set(step):  # these end their process
            subprocess.run([Path(sys.executable).with_name("coco"), *step], check=True)
        else:
            with redirect_stdout(io.StringIO()) as printed:
                assert main(step) == 0


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if any(steps(page.read_text(encoding="utf-8")))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    done = subprocess.run(
        [sys.executable, __file__, page],
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "agg"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-4000:]


def test_blocks_are_found_and_shrunk():
    text = (
        "```sh\nmake quick\ncoco detect 'a b.csv' \\\n --json # why\n```\n"
        "<!-- small: seed=1 -->\n```console\n$ coco run -m experiment=x repetitions=50\n```\n"
        "<!-- not run: no cluster -->\n```sh\ncoco run experiment=y\n```\n"
        "<!-- file: m.py -->\n```python\nx = 1\n```\n"
        "```text\ncoco says\n```\n"
        "1. Then\n\n   ```python\n   y = 2\n   ```\n"
    )
    assert list(steps(text)) == [
        ("coco", ["detect", "a b.csv", "--json"]),
        ("coco", ["run", "-m", "repetitions=1", "jobs=1", "seed=1", "experiment=x"]),
        ("file", ("m.py", "x = 1\n")),
        ("python", "y = 2\n"),
    ]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


if __name__ == "__main__":
    follow(Path(sys.argv[1]))
