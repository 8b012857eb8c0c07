"""Planning the runs of one command, so that an impossible setting is refused before any work."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from coco.errors import InputError, require_choice
from coco.knowledge import Need
from experiments.harness.config.catalogue import Catalogue, Method, Spec, UnmetNeedError
from experiments.harness.config.experiment import Experiment
from experiments.harness.config.factory import Factory
from experiments.harness.config.points import Point, points_of
from experiments.harness.config.setting import Setting, flatten, under, unflatten
from experiments.harness.config.variants import base_variants, method_specs
from experiments.harness.fingerprint.code import Fingerprints, source_file
from experiments.harness.plan.manifest import (
    add_notes,
    add_point,
    method_columns,
    new_manifest,
    swept_columns,
)
from experiments.harness.plan.steps import Job, Step, add_runs, sample_steps, table_step
from experiments.harness.plan.tuning import Search, candidates, summary
from experiments.harness.store import Manifest, Store

MAX_RUNS, MAX_SETTINGS = 2_000_000, 50_000

SearchKey = tuple[int, str]  # an experiment's position in the command, and a method's name


@dataclass
class Plan:
    """The jobs of one command, and the manifest of each of its experiments.

    A method that is still to be tuned has runs only in `tuning_jobs`. Once those are stored, `tuned` gives
    the plan that holds its reported runs.
    """

    catalogue: Catalogue
    fingerprints: Fingerprints
    command: str = ""
    search_results: dict[SearchKey, list[dict[str, Any]]] = field(default_factory=dict)
    searches: dict[SearchKey, Search] = field(default_factory=dict)
    experiments: list[Experiment] = field(default_factory=list)
    jobs: dict[str, Job] = field(default_factory=dict)
    tuning_jobs: dict[str, Job] = field(default_factory=dict)
    manifests: dict[str, Manifest] = field(default_factory=dict)
    used_methods: set[str] = field(default_factory=set)  # with the variants that they build on
    _cache: dict[str, Any] = field(default_factory=dict)
    _run_count: int = 0

    def add(self, experiment: Experiment) -> None:
        """Plan an experiment. Raise InputError if any of its settings is impossible."""
        self.experiments.append(experiment)
        if experiment.name not in self.manifests:
            self.manifests[experiment.name] = new_manifest(experiment, self.command)
        manifest = self.manifests[experiment.name]
        points = list(islice(points_of(experiment, self._axis_values), MAX_SETTINGS + 1))
        if len(points) > MAX_SETTINGS:
            raise InputError(f"That is past the limit of {MAX_SETTINGS:,} settings.")
        self._count_runs(sum(len(point.methods) * point.repetitions for point in points))
        for point in points:
            if point.methods:
                self._add_point(experiment, point)
        for name, spec in experiment.compute.items():
            if spec is not None:
                self._add_table(experiment, name, spec)
        is_only_a_report = experiment.report and not any(point.methods for point in points)
        if not (manifest["methods"] or manifest["computed"] or is_only_a_report):
            reasons = " ".join(note for note in manifest["notes"] if "left out" in note)
            raise InputError(f"It has nothing to run. {reasons or 'Give it methods=[…].'}")
        if manifest["reference"] and "reference" in experiment.overrides:
            require_choice("reference", manifest["reference"], manifest["methods"])
        for (position, _), rows in self.search_results.items():
            if position == len(self.experiments):
                manifest["tuning"] += [row | {"columns": swept_columns(experiment)} for row in rows]
                add_notes(manifest, [summary(rows)])

    def tuned(self, store: Store) -> "Plan":
        """Return the plan in which each tuned method has the parameters that did best on the tuning seeds."""
        if not self.searches:
            return self
        results = {key: search.results(store) for key, search in self.searches.items()}
        plan = Plan(self.catalogue, self.fingerprints, self.command, results)
        for experiment in self.experiments:
            plan.add(experiment)
        return plan

    def _add_point(self, experiment: Experiment, point: Point) -> None:
        manifest = self.manifests[experiment.name]
        factory, generator = self._generator(point.setting)
        add_notes(manifest, getattr(generator, "notes", ()))
        columns = add_point(manifest, experiment, point, factory)
        where = [f"{axis}={columns[axis]}" for axis in manifest["axes"][point.panel] if axis in columns]
        samples = self._samples(experiment, point, range(point.repetitions))
        for name, spec in self._specs(point).items():
            method = self._runnable_method(experiment, point, name, spec)
            if method is None:
                continue
            style = {key: getattr(method, key) for key in ("label", "colour", "oracle", "chance")}
            manifest["methods"].setdefault(name, style)["oracle"] |= method.oracle
            title = ", ".join([experiment.name, name, *where])
            if experiment.tuning.repetitions and candidates(method.tune, spec):
                rows = self.search_results.get((len(self.experiments), name))
                if rows is None:
                    self._add_search(experiment, point, method, spec, title)
                    continue
                chosen = next(row["parameters"] for row in rows if row["chosen"])
                method = self._method(name, chosen | spec)
            entry = {
                "columns": columns | method_columns(experiment, method),
                "datasets": [sample.key for sample in samples],
                "runs": add_runs(self.jobs, samples, method, title, self.fingerprints),
            }
            manifest["entries"].append(entry)

    def _runnable_method(self, experiment: Experiment, point: Point, name: str, spec: Spec) -> Method | None:
        """Return the method, or None with a note where the experiment cannot give it what it needs."""
        try:
            method = self._method(name, spec)
        except UnmetNeedError:
            is_for_all_methods = spec["knowledge"] == point.setting.get("method.knowledge")
            if not is_for_all_methods or "method.knowledge" in experiment.overrides:
                raise
            note = f"{name} needs more than knowledge={spec['knowledge']}, and was left out there."
        else:
            _, generator = self._generator(point.setting)
            lacks_targets = hasattr(generator, "targets") and generator.targets is None
            if not (lacks_targets and Need.TARGETS in method.detector.needs):
                return method
            problem = f"{name} needs intervention targets (targets=FILE)"
            if "methods" in experiment.overrides:
                raise InputError(f"{problem}.")
            note = f"{problem}, and was left out."
        add_notes(self.manifests[experiment.name], [note])
        return None

    def _add_search(
        self, experiment: Experiment, point: Point, method: Method, spec: Spec, title: str
    ) -> None:
        """Plan every candidate of a method on this point's tuning seeds."""
        tuning, name = experiment.tuning, method.name
        search = self.searches.setdefault((len(self.experiments), name), Search(name, tuning))
        count = tuning.repetitions if not tuning.panels or point.panel in tuning.panels else 0
        options = candidates(method.tune, spec)
        self._count_runs(count * len(options))
        samples = self._samples(experiment, point, [f"tuning {index}" for index in range(count)])
        for option in options:
            candidate = self._method(name, option | spec)
            runs = add_runs(self.tuning_jobs, samples, candidate, title, self.fingerprints)
            search.runs.setdefault(json.dumps(option), set()).update(runs)

    def _add_table(self, experiment: Experiment, name: str, spec: Any) -> None:
        factory = self.catalogue.factory("compute", spec if isinstance(spec, dict) else {"use": spec})
        step = table_step(experiment, name, factory, self.fingerprints)
        self.jobs.setdefault(step.key, Job(None, {step.key: step}))
        computed = {"name": name, "columns": swept_columns(experiment), "run": step.key}
        self.manifests[experiment.name]["computed"].append(computed)

    def _count_runs(self, count: int) -> None:
        self._run_count += count
        if self._run_count > MAX_RUNS:
            raise InputError(f"That is past the limit of {MAX_RUNS:,} runs.")

    def _samples(self, experiment: Experiment, point: Point, repetitions: Sequence[int | str]) -> list[Step]:
        factory, generator = self._generator(point.setting)
        return sample_steps(experiment, factory, generator, repetitions, self.fingerprints)

    def _axis_values(self, setting: Setting, attribute: str) -> list[Any]:
        _, generator = self._generator(setting)
        values = getattr(generator, attribute, None)
        if not isinstance(values, list | tuple):
            raise InputError(f"A grid needs a list of values, such as [1,2], not {attribute!r}.")
        return list(values)

    def _specs(self, point: Point) -> dict[str, Spec]:
        given = under("method.", point.setting)
        for name in point.methods:
            self.used_methods.update(base.partition(".")[0] for base in base_variants(name, given))
        return self._cached(partial(method_specs, catalogue=self.catalogue), point.methods, given)

    def _generator(self, setting: Setting) -> tuple[Factory, Any]:
        return self._cached(self.catalogue.generator, unflatten(under("generator.", setting)))

    def _method(self, name: str, spec: Spec) -> Method:
        return self._cached(self.catalogue.method, name, spec)

    def _cached(self, build: Callable[..., Any], *arguments: Any) -> Any:
        key = repr(arguments)  # they hold dictionaries, which `functools.cache` does not take
        if key not in self._cache:
            self._cache[key] = build(*arguments)
        return self._cache[key]


def plan_of(
    experiments: Sequence[Experiment],
    catalogue: Catalogue,
    command: str = "",
    stored_code: Collection[str] = (),
) -> Plan:
    """Return the plan of one command's experiments. `stored_code` holds the store's keys of code."""
    functions = {function for experiment in experiments for function in experiment.report_functions}
    report_files = sorted({path for path in map(source_file, functions) if path})
    plan = Plan(catalogue, Fingerprints(report_files, stored_code), command)
    for experiment in experiments:
        try:
            plan.add(experiment)
        except InputError as error:
            raise InputError(f"In experiment {experiment.name}: {error}") from error
    for experiment in experiments:  # a sweep over a method that never runs would show no effect
        for key in flatten(experiment.overrides):
            kind, *path = key.removeprefix("grid.").split(".")
            if kind == "method" and len(path) > 1 and path[0] not in plan.used_methods:
                raise InputError(f"{key} is set, but {path[0]} is not among the methods.")
    return plan
