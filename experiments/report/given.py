"""Say in words, for tables and legends, what each method was given besides the data."""

import json
from typing import Any

from experiments.harness.config.catalogue import KNOWLEDGE
from experiments.harness.store import Store

# What a method's class reads besides its graph. An oracle that is not listed is given "the truth".
READ_BY_CLASS = {
    "CoCoOracleCount": [],
    "CoCoOracleDag": ["the true DAG"],
    "CoCoOraclePartitions": ["the true partitions"],
    "FciBestContext": ["the truth to pick a context"],
    "Cnf1": ["the targets"],
    "Cnf2": ["any targets"],
    "Cnf3": ["any targets"],
}


def given_to_methods(store: Store, manifest: dict[str, Any]) -> dict[str, str]:
    """Return a phrase such as "the DAG and the targets" for each method of an experiment."""
    variants: dict[tuple[str, str, str, bool], list[str]] = {}
    for entry in manifest["entries"]:
        columns = entry["columns"]
        variant = columns["method"], columns["knowledge"], columns["parameters"], columns["oracle"]
        variants.setdefault(variant, []).extend(entry["runs"])
    phrases: dict[str, list[str]] = {}
    for (method, knowledge, parameters, oracle), runs in variants.items():
        parts = [] if knowledge == "none" else [KNOWLEDGE[knowledge]]
        parts += READ_BY_CLASS.get(_class_name(store, runs), ["the truth"] if oracle else [])
        if json.loads(parameters).get("true_count"):
            parts.append("the true count")
        phrases.setdefault(method, []).append(" and ".join(parts) or KNOWLEDGE["none"])
    return {method: " or ".join(dict.fromkeys(texts)) for method, texts in phrases.items()}


def _class_name(store: Store, runs: list[str]) -> str:
    """Return the name of the method's class, from any of these runs that is stored."""
    rows = store.select(
        "SELECT json_extract(setting, '$.method._target_') FROM runs "
        "WHERE key IN (SELECT value FROM json_each(?)) AND json_valid(setting) LIMIT 1",
        json.dumps(runs),
    )
    return rows[0][0] if rows else ""
