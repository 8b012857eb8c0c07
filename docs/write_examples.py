"""Run the notebooks and store their outputs, and draw docs/result.png. `make docs` runs this."""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

import coco
from experiments.cli import main

DOCS = Path(__file__).resolve().parent
NOTEBOOKS = sorted((DOCS.parent / "notebooks").glob("*.ipynb"))


def executed(path: Path) -> nbformat.NotebookNode:
    """Return the notebook with fresh outputs. It runs in an empty folder, which the outputs do not name."""
    notebook = nbformat.read(path, 4)
    metadata = dict(notebook.metadata)
    with TemporaryDirectory() as root:
        folder = Path(root, "notebooks")
        folder.mkdir()
        # A socket file, because parallel tests can race for a free port.
        kernel = AsyncKernelManager(transport="ipc", ip="kernel")
        with chdir(folder):
            client = NotebookClient(notebook, kernel, timeout=300, record_timing=False, coalesce_streams=True)
            client.execute(cleanup_kc=True)
        notebook.metadata = metadata
        return nbformat.reads(nbformat.writes(notebook).replace(str(Path(root).resolve()), ".."), 4)


def draw_demo() -> None:
    """Draw the result on the table that `coco simulate` writes."""
    with TemporaryDirectory() as folder, chdir(folder):
        main(["simulate", "--out", "."])
        coco.detect("data.csv", "context", "graph.csv").plot().savefig(DOCS / "result.png", dpi=110)


if __name__ == "__main__":
    draw_demo()
    for notebook_path in NOTEBOOKS:
        nbformat.write(executed(notebook_path), notebook_path)
