import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ABOVE_ALL = {"experiments", "conf", "hydra", "omegaconf"}
FORBIDDEN = {"coco": {"baselines", "synth"}, "baselines": {"synth"}, "synth": {"baselines"}}


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_run_one_way(package):
    imported = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                imported |= {name.partition(".")[0] for name in names}
    assert "numpy" in imported
    assert not imported & (FORBIDDEN[package] | ABOVE_ALL)
