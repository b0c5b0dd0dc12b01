"""Blocks of kernel values, each from one matrix product, and the precision that they need."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

# Fewer multiplications than this take a few milliseconds, which is not worth any precision.
_FLOAT32_PAYS_FROM = 1e8
_POINTS_WORTH_A_COPY = 20


@dataclass(frozen=True)
class Kernel:
    """`centre` is taken from every point first. It is zero for the polynomial kernel."""

    name: str
    gamma: float
    degree: int
    coef0: float
    centre: Array

    def embed(self, X: Array, dtype: DTypeLike) -> Array:
        """Return a column for each row of `X`, in the form that `block` multiplies.

        Two extra entries, (offset, 1), meet another point's (1, offset) in the product. That
        turns 2γ u·v into -γ‖u - v‖², or γ u·v into γ u·v + coef0, with no further pass.
        """
        points = np.empty((X.shape[1] + 2, len(X)), dtype)
        stretch = np.sqrt({"rbf": 2 * self.gamma, "poly": self.gamma, "linear": 1}[self.name])
        with np.errstate(over="ignore"):
            # A few rows at a time, so that the float64 copy stays in the processor's cache.
            for start in range(0, len(X), 256):
                rows = X[start : start + 256] - self.centre
                rows *= stretch
                points[:-2, start : start + 256] = rows.T
                if self.name == "rbf":
                    points[-2, start : start + 256] = -0.5 * np.einsum("ij,ij->i", rows, rows)
        if self.name != "rbf":
            points[-2] = self.coef0 / 2 if self.name == "poly" else 0
        points[-1] = 1
        return points

    def block(self, U: Array, V: Array) -> Array:
        """Kernel values of shape (points in U, points in V). Give the smaller set as `U`."""
        return self.against(U)(V, None)

    def against(self, U: Array) -> Callable[[Array, Array | None], Array]:
        """`block` as a function of `V` and of where to put it, with the work on `U` done once."""
        # A feature that is zero throughout U adds nothing. In images that is a third of them.
        used = np.flatnonzero(U[:-2].any(axis=1))
        # Picking out the others copies V, which pays only if U has enough points.
        takes_all = U.shape[1] * (1 - len(used) / len(U)) < _POINTS_WORTH_A_COPY or len(
            used
        ) > 0.9 * len(U)
        left = U[np.append(np.arange(len(U) - 2) if takes_all else used, [-1, -2])].T
        right = slice(None) if takes_all else np.append(used, [-2, -1])
        return lambda V, out: self._from_products(np.matmul(left, V[right], out=out))

    def _from_products(self, K: Array) -> Array:
        if self.name == "rbf":
            np.exp(K, out=K)
        elif self.name == "poly":
            for row in range(0, len(K), 64):
                # np.power is several times slower than multiplying.
                base, K[row : row + 64] = K[row : row + 64].copy(), 1
                for _ in range(self.degree):
                    K[row : row + 64] *= base
        return K

    def rounding(self, points: Array) -> float:
        """About how far rounding can move the kernel value of two of these embedded points."""
        with np.errstate(over="ignore"):
            size = np.float64(np.einsum("ij,ij->j", points[:-2], points[:-2]).max())
            if self.name == "rbf":
                # The exponent is a small difference of terms this large.
                size = 1 + size
            elif self.name == "poly":
                size = self.degree * (size + abs(self.coef0)) ** self.degree
        return float(size * np.finfo(points.dtype).eps / 2) if size < 1e30 else np.inf

    def suits(self, X: Array) -> bool:
        """Whether float64 blocks are as precise as the float32 in which libsvm keeps its values."""
        reach = np.maximum(X.max(axis=0) - self.centre, self.centre - X.min(axis=0))
        return self.rounding(self.embed(self.centre + reach[None], np.float64)) < 1e-7


def float32_pays(points: int, others: int, features: int) -> bool:
    return points * others * features >= _FLOAT32_PAYS_FROM
