from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, exercise, expect
from ..mathematics import pairwise_distances, rbf_gram


def _samples(m: int, n: int, shift: float = 0.7) -> tuple[Array, Array]:
    rng = np.random.default_rng([m, n])
    return rng.normal(size=(m, 3)), rng.normal(size=(n, 3)) + shift


def _median_distance(Z: Array) -> float:
    return float(np.median(pairwise_distances(Z, Z)[np.triu_indices(len(Z), 1)]))


def _gram(Z: Array) -> Array:
    """Its diagonal is not constant, so that k(x, x) = 1 cannot be assumed."""
    return np.asarray(rbf_gram(Z, Z, 0.25) + Z @ Z.T / 5)


def _blocks(K: Array, m: int) -> tuple[Array, Array, Array]:
    return K[:m, :m].copy(), K[m:, m:].copy(), K[:m, m:].copy()


def _cases() -> Iterator[tuple[Array, Array, Array]]:
    for m, n in [(7, 4), (3, 9), (5, 5)]:
        yield _blocks(_gram(np.vstack(_samples(m, n))), m)
    # Two nearly equal samples make the unbiased estimate negative.
    X, _ = _samples(4, 4)
    yield _blocks(_gram(np.vstack([X, X + 0.1])), 4)


def _off_diagonal(K: Array) -> float:
    return float(K[np.eye(*K.shape) == 0].mean())


def _unbiased(K_xx: Array, K_yy: Array, K_xy: Array) -> float:
    return _off_diagonal(K_xx) + _off_diagonal(K_yy) - 2 * float(K_xy.mean())


def _statistics(K: Array, m: int, orders: Array) -> tuple[float, Array]:
    shuffled = [_unbiased(*_blocks(K[np.ix_(order, order)], m)) for order in orders]
    return _unbiased(*_blocks(K, m)), np.array(shuffled)


def _p_value(K: Array, m: int, orders: Array) -> float:
    observed, shuffled = _statistics(K, m, orders)
    return float(1 + np.sum(shuffled >= observed - 1e-12)) / (1 + len(orders))


def _orders(size: int, count: int) -> Array:
    rng = np.random.default_rng(size)
    return np.array([rng.permutation(size) for _ in range(count)])


@exercise("two-samples/moments")
def _moments(squared_distances: Any) -> None:
    x, y = np.array([-1, 1]), np.array([-2, 0.5, 0.5, 0.5, 0.5])
    right = np.array(
        [
            sum(
                sign * np.mean((1 + np.outer(u, v)) ** degree)
                for sign, u, v in [(1, x, x), (1, y, y), (-2, x, y)]
            )
            for degree in (1, 2, 3)
        ]
    ).round(12)
    mistakes = {
        "Those are the distances. Square them.": np.sqrt(right),
        "Average the features of each sample: divide their sum by the size of the sample.": [
            sum(
                weight * (np.sum(x**power) - np.sum(y**power)) ** 2
                for power, weight in enumerate(weights)
            )
            for weights in [(1, 1), (1, 2, 1), (1, 3, 3, 1)]
        ],
    }
    hint = "Compare the means of x, of x² and of x³ in the two samples."
    expect(squared_distances, right, "squared_distances", mistakes, hint=hint)


@exercise("two-samples/biased")
def _biased(biased_mmd: Function) -> None:
    for K_xx, K_yy, K_xy in _cases():
        within, between = K_xx.mean() + K_yy.mean(), K_xy.mean()
        right = within - 2 * between
        mistakes = {
            "Expand the square again. How often does the mixed term appear?": within - between,
            "The mixed term has the wrong sign.": within + 2 * between,
            "Return the squared distance, with no square root.": np.sqrt(abs(right)),
            "Each term is a mean, not a sum.": K_xx.sum() + K_yy.sum() - 2 * K_xy.sum(),
            "This estimate includes the diagonals.": _unbiased(K_xx, K_yy, K_xy),
        }
        found = marking.call_unchanged(biased_mmd, K_xx, K_yy, K_xy)
        expect(found, right, "the biased MMD²", mistakes, hint="The sizes m and n can differ.")


@exercise("two-samples/mmd")
def _mmd(mmd: Function) -> None:
    for K_xx, K_yy, K_xy in _cases():
        right, mixed = _unbiased(K_xx, K_yy, K_xy), 2 * K_xy.mean()
        own = (K_xx, K_yy)
        mistakes = {
            "That is the biased estimate. Leave out each point's value with itself.": (
                K_xx.mean() + K_yy.mean() - mixed
            ),
            "Without the diagonal there are fewer entries. Divide by their number.": (
                sum((K.sum() - K.trace()) / K.size for K in own) - mixed
            ),
            "The diagonal of a Gram matrix is not always 1.": (
                sum((K.sum() - len(K)) / (K.size - len(K)) for K in own) - mixed
            ),
            "Keep all of K_xy: each of its entries compares two different points.": (
                right + mixed - 2 * _off_diagonal(K_xy)
            ),
            "The estimate can be negative. Replacing it by 0 would add a bias.": max(right, 0),
        }
        found = marking.call_unchanged(mmd, K_xx, K_yy, K_xy)
        expect(found, right, "the unbiased MMD²", mistakes, hint="The sizes m and n can differ.")


