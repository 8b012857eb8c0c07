"""The installed product, away from the checkout.

Each environment is new and holds only this distribution. It borrows the dependencies of the environment
that runs the tests, so that no network is needed; another test checks that all of them are declared.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ("baselines", "coco", "conf", "experiments", "synth")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
BROUGHT_ALONG = {"omegaconf", "pyyaml", "distributed"}  # by hydra-core and dask[distributed]
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")


def run(*words, cwd):
    environment = {name: value for name, value in os.environ.items() if not re.match("PYTHONPATH|GIT_", name)}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy, since building leaves files behind."""
    copy = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, copy / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture
def scripts(tmp_path):
    places = sysconfig.get_paths("venv", vars={"base": tmp_path / "env", "platbase": tmp_path / "env"})
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    Path(places["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Path(places["scripts"])


def check_commands(scripts, folder):
    """In a folder whose own packages have our names."""
    for name in ("conf", "experiments"):
        (folder / name).mkdir(parents=True)
        (folder / name / "__init__.py").write_text("raise RuntimeError('the wrong package')")
    (folder / "conf" / "config.yaml").write_text("unrelated: true")
    home = run(scripts / "python", "-P", "-c", "import coco; print(coco.__file__)", cwd=folder)
    assert Path(home).is_relative_to(scripts.parent)

    coco = scripts / "coco"
    run(coco, "simulate", "--out", ".", "n_rows=50", cwd=folder)
    detect = (
        "detect",
        "data.csv",
        "--context",
        "context",
        "--graph",
        "graph.csv",
        "--json",
        "--out",
        "found",
    )
    assert len(json.loads(run(coco, *detect, cwd=folder))["pairs"]) == 10
    assert "<svg" in (folder / "found" / "report.html").read_text(encoding="utf-8")
    sweep = ("experiment=sweep", "methods=[coco]", "generator.n_rows=50", "repetitions=1", "jobs=1")
    run(coco, "run", *sweep, "out=swept", cwd=folder)
    assert (folder / "swept" / "report.html").is_file()


def test_the_wheel(source, scripts, tmp_path):
    files = {path.relative_to(source).as_posix() for path in source.glob("*/**/*") if path.is_file()}
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, cwd=source)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files
    assert "coco/py.typed" in files
    run(scripts / "python", "-m", "pip", "install", *OFFLINE, "--ignore-installed", wheel, cwd=tmp_path)
    check_commands(scripts, tmp_path / "work")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url(source, scripts, tmp_path):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    settings = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    run("git", *settings, "commit", "-m", "Snapshot", cwd=source)
    url = f"git+{source.as_uri()}"
    run(scripts / "python", "-m", "pip", "install", *OFFLINE, "--ignore-installed", url, cwd=tmp_path)
    check_commands(scripts, tmp_path / "work")


def test_every_imported_library_is_declared():
    imported = set()
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        if path.read_bytes().startswith(b"# /// script"):  # it declares an environment of its own
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    extras = PROJECT["optional-dependencies"]
    lines = [*PROJECT["dependencies"], *extras["dask"], *extras["slurm"], *extras["arena"]]
    declared = {re.match(r"[\w-]+", line)[0] for line in lines} | BROUGHT_ALONG
    providers = {"castle": ["gcastle"]} | packages_distributions()  # the extra `arena` may be absent
    undeclared = [
        name
        for name in imported - sys.stdlib_module_names - set(PACKAGES)
        if not declared & {provider.lower().replace("_", "-") for provider in providers.get(name, [name])}
    ]
    assert undeclared == []


def test_the_citation_names_this_version_and_both_papers():
    from omegaconf import OmegaConf

    citation = OmegaConf.load(ROOT / "CITATION.cff")
    assert citation.version == PROJECT["version"]
    assert [paper.authors[0]["family-names"] for paper in citation.references] == ["Mameche", "Reddy"]
