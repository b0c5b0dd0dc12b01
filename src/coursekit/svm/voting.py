"""Score new points with every pair's machine at once, and count the votes."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from sklearn.utils import gen_batches

from .kernels import Array, Kernel, float32_pays
from .threads import map_on_cores

_QUERIES_AT_ONCE = 1024


def class_pairs(classes: int) -> list[tuple[int, int]]:
    """The positive and negative class of each machine. `SVC` swaps them when there are two."""
    return [(1, 0)] if classes == 2 else list(combinations(range(classes), 2))


def rival_row(own: Array, rival: Array) -> Array:
    """The row of `dual_coef_` for a vector's weight against `rival`. Its own class has none."""
    return rival - (rival > own)


@dataclass
class Panel:
    """All the machines, stored as in `SVC`: `vectors` grouped by class, `counts` of each."""

    kernel: Kernel
    vectors: Array
    counts: Array
    weights: Array
    biases: Array

    def scores(self, X: Array, tol: float, budget: int, n_jobs: int | None) -> Array:
        """Return shape (rows, pairs). Each kernel value is shared by all the pairs that use it."""
        kernel, ends = self.kernel, np.cumsum(self.counts)
        size = max(1, min(2048, budget // (16 * _QUERIES_AT_ONCE)))
        parts = [
            (code, slice(start, min(start + size, end)))
            for code, end in enumerate(ends)
            for start in range(end - self.counts[code], end, size)
        ]

        @cache
        def embedded(dtype: str) -> list[Array]:
            return [kernel.embed(self.vectors[part], dtype) for _, part in parts]

        by_class = np.split(self.weights**2, ends[:-1], axis=1)
        heaviest = self._by_pair(np.array([own.sum(axis=1) for own in by_class])).max() ** 0.5

        def is_precise(points: Array) -> bool:
            return bool(kernel.rounding(points) * heaviest <= tol)

        try_float32 = float32_pays(len(X), *self.vectors.shape)
        try_float32 = try_float32 and all(map(is_precise, embedded("float32")))

        def score(batch: slice) -> Array:
            queries = kernel.embed(X[batch], np.float32 if try_float32 else np.float64)
            if try_float32 and not is_precise(queries):
                queries = kernel.embed(X[batch], np.float64)
            sums = np.zeros((len(ends), len(ends) - 1, queries.shape[1]))
            for (code, part), points in zip(parts, embedded(queries.dtype.name), strict=True):
                weights = self.weights[:, part].astype(points.dtype)
                sums[code] += weights @ kernel.block(points, queries)
            return np.asarray(self._by_pair(sums).T + self.biases)

        batches = list(gen_batches(len(X), _QUERIES_AT_ONCE))
        return np.vstack(list(map_on_cores(score, batches, n_jobs)))

    def directions(self) -> Array:
        """Each pair's weighted sum of its support vectors, with shape (pairs, features)."""
        starts = np.cumsum(self.counts)[:-1]
        # The weights add up to 0, so centring changes only the rounding.
        vectors = np.split(self.vectors - self.kernel.centre, starts)
        by_class = zip(np.split(self.weights, starts, axis=1), vectors, strict=True)
        return self._by_pair(np.array([weights @ own for weights, own in by_class]))

    def _by_pair(self, sums: Array) -> Array:
        """Add each pair's two halves, from an array indexed by class and then by rival."""
        a, b = np.array(class_pairs(len(self.counts))).T
        return np.asarray(sums[a, rival_row(a, b)] + sums[b, rival_row(b, a)])


def tally(scores: Array, classes: int) -> tuple[Array, Array]:
    """Each class's votes, and the sum of the scores in its favour, with shape (rows, classes)."""
    votes, confidence = np.zeros((2, classes, len(scores)))
    for (positive, negative), score in zip(class_pairs(classes), scores.T, strict=True):
        # libsvm gives a score of exactly 0 to the later class.
        wins = score >= 0 if positive > negative else score > 0
        votes[positive] += wins
        votes[negative] += ~wins
        confidence[positive] += score
        confidence[negative] -= score
    return votes.T, confidence.T
