"""The rows of one pair's Gram matrix, computed as they are needed."""

import numpy as np
from scipy import sparse

from .kernels import Array, Kernel
from .threads import map_on_cores

# With fewer features, a kernel value is computed as quickly as it is stored or looked up.
_FEATURES_WORTH_KEEPING, _FEATURES_WORTH_LOOKING_UP = 60, 200
# Values in a block that stays in the processor's cache between its three passes.
_TILE = 2**17
_WORTH_A_THREAD = 4e7


class KernelRows:
    """Keeps the rows that it computes, until they fill `budget` bytes."""

    def __init__(self, kernel: Kernel, points: Array, budget: int, threads: int) -> None:
        self._kernel, self._points, self._threads = kernel, points, threads
        self.rounding, self.dtype = kernel.rounding(points), points.dtype
        features, count = points.shape
        is_kept = kernel.name != "linear" and features >= _FEATURES_WORTH_KEEPING
        room = min(count, budget // (count * points.itemsize)) if is_kept else 0
        # The system gives this memory only as it is written to.
        self._kept, self._used = np.empty((room, count), points.dtype), 0
        self._slots = np.full(count, -1)

    def gram(self, positions: Array) -> Array:
        if len(self._points) < _FEATURES_WORTH_LOOKING_UP:
            points = self._points.take(positions, axis=1)
            return self._kernel.block(points, points)
        # Each point once, and those with a kept row first.
        count = len(self._slots)
        keys, places = np.unique(
            positions + count * (self._slots[positions] < 0), return_inverse=True
        )
        old, new = keys[keys < count], keys[keys >= count] - count
        known = submatrix(self._kept, self._slots[old], keys % count)
        points = self._points.take(new, axis=1)
        gram = np.block([[known], [known[:, len(old) :].T, self._kernel.block(points, points)]])
        return gram.take(places, axis=1)[places]

    def combine(self, positions: Array, weights: Array) -> Array:
        """The weighted sum of some rows."""
        points, slots = self._points, self._slots[positions]
        weights, is_old = weights.astype(points.dtype), slots >= 0
        if self._kernel.name == "linear":
            return np.asarray((points[:-2, positions] @ weights) @ points[:-2], float)
        total = np.zeros(points.shape[1])
        if is_old.any():
            picks = weights[is_old], slots[is_old], [0, is_old.sum()]
            total += (sparse.csr_array(picks, (1, len(self._kept))) @ self._kept)[0]
        if is_old.all():
            return total
        new, weights = positions[~is_old], weights[~is_old]
        kept = self._kept[self._used : self._used + len(new)]
        if fits := len(kept) == len(new):
            self._slots[new] = range(self._used, self._used + len(new))
            self._used += len(new)
        against = self._kernel.against(points.take(new, axis=1))
        # With many features the product is the cost, and is quickest in wide blocks.
        width = max(64, _TILE // len(new), 8 * len(points))
        tiles = [slice(start, start + width) for start in range(0, len(total), width)]

        def add(some: list[slice]) -> None:
            for tile in some:
                total[tile] += weights @ against(points[:, tile], kept[:, tile] if fits else None)

        is_large = len(new) * len(total) * (len(points) + 50) > _WORTH_A_THREAD
        threads = self._threads if is_large else 1
        list(map_on_cores(add, [tiles[n::threads] for n in range(threads)], threads))
        return total


def submatrix(matrix: Array, rows: Array, columns: Array) -> Array:
    """`matrix[np.ix_(rows, columns)]`, several times as fast."""
    part = np.empty((len(rows), len(columns)), matrix.dtype)
    for start in range(0, len(rows), 64):
        places = rows[start : start + 64, None] * matrix.shape[1] + columns
        matrix.take(places, out=part[start : start + 64], mode="clip")
    return part
