"""From experiments to the runs that they need, each named by a key that covers all it depends on."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from coco.errors import InputError, require_choice
from coco.knowledge import Need
from experiments.harness.config.catalogue import Catalogue, Method, Spec, UnmetNeedError
from experiments.harness.config.experiment import Experiment, Point, Setting, flat, under, unflat
from experiments.harness.config.factory import Factory
from experiments.harness.config.variants import lineage, method_specs
from experiments.harness.fingerprint.code import Code, Fingerprints, digest, source_file
from experiments.harness.plan.jobs import Job, Step
from experiments.harness.plan.manifest import Manifest, add_notes, add_point, new_manifest, swept_columns
from experiments.harness.plan.tuning import Search, candidates, summary
from experiments.harness.store import Store
from experiments.harness.worker.tasks import Computation, Sample, Trial

MAX_RUNS, MAX_SETTINGS = 2_000_000, 50_000

SearchKey = tuple[int, str]  # an experiment's position in the command, and a method


@dataclass
class Plan:
    """The jobs of one command, and the manifest of each of its experiments.

    A method that is still to be tuned has runs only in `tuning_jobs`. Planning again with the `choices`
    that those runs lead to gives it its reported runs.
    """

    catalogue: Catalogue
    command: str = ""
    choices: dict[SearchKey, list[dict[str, Any]]] = field(default_factory=dict)  # tables of searches
    experiments: list[Experiment] = field(default_factory=list)
    jobs: dict[str, Job] = field(default_factory=dict)
    tuning_jobs: dict[str, Job] = field(default_factory=dict)
    searches: dict[SearchKey, Search] = field(default_factory=dict)
    manifests: dict[str, Manifest] = field(default_factory=dict)
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    _built: dict[str, Any] = field(default_factory=dict)
    _used: set[str] = field(default_factory=set)  # methods, and the variants that they build on
    _runs: int = 0

    layouts = property(lambda self: self.manifests)

    def add(self, experiment: Experiment) -> None:
        """Plan an experiment. Raise InputError if any of its settings is impossible."""
        self.experiments.append(experiment)
        if experiment.name not in self.manifests:
            self.manifests[experiment.name] = new_manifest(experiment, self.command)
        manifest = self.manifests[experiment.name]
        points = list(islice(experiment.all_points(self._listed_by), MAX_SETTINGS + 1))
        if len(points) > MAX_SETTINGS:
            raise InputError(f"That is past the limit of {MAX_SETTINGS:,} settings.")
        self._count(sum(len(point.methods) * point.repetitions for point in points))
        for point in points:
            if point.methods:
                self._add_point(experiment, point)
        for name, spec in experiment.compute.items():
            if spec is not None:
                self._add_computation(experiment, name, spec)
        is_only_a_report = experiment.report and not any(point.methods for point in points)
        if not (manifest["methods"] or manifest["computed"] or is_only_a_report):
            reasons = " ".join(note for note in manifest["notes"] if "left out" in note)
            raise InputError(f"It has nothing to run. {reasons or 'Give it methods=[…].'}")
        if manifest["reference"] and "reference" in experiment.typed:
            require_choice("reference", manifest["reference"], manifest["methods"])
        for (position, _), table in self.choices.items():
            if position == len(self.experiments):
                manifest["tuning"] += [row | {"columns": swept_columns(experiment)} for row in table]
                add_notes(manifest, [summary(table)])

    def tuned(self, store: Store) -> "Plan":
        """Return the plan in which each tuned method has the parameters that did best on the tuning seeds."""
        if not self.searches:
            return self
        choices = {key: search.table(store) for key, search in self.searches.items()}
        plan = Plan(self.catalogue, self.command, choices, fingerprints=self.fingerprints)
        for experiment in self.experiments:
            plan.add(experiment)
        return plan

    def check_used(self, experiment: Experiment) -> None:
        """Refuse a parameter of a method that never runs: a sweep over it would show no effect."""
        for key in flat(experiment.typed):
            kind, *path = key.removeprefix("grid.").split(".")
            if kind == "method" and len(path) > 1 and path[0] not in self._used:
                raise InputError(f"{key} is set, but {path[0]} is not among the methods.")

    def _add_point(self, experiment: Experiment, point: Point) -> None:
        manifest = self.manifests[experiment.name]
        factory, generator = self._generator(point.setting)
        add_notes(manifest, getattr(generator, "notes", ()))
        columns = add_point(manifest, experiment, point, factory)
        where = [f"{axis}={columns[axis]}" for axis in manifest["axes"][point.panel] if axis in columns]
        samples = self._samples(experiment, point, range(point.repetitions))
        for name, spec in self._specs(point).items():
            method = self._method_at(experiment, point, name, spec)
            if method is None:
                continue
            shown = {key: getattr(method, key) for key in ("label", "colour", "oracle", "chance")}
            manifest["methods"].setdefault(name, shown)["oracle"] |= method.oracle
            title = ", ".join([experiment.name, name, *where])
            if experiment.tuning.repetitions and candidates(method.tune, spec):
                table = self.choices.get((len(self.experiments), name))
                if table is None:
                    self._add_search(experiment, point, name, spec, title)
                    continue
                chosen = next(row["parameters"] for row in table if row["chosen"])
                method = self._method(name, chosen | spec)
            described = {
                "method": name,
                "parameters": json.dumps(method.factory.setting(), ensure_ascii=False),
                "knowledge": method.knowledge,
                "oracle": method.oracle,
                "seed": experiment.seed,
            }
            runs = self._add_trials(self.jobs, samples, name, method, title)
            datasets = [sample.key for sample in samples]
            manifest["entries"].append({"columns": columns | described, "datasets": datasets, "runs": runs})

    def _method_at(self, experiment: Experiment, point: Point, name: str, spec: Spec) -> Method | None:
        """Return the method, or None with a note where the experiment cannot give it what it needs."""
        manifest = self.manifests[experiment.name]
        try:
            method = self._method(name, spec)
        except UnmetNeedError:
            if (
                spec["knowledge"] != point.setting.get("method.knowledge")
                or "method.knowledge" in experiment.typed
            ):
                raise
            add_notes(
                manifest, [f"{name} needs more than knowledge={spec['knowledge']}, and was left out there."]
            )
            return None
        generator = self._generator(point.setting)[1]
        if Need.TARGETS in method.detector.needs and getattr(generator, "targets", ...) is None:
            lack = f"{name} needs intervention targets (targets=FILE)"
            if "methods" in experiment.typed:
                raise InputError(f"{lack}.")
            add_notes(manifest, [f"{lack}, and was left out."])
            return None
        return method

    def _add_search(self, experiment: Experiment, point: Point, name: str, spec: Spec, title: str) -> None:
        """Plan every candidate of a method on this point's tuning seeds."""
        rule = experiment.tuning
        search = self.searches.setdefault((len(self.experiments), name), Search(name, rule))
        count = rule.repetitions if not rule.panels or point.panel in rule.panels else 0
        options = candidates(self._method(name, spec).tune, spec)
        self._count(count * len(options))
        samples = self._samples(experiment, point, [f"tuning {index}" for index in range(count)])
        for candidate in options:
            runs = self._add_trials(
                self.tuning_jobs, samples, name, self._method(name, candidate | spec), title
            )
            search.runs.setdefault(json.dumps(candidate), set()).update(runs)

    def _samples(self, experiment: Experiment, point: Point, repetitions: Sequence[int | str]) -> list[Step]:
        """Return the steps that draw a point's data sets. No method has a say in their seeds."""
        factory, generator = self._generator(point.setting)
        identity, code = factory.identity(), self._code(factory)
        files = factory.files()
        source = {"generator": identity, "parameters": factory.setting(), "seed": experiment.seed}
        samples = []
        for repetition in repetitions:
            seed = int(digest(experiment.seed, identity, repetition), 16)
            key, setting = digest(seed, code.key, files), source | {"repetition": repetition}
            title = f"repetition {repetition}"
            samples.append(Step(key, Sample(generator, seed), code, experiment.limits, title, setting))
        return samples

    def _add_trials(
        self, jobs: dict[str, Job], samples: list[Step], name: str, method: Method, title: str
    ) -> list[str]:
        """Add a run of the method on each data set, and return the keys of the runs."""
        code, task = self._code(method.factory), Trial(method.detector, method.knowledge)
        setting: dict[str, Any] = {"method": method.factory.identity(), "knowledge": method.knowledge}
        method_key = digest(setting, method.factory.files(), code.key)
        setting |= {"name": name, "parameters": method.factory.setting()}
        keys = [digest(sample.key, method_key) for sample in samples]
        for key, sample in zip(keys, samples, strict=True):
            step = Step(key, task, code, sample.limits, f"{title}, {sample.title}", setting)
            jobs.setdefault(sample.key, Job(sample)).runs.setdefault(key, step)
        return keys

    def _add_computation(self, experiment: Experiment, name: str, spec: Any) -> None:
        factory = self.catalogue.factory("compute", spec if isinstance(spec, dict) else {"use": spec})
        seed, code = int(digest(experiment.seed, factory.identity()), 16), self._code(factory)
        key = digest(seed, code.key, factory.files())
        task = Computation(factory.target, factory.keywords(), seed)
        setting = {"compute": factory.identity(), "seed": experiment.seed}
        step = Step(key, task, code, experiment.limits, f"{experiment.name}, {name}", setting)
        self.jobs.setdefault(key, Job(None, {key: step}))
        computed = {"name": name, "columns": swept_columns(experiment), "run": key}
        self.manifests[experiment.name]["computed"].append(computed)

    def _count(self, runs: int) -> None:
        self._runs += runs
        if self._runs > MAX_RUNS:
            raise InputError(f"That is past the limit of {MAX_RUNS:,} runs.")

    def _generator(self, setting: Setting) -> tuple[Factory, Any]:
        return self._once(self.catalogue.generator, unflat(under("generator.", setting)))

    def _listed_by(self, setting: Setting, source: str) -> list[Any]:
        values = getattr(self._generator(setting)[1], source, None)
        if not isinstance(values, list | tuple):
            raise InputError(f"A grid needs a list of values, such as [1,2], not {source!r}.")
        return list(values)

    def _specs(self, point: Point) -> dict[str, Spec]:
        given = under("method.", point.setting)
        self._used.update(base.partition(".")[0] for name in point.methods for base in lineage(name, given))
        return self._once(partial(method_specs, catalogue=self.catalogue), point.methods, given)

    def _method(self, name: str, spec: Spec) -> Method:
        return self._once(self.catalogue.method, name, spec)

    def _code(self, factory: Factory) -> Code:
        return self._once(self.fingerprints.code, factory)

    def _once(self, build: Callable[..., Any], *arguments: Any) -> Any:
        key = repr(arguments)
        if key not in self._built:
            self._built[key] = build(*arguments)
        return self._built[key]


def plan_of(
    experiments: Sequence[Experiment],
    catalogue: Catalogue,
    command: str = "",
    stored_code: Collection[str] = (),
) -> Plan:
    """Plan all the experiments of one command, or raise InputError before any work."""
    functions = {function for experiment in experiments for function in experiment.report_functions}
    report_files = sorted({path for path in map(source_file, functions) if path})
    plan = Plan(catalogue, command, fingerprints=Fingerprints(report_files, stored_code))
    for experiment in experiments:
        try:
            plan.add(experiment)
        except InputError as error:
            raise InputError(f"In experiment {experiment.name}: {error}") from error
    return plan
