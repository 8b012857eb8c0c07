"""Show the elapsed time during work that has no steps to count."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from coco.parallel import progress


@contextmanager
def ticking(label: str) -> Iterator[None]:
    """Show the time spent in this block after the label, whenever `progress` would show a bar."""
    with progress(label, bar_format="{desc}: {elapsed}") as bar:
        done = Event()

        def tick() -> None:
            while not done.wait(1):
                bar.update()

        ticker = Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
