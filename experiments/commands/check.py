"""`coco check`: run the contract tests on a built-in or a user's method or generator."""

import argparse
import inspect
from importlib import import_module
from pathlib import Path

from coco.errors import InputError
from coco.wording import counted, listed
from experiments.cli import FAILED
from experiments.commands.settings import parse_settings
from experiments.harness.config.folders import add_config_dir, import_from, search_path, use_folders


def main(argv: list[str]) -> int:
    """Run the command, and return its exit status."""
    arguments = _parser().parse_intermixed_args(argv)
    # Imported late, so that help and usage errors come at once.
    from coco.outputs.escape import for_terminal
    from experiments.harness.check import checking, generators, methods
    from experiments.harness.config.catalogue import Catalogue
    from experiments.harness.config.experiment import Limits

    catalogue = Catalogue(use_folders(arguments.config_dir))
    name = _class_in(Path(arguments.name)) if arguments.name.endswith(".py") else arguments.name
    parameters = parse_settings(arguments.parameters)
    limits = Limits(arguments.time_limit, arguments.memory_limit)
    if catalogue.is_generator(name):
        _, generator = catalogue.generator({"use": name, **parameters})
        results = checking.run_checks(generator, generators.CHECKS, search_path(), limits)
    else:
        method = catalogue.method(name, parameters)
        subject = methods.MethodUnderTest(method.detector, method.knowledge)
        results = checking.run_checks(subject, methods.CHECKS, search_path(), limits)
    failed = 0
    for requirement, problem in results:
        line = f"FAILED  {requirement}\n        {problem}" if problem else f"ok      {requirement}"
        print(for_terminal(line), flush=True)
        failed += bool(problem)
    print(f"{name} fails {counted(failed, 'check')}." if failed else f"{name} keeps the contract.")
    return FAILED if failed else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coco check",
        description="Test that a method or a generator meets the requirements that experiments rely on.",
    )
    add = parser.add_argument
    add(
        "name", metavar="NAME", help="a name in conf/method or conf/generator, module.Class, or a Python file"
    )
    add("parameters", nargs="*", metavar="key=value", help="its parameters")
    add("--time-limit", type=float, default=60, metavar="SECONDS", help="for each check (60)")
    add("--memory-limit", type=float, default=4, metavar="GB", help="for each check (4)")
    add_config_dir(parser)
    return parser


def _class_in(file: Path) -> str:
    """Return the file's one method as `module.Class`, or its one generator if it has no method."""
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    import_from([str(file.resolve().parent)])
    try:
        module = import_module(file.stem)
    except Exception as error:
        raise InputError(f"Cannot import {file}: {type(error).__name__}: {error}") from error
    classes = inspect.getmembers(module, lambda item: inspect.isclass(item) and item.__module__ == file.stem)
    for kind, function in (("method", "detect"), ("generator", "sample")):
        names = [f"{file.stem}.{name}" for name, found in classes if hasattr(found, function)]
        if len(names) == 1:
            return names[0]
        if names:
            raise InputError(f"{file} holds {counted(len(names), kind)}. Name one of {listed(names)}.")
    raise InputError(f"{file} needs a class with `detect`, for a method, or with `sample`, for a generator.")
