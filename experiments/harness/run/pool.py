"""Running jobs on this machine, with each outcome handed over as it comes.

joblib spreads the jobs over threads, and each thread drives one worker process. With joblib's own processes,
one crash would end all the runs, and a hang could not be stopped.
"""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import takewhile
from queue import SimpleQueue

from joblib import Parallel, cpu_count, delayed

from coco.errors import InputError
from experiments.harness.run.jobs import Finished, Job, Parcel
from experiments.harness.run.supervisor import Worker

SECONDS_BETWEEN_SAVES = 0.1


def worker_count(jobs: int | None) -> int:
    if jobs is None or jobs == -1:
        return cpu_count()
    if jobs < 1:
        raise InputError(f"jobs must be at least 1, or -1 for all cores, not {jobs}.")
    return jobs


def on_this_machine(
    jobs: Sequence[Job], folders: Sequence[str], count: int
) -> Generator[list[Finished], None, None]:
    """In batches, so that short runs share a transaction."""
    if len(jobs) < 2 * count and count > 1:  # too few data sets to keep the workers busy
        jobs = [Job(job.sample, {key: step}) for job in jobs for key, step in job.runs.items()]
    workers = [Worker(folders) for _ in range(min(count, len(jobs)))]
    idle, finished = SimpleQueue[Worker](), SimpleQueue[Finished]()
    for worker in workers:
        idle.put(worker)

    def work(job: Job) -> None:
        worker = idle.get()
        try:
            for item in takewhile(lambda _: not worker.closed, Parcel.of(job).execute(worker)):
                finished.put(item)
        finally:
            idle.put(worker)

    wanted = takewhile(lambda _: not workers[0].closed, jobs)
    with ExitStack() as ending:  # its callbacks run in reverse
        for worker in workers:
            ending.callback(worker.stop)
        background = ending.enter_context(ThreadPoolExecutor(1))
        for worker in workers:
            ending.callback(worker.close)
        spread = background.submit(Parallel(len(workers), backend="threading"), map(delayed(work), wanted))
        while not spread.done() or not finished.empty():
            wait([spread], SECONDS_BETWEEN_SAVES)
            yield [finished.get() for _ in range(finished.qsize())]
        spread.result()
