"""From experiments to the runs that they need, each named by a key that covers all it depends on."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from coco.errors import InputError, require_choice, unknown_name
from coco.knowledge import Need
from experiments.harness.config.catalogue import RESERVED, Catalogue, Method
from experiments.harness.config.experiment import Experiment, Point, Setting, flat, unflat
from experiments.harness.config.recipe import Recipe, cell, locate, parameters
from experiments.harness.run.fingerprint import Code, Fingerprints, digest, version_of
from experiments.harness.run.jobs import Job, Step
from experiments.harness.run.supervisor import Limits
from experiments.harness.run.tasks import Computation, Sample, Trial
from experiments.harness.store import RESULT_COLUMNS

MAX_RUNS, MAX_SETTINGS = 2_000_000, 50_000
NOT_AXES = ("experiment", "methods", "repetitions", "only", "jobs", "time_limit", "memory_limit")


@dataclass
class Plan:
    catalogue: Catalogue
    command: str = ""
    jobs: dict[str, Job] = field(default_factory=dict)
    layouts: dict[str, dict[str, Any]] = field(default_factory=dict)  # what a report needs of each experiment
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    _built: dict[str, Any] = field(default_factory=dict)
    _used: set[str] = field(default_factory=set)  # methods, and the variants that they build on
    _runs: int = 0

    def add(self, experiment: Experiment) -> None:
        """Raises InputError if any of its settings is impossible."""
        layout = self.layouts.setdefault(experiment.name, _layout(experiment, self.command))
        if experiment.report:
            locate(experiment.report)
        points = list(islice(experiment.all_points(self._listed_by), MAX_SETTINGS + 1))
        self._runs += sum(len(point.methods) * point.repetitions for point in points)
        if len(points) > MAX_SETTINGS or self._runs > MAX_RUNS:
            raise InputError(f"That is past the limit of {MAX_RUNS:,} runs or {MAX_SETTINGS:,} settings.")
        for point in points:
            if point.methods:
                self._add_point(experiment, point, layout)
        for name, spec in experiment.compute.items():
            if spec is not None:
                self._add_computation(experiment, name, spec, layout)
        if not layout["entries"] and not layout["computed"] and not experiment.report:
            raise InputError(f"Experiment {experiment.name!r} has nothing to run. Give it methods=[…].")
        if layout["reference"] and "reference" in experiment.typed:
            require_choice("reference", layout["reference"], layout["methods"])

    def check_used(self, experiment: Experiment) -> None:
        """A parameter of a method that never runs would be ignored, and a sweep over it show no effect."""
        for key in flat(experiment.typed):
            kind, *path = key.removeprefix("grid.").split(".")
            if kind == "method" and len(path) > 1 and path[0] not in self._used:
                raise InputError(f"{key} is set, but {path[0]} is not among the methods.")

    def _add_point(self, experiment: Experiment, point: Point, layout: dict[str, Any]) -> None:
        recipe, generator = self._generator(point.setting)
        _note(layout, getattr(generator, "notes", ()))
        swept = _swept(experiment)
        varied = {column(key): cell(point.setting[key]) for key in point.varied} | swept
        axes = list(varied) if point.case is None else ["case", *varied]
        layout["axes"][point.panel] = list(dict.fromkeys([*layout["axes"].get(point.panel, ()), *axes]))
        columns = {"panel": point.panel, "case": point.case, "generator": point.setting["generator.use"]}
        columns |= varied | {column(f"generator.{key}"): value for key, value in recipe.setting().items()}
        where = ", ".join(f"{axis}={columns[axis]}" for axis in axes)

        limits = Limits(experiment.time_limit, experiment.memory_limit)
        identity, files, code = recipe.identity(), recipe.files(), self._code(recipe, Sample)
        source = {"generator": identity, "parameters": recipe.setting()}
        seeds = [int(digest(experiment.seed, identity, index), 16) for index in range(point.repetitions)]
        datasets = [digest(seed, code.key, files) for seed in seeds]
        for index, (seed, dataset) in enumerate(zip(seeds, datasets, strict=True)):
            if dataset not in self.jobs:
                drawn = source | {"seed": experiment.seed, "repetition": index}
                self.jobs[dataset] = Job(Step(dataset, Sample(generator, seed), code, limits, "", drawn))

        for name, method in self._methods(point).items():
            if Need.TARGETS in method.detector.needs and getattr(generator, "targets", ...) is None:
                lack = f"{name} needs intervention targets (targets=FILE)"
                if "methods" in experiment.typed:
                    raise InputError(f"{lack}.")
                _note(layout, [f"{lack}, and was left out."])
                continue
            code = self._code(method.recipe, Trial)
            setting: dict[str, Any] = {"method": method.recipe.identity(), "knowledge": method.knowledge}
            chosen = digest(setting, method.recipe.files(), code.key)
            setting |= {"name": name, "parameters": method.recipe.setting()}
            runs = [digest(dataset, chosen) for dataset in datasets]
            for index, (seed, dataset, run) in enumerate(zip(seeds, datasets, runs, strict=True)):
                title = ", ".join(filter(None, (experiment.name, name, where, f"repetition {index}")))
                step = Step(run, Trial(method.detector, method.knowledge, seed), code, limits, title, setting)
                self.jobs[dataset].runs.setdefault(run, step)
            shown = {key: getattr(method, key) for key in ("label", "colour", "oracle", "chance")}
            layout["methods"].setdefault(name, shown)["oracle"] |= method.oracle
            described: dict[str, Any] = {
                "method": name,
                "parameters": json.dumps(setting["parameters"], ensure_ascii=False),
            }
            described |= {"knowledge": method.knowledge, "oracle": method.oracle, "seed": experiment.seed}
            layout["entries"].append({"columns": columns | described, "datasets": datasets, "runs": runs})

    def _add_computation(self, experiment: Experiment, name: str, spec: Any, layout: dict[str, Any]) -> None:
        recipe = self.catalogue.recipe("compute", spec if isinstance(spec, dict) else {"use": spec})
        seed, code = int(digest(experiment.seed, recipe.identity()), 16), self._code(recipe, Computation)
        key, task = (
            digest(seed, code.key, recipe.files()),
            Computation(recipe.target, recipe.keywords(), seed),
        )
        limits = Limits(experiment.time_limit, experiment.memory_limit)
        setting = {"compute": recipe.identity(), "seed": experiment.seed}
        step = Step(key, task, code, limits, f"{experiment.name}, {name}", setting)
        self.jobs.setdefault(key, Job(None, {key: step}))
        layout["computed"].append({"name": name, "columns": _swept(experiment), "run": key})

    def _generator(self, setting: Setting) -> tuple[Recipe, Any]:
        spec = unflat(_under("generator.", setting))
        return self._once(["generator", spec], lambda: self.catalogue.generator(spec))

    def _listed_by(self, setting: Setting, source: str) -> list[Any]:
        values = getattr(self._generator(setting)[1], source, None)
        if not isinstance(values, list | tuple):
            raise InputError(f"A grid needs a list of values, such as [1,2], not {source!r}.")
        return list(values)

    def _methods(self, point: Point) -> dict[str, Method]:
        """`method.NAME.KEY` goes to one method, and `method.KEY` to each that has such a parameter."""
        given = _under("method.", point.setting)
        shared = [key for key in given if "." not in key]
        others = [
            key.partition(".")[0]
            for key in given
            if not key.startswith(tuple(f"{name}." for name in point.methods))
        ]
        for name in others:
            if (
                name not in shared
                and f"{name}.use" not in given
                and name not in self.catalogue.files("method")
            ):
                raise unknown_name("method", name, [*point.methods, *self.catalogue.files("method")])
        methods, accepted = {}, list(RESERVED)
        for name in point.methods:
            lineage = self._lineage(name, given)
            self._used.update(base.partition(".")[0] for base in lineage)
            spec = {"use": given.get(f"{lineage[-1]}.use", lineage[-1])}
            takes = [*RESERVED, *parameters(locate(self.catalogue.resolve("method", spec)["use"]))]
            accepted += takes
            for base in reversed(lineage):
                for key, value in given.items():
                    own = key.removeprefix(f"{base}.")
                    if (own != key or key in takes) and own != "use" and (own != "label" or base == name):
                        spec[own] = value
            methods[name] = self._once([name, spec], partial(self.catalogue.method, name, unflat(spec)))
        for key in shared:
            require_choice("parameter of the methods:", key, accepted)
        return methods

    def _lineage(self, name: str, given: Setting) -> list[str]:
        """A variant, and the experiment's other variants that it builds on."""
        lineage = [name]
        while f"{(base := given.get(f'{lineage[-1]}.use'))}.use" in given and base not in lineage:
            lineage.append(str(base))
        return lineage

    def _code(self, recipe: Recipe, task: type) -> Code:
        return self.fingerprints.code([task, *(inner.target for inner in recipe.nested())])

    def _once(self, spec: Sequence[Any], build: Callable[[], Any]) -> Any:
        if (key := repr(spec)) not in self._built:
            self._built[key] = build()
        return self._built[key]


