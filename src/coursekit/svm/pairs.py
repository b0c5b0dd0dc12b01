"""Train a machine for each pair of classes, and store them as `SVC` does."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import DTypeLike
from sklearn import clone, config_context
from sklearn.svm import SVC

from .kernels import Array, Kernel
from .threads import map_on_cores
from .voting import class_pairs, rival_row
from .working_set import Machine, train

# With so few features, libsvm's own kernel is as quick as a matrix product.
_FEW_FEATURES = 30
# Then it also finishes a noisy pair of this many rows sooner than our rounds would.
_SMALL_PAIR = 4000
# Bytes for each entry of a whole Gram matrix: ours, and libsvm's cache.
_GRAM_BYTES = 16


def train_pairs(
    kernel: Kernel, X: Array, codes: Array, costs: Array, libsvm: SVC, n_jobs: int | None
) -> Iterator[Machine]:
    """`costs` multiplies C for each row. `libsvm` is an unfitted `SVC` with the same settings."""
    members = [np.flatnonzero((codes == code) & (costs > 0)) for code in range(codes.max() + 1)]
    pairs, cores = class_pairs(len(members)), effective_n_jobs(n_jobs)
    coarse = list(map_on_cores(lambda own: kernel.embed(X[own], np.float32), members, n_jobs))
    # A pair drops the features that are zero in both classes, but never the two extra entries.
    is_used = np.array([points.any(axis=1) for points in coarse])
    is_used[:, -2:] = True

    def embed(pair: tuple[int, int], own: Array, dtype: DTypeLike) -> Array:
        if dtype != np.float32:
            return kernel.embed(X[own], dtype)
        return np.hstack([coarse[code][is_used[pair[0]] | is_used[pair[1]]] for code in pair])

    def train_pair(pair: tuple[int, int]) -> Machine:
        own = np.concatenate([members[code] for code in pair])
        signs = np.where(codes[own] == pair[0], 1, -1)
        machine = None
        if len(own) > _SMALL_PAIR or X.shape[1] > _FEW_FEATURES:
            # A few pairs would leave cores idle, so each of them shares out its own work too.
            threads = cores if len(pairs) < 4 * cores else 1
            limits, points = signs * libsvm.C * costs[own], partial(embed, pair, own)
            is_small = _gram_pays(len(own), X.shape[1], libsvm)
            machine = train(kernel, points, limits, libsvm.tol, _budget(libsvm), threads, is_small)
        if machine is None:
            svc = train_at_once(kernel, X[own], signs, costs[own], libsvm)
            machine = Machine(svc.support_, svc.dual_coef_[0], svc.intercept_[0])
        return Machine(own[machine.support], machine.weights, machine.bias)

    return map_on_cores(train_pair, pairs, n_jobs)


def train_at_once(kernel: Kernel, X: Array, y: Array, costs: Array, libsvm: SVC) -> SVC:
    svc = clone(libsvm)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        if not _gram_pays(len(X), X.shape[1], libsvm):
            return svc.fit(X - kernel.centre, y, costs)
        points = kernel.embed(X, np.float64)
        return svc.set_params(kernel="precomputed").fit(kernel.block(points, points), y, costs)


def _gram_pays(rows: int, features: int, libsvm: SVC) -> bool:
    return features > _FEW_FEATURES and rows**2 * _GRAM_BYTES <= _budget(libsvm)


def _budget(libsvm: SVC) -> int:
    return int(libsvm.cache_size * 2**20)


def gather(machines: list[Machine], codes: Array) -> tuple[Array, Array, Array]:
    """`support_` by class, `dual_coef_` with a row for each rival class, and the biases."""
    support = np.unique(np.concatenate([machine.support for machine in machines]))
    support = support[np.argsort(codes[support], kind="stable")]
    column = np.zeros(len(codes), int)
    column[support] = range(len(support))
    weights = np.zeros((codes.max(), len(support)))
    for pair, machine in zip(class_pairs(codes.max() + 1), machines, strict=True):
        own = codes[machine.support]
        weights[rival_row(own, sum(pair) - own), column[machine.support]] = machine.weights
    return support, weights, np.array([machine.bias for machine in machines])
