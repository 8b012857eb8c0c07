"""Computing what a plan needs and the store lacks."""

import json
import sys
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from coco.outputs.escape import for_terminal
from coco.wording import counted
from experiments.harness.fingerprint.hashing import content_digest
from experiments.harness.plan.planner import Plan
from experiments.harness.plan.steps import Job
from experiments.harness.run.cluster import on_dask
from experiments.harness.run.pool import on_this_machine, worker_count
from experiments.harness.store import Store

PROGRESS = "{n_fmt}/{total_fmt} runs |{bar}| {elapsed} spent, {remaining} left{postfix}"


def compute(plan: Plan, store: Store, *, jobs: int | None, dask: str | None = None) -> Plan:
    """Compute the runs that the store lacks, and return the plan with its tuned methods in place."""
    if plan.searches:
        print("Tuning. ", end="", file=sys.stderr)
        _compute_jobs(plan.tuning_jobs.values(), store, jobs, dask)
        plan = plan.tuned(store)
    _compute_jobs(plan.jobs.values(), store, jobs, dask)
    return plan


def _compute_jobs(planned: Collection[Job], store: Store, jobs: int | None, dask: str | None) -> None:
    todo = _jobs_to_compute(planned, store)
    total, lacking = (sum(len(job.runs) for job in group) for group in (planned, todo))
    print(f"{counted(total, 'run')}: {total - lacking:,} stored, {lacking:,} to compute.", file=sys.stderr)
    if not todo:
        return
    steps = {step.key: (job, step) for job in todo for step in job.steps}
    batches = on_dask(todo, dask) if dask else on_this_machine(todo, worker_count(jobs))
    failures = 0
    pace = 0.1 if sys.stderr.isatty() else 10  # a log file gets a line now and then
    bar = tqdm(total=total, initial=total - lacking, bar_format=PROGRESS, mininterval=pace, smoothing=0)
    with closing(batches), bar:
        for batch in filter(None, batches):
            rows: list[tuple[str, dict[str, Any]]] = []
            for key, outcome in batch:
                job, step = steps[key]
                row = {"key": key, "setting": json.dumps(step.setting, default=repr), "code": step.code.key}
                if step is job.sample:
                    rows.append(("datasets", row | outcome))
                    continue
                rows.append(("runs", row | outcome | {"dataset": job.sample.key if job.sample else None}))
                if outcome["status"] != "ok":
                    failures += 1
                    bar.set_postfix_str(f"{failures} failed", refresh=False)
                    message = f"{outcome['status']}: {step.title}: {outcome['message']}"
                    bar.write(for_terminal(message), sys.stderr)
            store.save(rows)
            bar.update(sum(table == "runs" for table, _ in rows))


def _jobs_to_compute(planned: Collection[Job], store: Store) -> list[Job]:
    """Return the runs that are new, that failed, or whose code outside the key has been edited since."""
    keys = {step.key for job in planned for step in job.steps}
    outdated = [
        key
        for key, files in store.dependencies().items()
        if key in keys and any(content_digest(Path(path)) != found for path, found in files.items())
    ]
    store.forget(outdated)
    done = store.finished()
    jobs = (Job(job.sample, {key: job.runs[key] for key in job.runs if key not in done}) for job in planned)
    return [job for job in jobs if job.runs]
