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
    variants = {}
    for entry in manifest["entries"]:
        columns = entry["columns"]
        variants[columns["method"], columns["knowledge"], columns["parameters"]] = entry
    phrases: dict[str, list[str]] = {}
    for (method, _, _), entry in variants.items():
        phrases.setdefault(method, []).append(_phrase(store, entry))
    return {method: " or ".join(dict.fromkeys(texts)) for method, texts in phrases.items()}


def _phrase(store: Store, entry: dict[str, Any]) -> str:
    """Return what a method was given in one setting."""
    columns = entry["columns"]
    rows = store.select(
        "SELECT json_extract(setting, '$.method._target_') FROM runs WHERE key = ? AND json_valid(setting)",
        entry["runs"][0],
    )
    class_name = rows[0][0] if rows else ""
    parts = [] if columns["knowledge"] == "none" else [KNOWLEDGE[columns["knowledge"]]]
    parts += READ_BY_CLASS.get(class_name, ["the truth"] if columns["oracle"] else [])
    if json.loads(columns["parameters"]).get("true_count"):
        parts.append("the true count")
    return " and ".join(parts) or KNOWLEDGE["none"]
