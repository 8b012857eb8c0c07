"""The checked data type that every method takes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coco.arrays import Floats, Ints
from coco.errors import InputError, unknown_name
from coco.limits import check_size
from coco.stats.transforms import uniform_ranks

MAX_DISCRETE_LEVELS = 10
MAX_CATEGORIES = 30


class Kind(StrEnum):
    """The scale on which a variable is measured."""

    CONTINUOUS = "continuous"
    DISCRETE = "discrete"  # few ordered values
    CATEGORICAL = "categorical"  # unordered; stored as the codes 0, 1, …


def numeric_kind(column: Floats) -> Kind:
    """Return discrete or continuous, by the number of distinct values alone, so that units do not matter."""
    few = all(len(np.unique(part)) <= MAX_DISCRETE_LEVELS for part in (column[:100], column))
    return Kind.DISCRETE if few else Kind.CONTINUOUS


@dataclass(frozen=True, eq=False)
class MultiContextData:
    """The values of named variables in named contexts, as a method receives them.

    Attributes
    ----------
    values : ndarray
        Rows × variables, read-only. The rows of a context lie together.
    variables, contexts : tuple of str
        The names, in the order of the columns and of the rows.
    sizes : tuple of int
        The number of rows in each context.
    kinds : tuple of Kind
        Whether each variable is continuous, discrete or categorical.
    levels : mapping
        For each categorical variable, the labels of its codes 0, 1, ….
    notes : tuple of str
        What was done to the user's table to get here.
    has_gaps : bool
        Whether NaN may stand for a missing value. Only a method that sets `allows_gaps = True` gets any.
    clusters : ndarray, optional
        A code for each row. Rows with one code may depend on each other.
    times : ndarray, optional
        A time for each row. Rows of one context that are near in time may depend on each other.
    independent : bool
        Whether the user has said that the rows are independent.

    Examples
    --------
    >>> data = MultiContextData.from_arrays({"oslo": [[1, 2], [3, 4]], "lima": [[5, 6]]}, ["a", "b"])
    >>> data.contexts, data.sizes
    (('oslo', 'lima'), (2, 1))
    """

    values: Floats = field(repr=False)
    variables: tuple[str, ...]
    contexts: tuple[str, ...]
    sizes: tuple[int, ...]
    kinds: tuple[Kind, ...]
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    has_gaps: bool = False
    clusters: Ints | None = field(default=None, repr=False)
    times: Floats | None = field(default=None, repr=False)
    independent: bool = False
    _ranks: dict[str, Floats] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        check_size(rows=sum(self.sizes), variables=len(self.variables), contexts=len(self.contexts))
        values = np.array(self.values, dtype=np.float64, order="F")
        values.flags.writeable = False
        object.__setattr__(self, "values", values)
        for what, names in (("variable", self.variables), ("context", self.contexts)):
            if not names:
                raise InputError(f"The data has no {what}.")
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise InputError(f"The {what} name {name!r} is used {count} times.")
        if len(self.sizes) != len(self.contexts) or len(self.kinds) != len(self.variables):
            raise InputError("The data needs one size for each context and one kind for each variable.")
        expected = (sum(self.sizes), len(self.variables))
        if values.shape != expected:
            raise InputError(f"The values have shape {values.shape}; names and sizes call for {expected}.")
        if min(self.sizes) < 1:
            raise InputError(f"Context {self.contexts[int(np.argmin(self.sizes))]!r} has no rows.")
        if any(labels is not None and len(labels) != len(values) for labels in (self.clusters, self.times)):
            raise InputError("Clusters and times need one entry for each row.")
        refused = np.isinf(values) if self.has_gaps else ~np.isfinite(values)
        if refused.any():
            row, column = np.argwhere(refused)[0]
            raise InputError(
                f"Variable {self.variables[column]!r} has a missing or infinite value "
                f"in context {self.contexts[self.context_index[row]]!r}."
            )

    @classmethod
    def from_arrays(
        cls, blocks: Mapping[str, ArrayLike], variables: Sequence[str], kinds: Sequence[Kind] | None = None
    ) -> "MultiContextData":
        """Return the data of one array for each context, without any cleaning.

        Parameters
        ----------
        blocks : mapping
            From the name of each context to its rows × variables array.
        variables : sequence of str
            The names of the columns.
        kinds : sequence of Kind, optional
            By default a variable with up to ten values is discrete, and any other is continuous.

        Returns
        -------
        MultiContextData

        Examples
        --------
        >>> MultiContextData.from_arrays({"oslo": [[1, 2]], "lima": [[3, 4]]}, ["a", "b"]).values.shape
        (2, 2)
        """
        arrays = [np.asarray(block, dtype=np.float64) for block in blocks.values()]
        for context, array in zip(blocks, arrays, strict=True):
            if array.shape[1:] != (len(variables),):
                raise InputError(f"Context {context!r} has shape {array.shape}, not rows × {len(variables)}.")
        values = np.concatenate(arrays)
        kinds = [numeric_kind(column) for column in values.T] if kinds is None else kinds
        return cls(values, tuple(variables), tuple(blocks), tuple(map(len, arrays)), tuple(map(Kind, kinds)))

    @cached_property
    def slices(self) -> tuple[slice, ...]:
        """Return the rows of each context."""
        return tuple(slice(*ends) for ends in pairwise(accumulate(self.sizes, initial=0)))

    @cached_property
    def context_index(self) -> Ints:
        """Return, for each row, the position of its context."""
        return np.repeat(np.arange(len(self.contexts)), self.sizes)

    def index(self, variable: str) -> int:
        """Return the position of a variable's column."""
        if variable not in self.variables:
            raise unknown_name("variable", variable, self.variables)
        return self.variables.index(variable)

    def column(self, variable: str) -> Floats:
        """Return the values of one variable in all contexts.

        Parameters
        ----------
        variable : str
            Its name.

        Returns
        -------
        ndarray
            One value for each row, read-only.

        Examples
        --------
        >>> MultiContextData.from_arrays({"oslo": [[1, 2]], "lima": [[3, 4]]}, ["a", "b"]).column("b")
        array([2., 4.])
        """
        return self.values[:, self.index(variable)]

    def kind(self, variable: str) -> Kind:
        """Return whether a variable is continuous, discrete or categorical."""
        return self.kinds[self.index(variable)]

    def ranks(self, variable: str) -> Floats:
        """Return mid-ranks in (0, 1) over all contexts together, computed once."""
        if variable not in self._ranks:
            self._ranks[variable] = uniform_ranks(self.column(variable))
            self._ranks[variable].flags.writeable = False
        return self._ranks[variable]

    def select(self, variables: Iterable[str]) -> "MultiContextData":
        """Return the same rows with these variables only, in this order."""
        names = tuple(variables)
        columns = [self.index(name) for name in names]
        return replace(
            self,
            values=self.values[:, columns],
            variables=names,
            kinds=tuple(self.kinds[column] for column in columns),
            levels={name: labels for name, labels in self.levels.items() if name in names},
        )

    def take(self, rows: Ints) -> "MultiContextData":
        """Return these rows, which must keep the contexts in order. A context left with none is dropped."""
        sizes = np.bincount(self.context_index[rows], minlength=len(self.contexts))
        return replace(
            self,
            values=self.values[rows],
            contexts=tuple(name for name, size in zip(self.contexts, sizes, strict=True) if size),
            sizes=tuple(sizes[sizes > 0].tolist()),
            clusters=None if self.clusters is None else self.clusters[rows],
            times=None if self.times is None else self.times[rows],
        )

    @property
    def complete_rows(self) -> "MultiContextData":
        """Return the rows that have no gap."""
        if not self.has_gaps:
            return self
        return replace(self.take(np.flatnonzero(~np.isnan(self.values).any(axis=1))), has_gaps=False)

    def to_frame(self, context: str = "context") -> pd.DataFrame:
        """Return one table, with the context in the first column.

        Parameters
        ----------
        context : str
            The name of that column.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> MultiContextData.from_arrays({"oslo": [[1, 2]], "lima": [[3, 4]]}, ["a", "b"]).to_frame("lab")
            lab    a    b
        0  oslo  1.0  2.0
        1  lima  3.0  4.0
        """
        frame = pd.DataFrame(self.values, columns=list(self.variables), copy=True)
        for name, kind in zip(self.variables, self.kinds, strict=True):
            if kind is Kind.CATEGORICAL:
                codes = np.nan_to_num(self.column(name), nan=-1).astype(int)
                labels = self.levels.get(name) or [f"level{code}" for code in range(codes.max() + 1)]
                frame[name] = pd.Categorical.from_codes(codes, list(labels))
        frame.insert(0, context, np.repeat(self.contexts, self.sizes))
        return frame