def plan_of(experiments: Sequence[Experiment], catalogue: Catalogue, command: str = "") -> Plan:
    plan = Plan(catalogue, command)
    for experiment in experiments:
        try:
            plan.add(experiment)
        except InputError as error:
            raise InputError(f"In experiment {experiment.name}: {error}") from error
    for experiment in experiments:
        plan.check_used(experiment)
    return plan


def column(key: str) -> str:
    """The name in results.csv of a setting's key."""
    bare = key.removeprefix("generator.").removesuffix(".use")
    return "generator" if key == "generator.use" else key if bare in RESULT_COLUMNS and bare != key else bare


def _layout(experiment: Experiment, command: str) -> dict[str, Any]:
    """An experiment's own report would average over axes that the command line added, so it gives way."""
    added = experiment.typed_grid or _swept(experiment)
    fixed = [f"{key}={value}" for key, value in experiment.pinned.items() if key not in experiment.swept]
    kept = ("title", "description", "size", "metrics", "reference", "options", "time_limit", "memory_limit")
    return {key: getattr(experiment, key) for key in kept} | {
        "report": None if added else experiment.report,
        "command": command,
        "release": version_of("coco-confounding"),
        "notes": [f"Set on the command line, and so in all that follows: {', '.join(fixed)}."]
        if fixed
        else [],
        "axes": {},
        "methods": {},
        "entries": [],
        "computed": [],
    }


def _note(layout: dict[str, Any], notes: Iterable[str]) -> None:
    layout["notes"] = list(dict.fromkeys([*layout["notes"], *map(str, notes)]))


def _swept(experiment: Experiment) -> dict[str, Any]:
    typed = {key: experiment.typed[key] for key in experiment.swept if key in experiment.typed}
    return {column(key): cell(value) for key, value in flat(typed).items() if key not in NOT_AXES}


def _under(prefix: str, setting: Setting) -> Setting:
    return {key.removeprefix(prefix): value for key, value in setting.items() if key.startswith(prefix)}