@exercise("two-samples/median")
def _median(median_bandwidth: Function) -> None:
    # The last pooled sample has repeated points, whose distances of 0 count.
    for X, Y in [_samples(6, 5), _samples(3, 4), (np.ones((3, 3)), _samples(3, 4)[1])]:
        Z = np.vstack([X, Y])
        distances = pairwise_distances(Z, Z)
        pairs = distances[np.triu_indices(len(distances), 1)]
        right = np.median(pairs)
        mistakes = {
            "Leave out the distance from each point to itself.": np.median(distances),
            "That is the median of the squared distances.": right**2,
            "That is the mean distance, not the median.": pairs.mean(),
            "Also use the pairs within each sample.": np.median(distances[: len(X), len(X) :]),
            "Pool the two samples, instead of using only X.": _median_distance(X),
            "Two different rows count as a pair even if they are equal.": np.median(
                pairs[pairs > 0]
            ),
        }
        expect(median_bandwidth(X, Y), right, "the bandwidth", mistakes)


@exercise("two-samples/witness")
def _witness(witness: Function) -> None:
    for m, n, queries in [(4, 4, 4), (6, 3, 5)]:
        K = _gram(np.vstack(_samples(m, n + queries)))
        K_xq, K_yq = K[:m, m + n :], K[m : m + n, m + n :]
        right = K_xq.mean(axis=0) - K_yq.mean(axis=0)
        mistakes = {
            "The sign is reversed. The witness is positive where X has more points.": -right,
            "Take means over each sample, not sums.": K_xq.sum(axis=0) - K_yq.sum(axis=0),
        }
        if m == n:
            mistakes["Average over the points, not over the queries."] = (K_xq - K_yq).mean(axis=1)
        expect(witness(K_xq, K_yq), right, "the witness", mistakes)


@exercise("two-samples/permutation")
def _permutation(permutation_test: Function) -> None:
    # Among so few points, many orders of the last case give the observed split again.
    for m, n, shift, count in [(12, 7, 0.3, 199), (8, 11, 3, 19), (14, 4, 0, 150), (2, 3, 1, 99)]:
        K, orders = _gram(np.vstack(_samples(m, n, shift))), _orders(m + n, count)
        observed, shuffled = _statistics(K, m, orders)
        larger = np.sum(shuffled >= observed - 1e-12)
        mistakes = {
            "Count the observed split too, above and below the fraction line.": larger / count,
            "The observed split also belongs in the denominator.": (1 + larger) / count,
            "Large values of MMD² are the evidence, so count those.": (1 + count - larger)
            / (1 + count),
        }
        hint = "Reorder both the rows and the columns of K, and use the unbiased estimate."
        if m == 2:
            mistakes = {}
            hint = "Here some orders tie with the observed split. Count a tie, to within 1e-12."
        found = marking.call_unchanged(permutation_test, K, m, orders)
        expect(found, (1 + larger) / (1 + count), "the p-value", mistakes, hint=hint)


@exercise("two-samples/hsic")
def _hsic(hsic: Function) -> None:
    for n in (6, 11):
        X, noise = _samples(n, n)
        K, L, H = _gram(X), _gram(X**2 + noise), np.eye(n) - 1 / n
        total = np.trace(K @ H @ L @ H)
        mistakes = {
            "Centre the Gram matrices first.": np.mean(K * L),
            "Divide the sum by n².": total,
            "The sum has n² terms, but you divide by n.": total / n,
            "Some authors divide by (n − 1)². This lesson divides by n².": total / (n - 1) ** 2,
            "Centring removes the row means and the column means, not one overall mean.": np.mean(
                (K - K.mean()) * (L - L.mean())
            ),
        }
        found = marking.call_unchanged(hsic, K, L)
        expect(found, total / n**2, "HSIC", mistakes, hint="Multiply entry by entry.")


@exercise("two-samples/drift")
def _drift(drift_test: Function) -> None:
    for m, n, unit in [(14, 9, 1), (8, 12, 30), (10, 6, 0.1)]:
        X, Y = (unit * sample * [1, 2, 0.5] for sample in _samples(m, n, shift=0.2))
        Z, orders = np.vstack([X, Y]), _orders(m + n, 299)
        K = rbf_gram(Z, Z, 1 / (2 * _median_distance(Z) ** 2))
        found = drift_test(X, Y, orders)
        hint = (
            "Put the reference first, and do not rescale. The kernel is exp(−distance² / (2σ²)), "
            "where σ is the median distance in the pooled sample."
        )
        expect(found, _p_value(K, m, orders), "the p-value", hint=hint)
