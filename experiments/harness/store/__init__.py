"""The result store: its database, the format of its records, and merging."""

from experiments.harness.store.database import MEASURES, RESULT_COLUMNS, Store

__all__ = ["MEASURES", "RESULT_COLUMNS", "Store"]
