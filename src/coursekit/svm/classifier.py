"""The scikit-learn face of working-set training: one machine for each pair of classes."""

import math
from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import check_array, check_scalar, compute_class_weight, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .kernels import Array, Kernel
from .pairs import gather, train_at_once, train_pairs
from .voting import Panel, tally
from .working_set import IllConditioned

# With no more rows than this for each class, choosing working sets costs more than it saves.
_SMALL_CLASS = 200


class ChunkedSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The model of `sklearn.svm.SVC`, trained far faster when there are many rows and features.

    Parameters
    ----------
    C, kernel, gamma, degree, coef0, tol, class_weight, decision_function_shape
        As in `SVC`. The kernel is `"rbf"`, `"poly"` or `"linear"`.
    n_jobs : int
        Threads to use; -1 means one for each core.
    cache_size : float
        Megabytes of kernel values that each thread may hold.
    verbose : bool
        Print how many pairs of classes are done.

    Attributes
    ----------
    classes_, class_weight_, support_, support_vectors_, n_support_, dual_coef_, intercept_, coef_
        As in `SVC`.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        class_weight: Mapping[Any, float] | str | None = None,
        decision_function_shape: str = "ovr",
        n_jobs: int | None = -1,
        cache_size: float = 512,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.class_weight = class_weight
        self.decision_function_shape = decision_function_shape
        self.n_jobs = n_jobs
        self.cache_size = cache_size
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on dense `X` of shape (n, d), with labels of one type. A weight multiplies C."""
        self._check_settings()
        rows, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Training needs two or more classes, but y has 1 class.")
        self.shape_fit_ = rows.shape
        self.class_weight_ = compute_class_weight(
            self.class_weight, classes=self.classes_, y=labels
        )
        given = _row_weights(sample_weight, len(rows))
        costs = self.class_weight_[codes] * given
        if idle := set(self.classes_.tolist()) - set(labels[costs > 0].tolist()):
            raise ValueError(f"The classes {sorted(idle)} have a weight of zero in every row.")
        self._kernel, self._svc = self._make_kernel(rows), None

        solution = None
        if self._kernel.suits(rows):
            with suppress(IllConditioned):
                solution = self._train(rows, codes, costs)
        if solution is None:
            # Such as a raw timestamp beside small features.
            weights = dict(enumerate(self.class_weight_))
            self._svc = svc = (
                self._libsvm().set_params(class_weight=weights).fit(rows, codes, given)
            )
            solution = np.flatnonzero(given > 0)[svc.support_], svc.dual_coef_, svc.intercept_
        self.support_, self.dual_coef_, self._bias = solution
        self.support_vectors_ = rows[self.support_]
        self.n_support_ = np.bincount(codes[self.support_], minlength=len(self.classes_))
        return self

    @property
    def coef_(self) -> Array:
        """The w of each pair of classes, for the linear kernel."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        return self._panel().directions()

    @property
    def intercept_(self) -> Array:
        check_is_fitted(self)
        if self._kernel.name != "linear" or self._svc is not None:
            return np.asarray(self._bias)
        # Centring leaves w alone but moves the origin, whose score is the intercept.
        return np.asarray(self._bias - self.coef_ @ self._kernel.centre)

    def decision_function(self, X: ArrayLike) -> Array:
        """As in `SVC`: one score for two classes. For more, each pair's score if the shape is
        `"ovo"`, or else each class's votes plus a tiebreak.
        """
        scores = self._pair_scores(X)
        if len(self.classes_) == 2:
            return scores[:, 0]
        if self.decision_function_shape == "ovo":
            return scores
        votes, confidence = tally(scores, len(self.classes_))
        return np.asarray(votes + confidence / (3 * (np.abs(confidence) + 1)))

    def predict(self, X: ArrayLike) -> Array:
        """The class with most votes; as in `SVC`, a tie goes to the first."""
        votes, _ = tally(self._pair_scores(X), len(self.classes_))
        return np.asarray(self.classes_[votes.argmax(axis=1)])

    def _check_settings(self) -> None:
        if self.kernel not in ("linear", "poly", "rbf"):
            raise ValueError(f"kernel must be 'linear', 'poly' or 'rbf', not {self.kernel!r}.")
        for name in ("C", "tol", "cache_size"):
            if (
                not isinstance(value := getattr(self, name), Real)
                or not 0 < float(value) < math.inf
            ):
                raise ValueError(f"{name} must be a positive, finite number, not {value!r}.")
        if self.gamma not in ("scale", "auto") and not (
            isinstance(self.gamma, Real) and 0 <= float(self.gamma) < math.inf
        ):
            raise ValueError(f"gamma must be 'scale', 'auto' or at least 0, not {self.gamma!r}.")
        if (shape := self.decision_function_shape) not in ("ovr", "ovo"):
            raise ValueError(f"decision_function_shape must be 'ovr' or 'ovo', not {shape!r}.")
        check_scalar(self.degree, "degree", Integral, min_val=0)
        check_scalar(self.coef0, "coef0", Real)

    def _make_kernel(self, X: Array) -> Kernel:
        gamma = 1 / X.shape[1] if isinstance(self.gamma, str) else self.gamma
        if self.gamma == "scale":
            # In batches, because X.var() would make a float64 copy of all of X.
            mean = X.mean(dtype=np.float64)
            spread = sum(np.square(X[batch] - mean).sum() for batch in gen_batches(len(X), 256))
            gamma = len(X) / spread if spread else 1.0
        # A shift changes neither distances nor a linear model's weights, and removes the offset
        # that would swamp them. The median, unlike the mean, leaves blank pixels at zero.
        centre = np.median(X[:: 1 + len(X) // 200].astype(np.float64), axis=0)
        centre *= self.kernel != "poly"
        return Kernel(self.kernel, float(gamma), self.degree, self.coef0, centre)

    def _train(self, X: Array, codes: Array, costs: Array) -> tuple[Array, Array, Array]:
        """Return `support_`, `dual_coef_` and the biases."""
        classes = len(self.classes_)
        if len(X) <= _SMALL_CLASS * classes:
            kept = np.flatnonzero(costs > 0)
            svc = train_at_once(self._kernel, X[kept], codes[kept], costs[kept], self._libsvm())
            return kept[svc.support_], svc.dual_coef_, svc.intercept_
        machines, pairs = [], math.comb(classes, 2)
        for machine in train_pairs(self._kernel, X, codes, costs, self._libsvm(), self.n_jobs):
            machines.append(machine)
            if self.verbose:
                end = "\n" if len(machines) == pairs else ""
                print(f"\r{len(machines)} of {pairs} pairs trained", end=end, flush=True)
        return gather(machines, codes)

    def _libsvm(self) -> SVC:
        names = ["C", "kernel", "degree", "coef0", "tol", "cache_size"]
        settings = {name: getattr(self, name) for name in names}
        return SVC(
            gamma=self._kernel.gamma, decision_function_shape="ovo", random_state=0, **settings
        )

    def _panel(self) -> Panel:
        return Panel(
            self._kernel, self.support_vectors_, self.n_support_, self.dual_coef_, self._bias
        )

    def _pair_scores(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False)
        if self._svc is not None:
            return np.asarray(self._svc.decision_function(rows).reshape(len(rows), -1))
        return self._panel().scores(rows, self.tol, int(self.cache_size * 2**20), self.n_jobs)


def _row_weights(sample_weight: Any, count: int) -> Array:
    if sample_weight is None or isinstance(sample_weight, Real):
        return np.full(count, 1.0 if sample_weight is None else sample_weight, float)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (count,):
        raise ValueError(f"Expected sample_weight of shape ({count},), but got {weights.shape}.")
    return np.asarray(weights)
