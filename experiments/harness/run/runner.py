"""Computing what a plan needs and the store lacks."""

import json
import sys
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from coco.outputs.escape import for_terminal
from coco.wording import counted
from experiments.harness.config.folders import search_path
from experiments.harness.fingerprint.hashing import content_digest
from experiments.harness.plan.jobs import Finished, Job
from experiments.harness.plan.planner import Plan
from experiments.harness.run.cluster import on_dask
from experiments.harness.run.pool import on_this_machine, worker_count
from experiments.harness.store import Store

Spread = Callable[[Sequence[Job]], Generator[list[Finished], None, None]]

PROGRESS = "{n_fmt}/{total_fmt} runs |{bar}| {elapsed} spent, {remaining} left{postfix}"


def compute(plan: Plan, store: Store, *, jobs: int | None, dask: str | None = None) -> Plan:
    """Compute the runs that the store lacks, and return the plan with its tuned methods in place."""
    locally = partial(on_this_machine, folders=search_path(), count=worker_count(jobs))
    spread: Spread = partial(on_dask, address=dask) if dask else locally
    if plan.searches:
        print("Tuning. ", end="", file=sys.stderr)
        _compute_jobs(plan.tuning_jobs.values(), store, spread)
        plan = plan.tuned(store)
        store.save_manifests({}, plan.fingerprints.codes.values())
    _compute_jobs(plan.jobs.values(), store, spread)
    return plan


def _compute_jobs(planned: Collection[Job], store: Store, spread: Spread) -> None:
    todo = _lacking(planned, store)
    total, lacking = (sum(len(job.runs) for job in group) for group in (planned, todo))
    print(f"{counted(total, 'run')}: {total - lacking:,} stored, {lacking:,} to compute.", file=sys.stderr)
    if not todo:
        return
    steps = {key: (job, step) for job in todo for key, step in job.runs.items()}
    samples = {job.sample.key: job.sample for job in todo if job.sample}
    failures = 0
    pace = 0.1 if sys.stderr.isatty() else 10  # a log file gets a line now and then
    bar = tqdm(total=total, initial=total - lacking, bar_format=PROGRESS, mininterval=pace, smoothing=0)
    with closing(spread(todo)) as batches, bar:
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
                    message = f"{outcome['status']}: {step.title}: {outcome['message']}"
                    bar.write(for_terminal(message), sys.stderr)
            store.save(rows)
            bar.update(sum(table == "runs" for table, _ in rows))


def _lacking(planned: Collection[Job], store: Store) -> list[Job]:
    """Return the runs that are new, that failed, or whose code outside the key has been edited since."""
    keys = {step.key for job in planned for step in (job.sample, *job.runs.values()) if step}
    store.forget(
        key
        for key, files in store.dependencies().items()
        if key in keys and any(content_digest(Path(path)) != found for path, found in files.items())
    )
    done = store.finished()
    jobs = (Job(job.sample, {key: job.runs[key] for key in job.runs if key not in done}) for job in planned)
    return [job for job in jobs if job.runs]
