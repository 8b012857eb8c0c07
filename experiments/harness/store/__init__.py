"""The result store: its database, the format of its records, and merging."""

from experiments.harness.store.database import MEASURES, RESULT_COLUMNS, Manifest, Store

__all__ = ["MEASURES", "RESULT_COLUMNS", "Manifest", "Store"]
