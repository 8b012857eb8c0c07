"""Choosing a method's parameters on data sets that no report uses."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean
from typing import Any

from coco.errors import InputError
from experiments.harness.config.catalogue import RESERVED
from experiments.harness.config.experiment import Tuning
from experiments.harness.store import Store

LOWER_IS_BETTER = ("fpr", "alarm", "abstention_rate")


def candidates(tune: Mapping[str, Any], fixed: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return every combination of the values to try. A parameter that is given one value is not tuned."""
    lists = {key: values for key, values in tune.items() if key not in fixed and values is not None}
    for key, values in lists.items():
        if key in RESERVED:
            raise InputError(f"Only a method's parameters can be tuned, and {key} is none.")
        if not isinstance(values, list) or not values:
            raise InputError(f"tune.{key} needs a list of values to try, such as [1,2], not {values!r}.")
    return [dict(zip(lists, values, strict=True)) for values in product(*lists.values()) if lists]


@dataclass
class Search:
    """One method's candidates in one experiment, with the keys of their runs on the tuning seeds."""

    method: str
    tuning: Tuning
    runs: dict[str, set[str]] = field(default_factory=dict)  # by the candidate, as JSON

    def results(self, store: Store) -> list[dict[str, Any]]:
        """Return a row for each candidate, with the best one marked as chosen."""
        stored = dict(store.select("SELECT key, scores FROM runs WHERE status = 'ok'"))
        rows = []
        for candidate, keys in self.runs.items():
            finished = [json.loads(stored[key]) for key in sorted(keys) if key in stored]
            values = [run[self.tuning.metric] for run in finished if run[self.tuning.metric] is not None]
            # Recall is undefined exactly where no pair is confounded.
            alarms = [run["alarm"] for run in finished if run["recall"] is None and run["alarm"] is not None]
            rows.append(
                {
                    "method": self.method,
                    "parameters": json.loads(candidate),
                    "metric": self.tuning.metric,
                    "mean": fmean(values) if values else None,
                    "n": len(values),
                    "false_alarms": fmean(alarms) if alarms else None,
                    "failures": len(keys) - len(finished),
                }
            )
        best = min(rows, key=self._rank)  # the first of equals
        return [row | {"chosen": row is best} for row in rows]

    def _rank(self, row: dict[str, Any]) -> tuple[float, ...]:
        """Return a sort key. Failures count first, since means over other data sets are not comparable."""
        excess_alarms = max(0, (row["false_alarms"] or 0) - self.tuning.false_alarms)
        sign = 1 if self.tuning.metric in LOWER_IS_BETTER else -1
        return row["failures"], excess_alarms, row["mean"] is None, sign * (row["mean"] or 0)


def summary(rows: list[dict[str, Any]]) -> str:
    """Return the sentence with which a report states the choice."""
    best = next(row for row in rows if row["chosen"])
    values = ", ".join(f"{key}={value}" for key, value in best["parameters"].items())
    if best["mean"] is None:
        return f"{best['method']} uses {values}, but no tuning run gave a value of {best['metric']}."
    return (
        f"{best['method']} uses {values}, chosen from {len(rows)} settings by {best['metric']} "
        f"(mean {best['mean']:.2f} on {best['n']} data sets from separate tuning seeds)."
    )
