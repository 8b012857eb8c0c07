# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = [
#     "lingam==1.13.0",
#     "numpy==2.2.6",
#     "pandas==3.1.2",
#     "pygam==0.12.0",
#     "scikit-learn==1.9.1",
#     "scipy==1.13.1",
# ]
# ///
"""Fit one model of the package lingam, and write the pairs that it marks with NaN as confounded."""

import sys
import warnings

import numpy as np
import pandas as pd


def main(model: str, alpha: str, data: str, seed: str, out: str) -> None:
    import lingam

    table = pd.read_csv(data).drop(columns="context")
    np.random.seed(int(seed))  # noqa: NPY002
    with warnings.catch_warnings(action="ignore"):
        adjacency = getattr(lingam, model)(alpha=float(alpha)).fit(table.to_numpy()).adjacency_matrix_
    first, second = np.nonzero(np.triu(np.isnan(adjacency)))
    verdicts = pd.DataFrame({"a": table.columns[first], "b": table.columns[second], "confounded": True})
    verdicts.to_csv(out, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
