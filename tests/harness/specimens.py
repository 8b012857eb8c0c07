"""Methods that misbehave, each in one way. Tests steer them by files in the folder $SPECIMENS."""

import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from coco.detection import Detection, Finding
from coco.errors import InputError

FOLDER = Path(os.environ["SPECIMENS"])


def verdicts(data, score):
    scores = {pair: float(score(*pair)) for pair in combinations(data.variables, 2)}
    return Detection(tuple(Finding(*pair, value, confounded=value > 0.5) for pair, value in scores.items()))


def log_call():
    with (FOLDER / "calls").open("a") as log:
        print(os.getpid(), file=log)


@dataclass(frozen=True)
class Plain:
    offset: float = 0.0

    name = "plain"
    needs = frozenset()

    def detect(self, data, knowledge, *, rng):
        self.before(data, knowledge)
        return verdicts(data, lambda a, b: self.score(data, a, b, rng) + self.offset)

    def before(self, data, knowledge):
        pass

    def score(self, data, a, b, rng):
        return (data.ranks(a)[0] + rng.random()) / 2


class Logged(Plain):
    """While the file `stall` exists, calls after the third hang, holding the interpreter lock."""

    def before(self, data, knowledge):
        log_call()
        if (FOLDER / "stall").exists() and len((FOLDER / "calls").read_text().split()) > 3:
            re.match("(a+)+$", "a" * 99 + "b")


class Failing(Plain):
    def before(self, data, knowledge):
        if not (FOLDER / "mended").exists():
            self.fail()


class Raises(Failing):
    def fail(self):
        raise ZeroDivisionError("<b>on purpose</b>")


class Refuses(Failing):
    def fail(self):
        raise InputError("Not for me.")


class Exits(Failing):
    def fail(self):
        os._exit(3)


class Killed(Failing):
    def fail(self):
        os.kill(os.getpid(), signal.SIGKILL)


class Hangs(Failing):
    def fail(self):
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(300)"])
        (FOLDER / "child").write_text(str(child.pid))
        time.sleep(300)


class Starves(Failing):
    def fail(self):
        hoard = [np.ones(2**22) for _ in range(20)]  # 640 MB
        time.sleep(len(hoard))


class Delegates(Failing):
    def fail(self):
        program = (
            "import time\nheld = b'x' * 2**29\nwhile time.process_time() < 0.3: pass\nexit('no licence')"
        )
        subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


class Wanders(Plain):
    def warm_up(self):
        if not (FOLDER / "calls").exists():
            time.sleep(1.2)

    def before(self, data, knowledge):
        log_call()
        Path("mended").read_text()
        os.chdir("out")


class Sometimes(Failing):
    def before(self, data, knowledge):
        if data.ranks(data.variables[0])[0] > 0.5:
            raise RuntimeError("<b>on purpose</b>")


class Peeks(Plain):
    def score(self, data, a, b, rng):
        return self.saw_truth

    def before(self, data, knowledge):
        self.saw_truth = knowledge.truth is not None or knowledge.graph is not None


class GlobalRandom(Plain):
    def score(self, data, a, b, rng):
        return np.random.rand()  # noqa: NPY002


class Subsamples(Plain):
    """Its verdicts happen not to depend on the rows that it draws."""

    def before(self, data, knowledge):
        if data.sizes[0] > 200:
            np.random.choice(data.sizes[0], 200)  # noqa: NPY002


class SeedsGlobal(GlobalRandom):
    def detect(self, data, knowledge, *, rng):
        np.random.seed(rng.integers(2**32))  # noqa: NPY002
        return super().detect(data, knowledge, rng=rng)


class Hashes(Plain):
    def score(self, data, a, b, rng):
        return hash("text") % 1000 / 1e4


class Remembers(Plain):
    def before(self, data, knowledge):
        self.count = getattr(self, "count", 0) + 1

    def score(self, data, a, b, rng):
        return self.count / 100


class Scribbles(Plain):
    def before(self, data, knowledge):
        data.values.flags.writeable = True
        data.values[0, 0] = 7


class ReadsNames(Plain):
    def score(self, data, a, b, rng):
        return "X1" in (a, b)


class NeedsThree(Plain):
    def before(self, data, knowledge):
        data.variables[2]


class GivesNan(Plain):
    def score(self, data, a, b, rng):
        return np.nan
