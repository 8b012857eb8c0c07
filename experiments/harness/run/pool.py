"""Running jobs on this machine: each thread drives one worker process, and takes the next waiting job."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from queue import SimpleQueue

from joblib import cpu_count

from coco.errors import InputError
from experiments.harness.config.folders import search_path
from experiments.harness.plan.steps import Job
from experiments.harness.worker.supervisor import Outcome, Worker

SECONDS_BETWEEN_SAVES = 0.1

Finished = tuple[str, Outcome]  # with the key of its data set or run


def worker_count(jobs: int | None) -> int:
    """Return the number of processes that `jobs=` asks for."""
    if jobs is None or jobs == -1:
        return cpu_count()
    if jobs < 1:
        raise InputError(f"jobs must be at least 1, or -1 for all cores, not {jobs}.")
    return jobs


def execute(job: Job, worker: Worker) -> Iterator[Finished]:
    """Yield each outcome of a job. Its data set is drawn once, and again only if the worker is replaced."""
    runs, sample = list(job.runs.values()), job.sample
    for position, run in enumerate(runs):
        if worker.holds_stale_memory(run.limits):
            worker.stop()
        if sample and (position == 0 or worker.process is None):
            drawn = worker.call(sample.pickled_task(), sample.code, sample.limits)
            if drawn["status"] != "ok":
                failure = drawn | {"message": f"Generating the data: {drawn['message']}"}
                yield from ((lost.key, failure) for lost in runs[position:])
                return
            yield sample.key, {name: drawn[name] for name in ("truth", "checksum", "dependencies")}
        yield run.key, worker.call(run.pickled_task(), run.code, run.limits)


def on_this_machine(jobs: Sequence[Job], count: int) -> Generator[list[Finished], None, None]:
    """Yield the outcomes in batches, so that short runs share a transaction."""
    if len(jobs) < 2 * count and count > 1:  # too few data sets to keep the workers busy
        jobs = [Job(job.sample, {key: step}) for job in jobs for key, step in job.runs.items()]
    workers = [Worker(search_path()) for _ in range(min(count, len(jobs)))]
    waiting, finished = iter(jobs), SimpleQueue[Finished]()

    def drive(worker: Worker) -> None:
        try:
            for job in waiting:
                for item in execute(job, worker):
                    if worker.closed:
                        return
                    finished.put(item)
        finally:
            worker.stop()

    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            running = {threads.submit(drive, worker) for worker in workers}
            while running:
                done, running = wait(running, SECONDS_BETWEEN_SAVES)
                yield [finished.get() for _ in range(finished.qsize())]
                for thread in done:
                    thread.result()
        finally:
            for worker in workers:
                worker.close()
