"""`coco check`: the contract tests, on a built-in or a user's method."""

import argparse
import inspect
from importlib import import_module
from pathlib import Path

from coco.errors import InputError
from coco.wording import counted, listed
from experiments.harness.config.folders import add_config_dir, search_path, use_folders

BROKEN = 1


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="coco check", description="Test that a method keeps the promises that experiments rely on."
    )
    parser.add_argument(
        "method", metavar="METHOD", help="a name in conf/method, module.Class, or a Python file"
    )
    parser.add_argument("parameters", nargs="*", metavar="key=value", help="the method's parameters")
    parser.add_argument("--time-limit", type=float, default=60, metavar="SECONDS", help="for each check (60)")
    parser.add_argument("--memory-limit", type=float, default=4, metavar="GB", help="for each check (4)")
    add_config_dir(parser)
    arguments = parser.parse_intermixed_args(argv)

    from omegaconf import OmegaConf

    from coco.outputs.escape import for_terminal
    from experiments.harness.config.catalogue import Catalogue
    from experiments.harness.config.groups import as_input_error, plain
    from experiments.harness.contract import Subject, breaches
    from experiments.harness.run.supervisor import Limits

    catalogue = Catalogue(use_folders(arguments.config_dir))
    name = _class_in(Path(arguments.method)) if arguments.method.endswith(".py") else arguments.method
    with as_input_error():
        parameters = plain(OmegaConf.from_dotlist(arguments.parameters))
    method = catalogue.method(name, parameters)
    limits, failed = Limits(arguments.time_limit, arguments.memory_limit), 0
    for promise, breach in breaches(Subject(method.detector, method.knowledge), search_path(), limits):
        print(
            for_terminal(f"FAILED  {promise}\n        {breach}") if breach else f"ok      {promise}",
            flush=True,
        )
        failed += bool(breach)
    print(f"{name} fails {counted(failed, 'check')}." if failed else f"{name} keeps the contract.")
    return BROKEN if failed else 0


def _class_in(file: Path) -> str:
    from experiments.harness.config.folders import import_from

    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    import_from([str(file.resolve().parent)])
    try:
        module = import_module(file.stem)
    except Exception as error:
        raise InputError(f"Cannot import {file}: {type(error).__name__}: {error}") from error
    classes = inspect.getmembers(module, inspect.isclass)
    names = [
        f"{file.stem}.{name}"
        for name, kind in classes
        if kind.__module__ == file.stem and hasattr(kind, "detect")
    ]
    if len(names) != 1:
        advice = f"Name one of {listed(names)}." if names else "It needs a class with a method `detect`."
        raise InputError(f"{file} holds {counted(len(names), 'method')}. {advice}")
    return names[0]
