"""Computing what a plan needs and the store lacks."""

import json
import sys
from collections.abc import Collection, Generator
from contextlib import closing
from typing import Any

from tqdm import tqdm

from coco.outputs.escape import for_terminal
from coco.wording import counted
from experiments.harness.config.folders import search_path
from experiments.harness.run.jobs import Finished, Job
from experiments.harness.run.plan import Plan, plan_of
from experiments.harness.run.pool import on_this_machine, worker_count
from experiments.harness.store import Store

PROGRESS = "{n_fmt}/{total_fmt} runs |{bar}| {elapsed} spent, {remaining} left{postfix}"


def compute(plan: Plan, store: Store, *, jobs: int | None, dask: str | None = None) -> Plan:
    """Compute the runs that the store lacks, and return the plan with its tuned methods in place."""
    if plan.searches:
        print("Tuning. ", end="", file=sys.stderr)
        _compute_jobs(plan.tuning_jobs.values(), plan, store, jobs, dask)
        plan = tuned(plan, store)
    store.save_layouts({}, plan.fingerprints.codes.values())
    _compute_jobs(plan.jobs.values(), plan, store, jobs, dask)
    return plan


def tuned(plan: Plan, store: Store) -> Plan:
    """Return the plan in which each tuned method has the parameters that did best on the tuning seeds."""
    if not plan.searches:
        return plan
    choices = {key: search.table(store) for key, search in plan.searches.items()}
    return plan_of(plan.experiments, plan.catalogue, plan.command, choices)


def _compute_jobs(
    planned: Collection[Job], plan: Plan, store: Store, jobs: int | None, dask: str | None
) -> None:
    """Failed runs count as lacking, so each command tries them again."""
    done = store.finished()
    todo = [
        Job(job.sample, runs)
        for job in planned
        if (runs := {key: step for key, step in job.runs.items() if key not in done})
    ]
    total, lacking = (sum(len(job.runs) for job in group) for group in (planned, todo))
    print(f"{counted(total, 'run')}: {total - lacking:,} stored, {lacking:,} to compute.", file=sys.stderr)
    if not todo:
        return
    batches: Generator[list[Finished], None, None]
    if dask:
        from experiments.harness.run.cluster import on_dask

        batches = on_dask(todo, plan.fingerprints.sources, dask)
    else:
        batches = on_this_machine(todo, search_path(), worker_count(jobs))

    steps = {key: (job, step) for job in todo for key, step in job.runs.items()}
    samples = {job.sample.key: job.sample for job in todo if job.sample}
    failures = 0
    pace = 0.1 if sys.stderr.isatty() else 10  # a log file gets a line now and then
    bar = tqdm(total=total, initial=total - lacking, bar_format=PROGRESS, mininterval=pace, smoothing=0)
    with closing(batches), bar:
        for batch in filter(None, batches):
            rows: list[tuple[str, dict[str, Any]]] = []
            for key, outcome in batch:
                job, step = steps.get(key) or (None, samples[key])
                row = {"key": key, "setting": json.dumps(step.setting, default=repr), "code": step.code.key}
                if job is None:
                    rows.append(("datasets", row | outcome))
                    continue
                rows.append(("runs", row | outcome | {"dataset": job.sample and job.sample.key}))
                if outcome["status"] != "ok":
                    failures += 1
                    bar.set_postfix_str(f"{failures} failed", refresh=False)
                    bar.write(
                        for_terminal(f"{outcome['status']}: {step.title}: {outcome['message']}"), sys.stderr
                    )
            store.save(rows)
            bar.update(sum(table == "runs" for table, _ in rows))
