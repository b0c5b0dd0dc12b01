from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, among, exercise, expect, numbers, parts
from ..mathematics import rbf_gram

_ROOM_FOR_JITTER = 1e-3


def _gram(count: int) -> Array:
    """A Gram matrix whose diagonal is not constant, so that k(x, x) = 1 cannot be assumed."""
    points = np.random.default_rng(count).normal(size=(count, 2))
    return np.asarray(2 * rbf_gram(points, points, 0.5) + points @ points.T / 3)


@exercise("gaussian-processes/draw")
def _draw(draw_functions: Function) -> None:
    rng = np.random.default_rng(0)
    # The second matrix is singular, so only the jitter gives it a Cholesky factor.
    for K, count, jitter in [(_gram(5), 5, 1e-9), (np.ones((4, 4)), 3, 0.01)]:
        normals = rng.normal(size=(len(K), count))
        L = np.linalg.cholesky(K + jitter * np.eye(len(K)))
        mistakes = {
            "Multiplying by K gives the covariance K², not K. Use its factor.": K @ normals,
            "That uses the upper triangular factor, which gives the covariance LᵀL.": L.T @ normals,
            "Put each function in a column, not in a row.": (L @ normals).T,
        }
        found = marking.call_unchanged(draw_functions, K, normals, jitter)
        hint = "Add the given jitter to the diagonal only, and use the given normals."
        expect(found, L @ normals, "the function values", mistakes, hint=hint)


@exercise("gaussian-processes/one-reading")
def _one_reading(one_reading: Any) -> None:
    prior, cross, noise, target = 4, 3, 2, 3

    def answers(total: float, added: float) -> list[float]:
        variance = prior - cross**2 / total
        return [cross * target / total, variance, variance + added]

    right = answers(prior + noise, noise)
    mistakes = {
        "The variance of the reading includes the noise.": answers(prior, noise),
        "The noise variance is given, so do not square it.": answers(prior + noise**2, noise**2),
        "A new reading has noise of its own.": answers(prior + noise, 0),
        "Give variances, not standard deviations.": [right[0], *np.sqrt(right[1:])],
    }
    hint = "The order is mean, posterior variance, predictive variance. Here A is a single number."
    expect(one_reading, right, "one_reading", mistakes, hint=hint)


@exercise("gaussian-processes/posterior")
def _posterior(posterior: Function) -> None:
    for n, queries, noise in [(7, 4, 0.3), (5, 5, 0.02)]:
        joint, y = _gram(n + queries), np.random.default_rng(n).normal(size=n) + 1
        K, cross, prior = joint[:n, :n], joint[:n, n:], np.diag(joint)[n:].copy()
        message = "Solve linear systems yourself, with no inverse matrix and no scikit-learn."
        with marking.forbidding("*linalg*.inv", "*linalg*.pinv", "sklearn.*", message=message):
            result = marking.call_unchanged(posterior, K, cross, prior, y, noise)
        mean, variance = parts(result, "the mean", "the variance", kind="arrays")
        weights, noiseless, squared = (
            np.linalg.solve(K + added * np.eye(n), cross) for added in (noise, 0, noise**2)
        )
        mistakes = {
            "Add the noise variance to the diagonal of K.": y @ noiseless,
            "noise_variance is already a variance. Do not square it.": y @ squared,
            "The prior mean is 0 here, so do not centre y.": y.mean() + (y - y.mean()) @ weights,
        }
        expect(mean, y @ weights, "the mean", mistakes, atol=_ROOM_FOR_JITTER)
        explained = (weights * cross).sum(axis=0)
        mistakes = {
            "Return the variance, not the standard deviation.": np.sqrt(prior - explained),
            "That is the variance of a new reading, not of g.": prior - explained + noise,
            "The prior variance is not always 1. Use prior_variance.": 1 - explained,
            "That is the amount by which the variance decreases.": explained,
        }
        expect(variance, prior - explained, "the variance", mistakes, atol=_ROOM_FOR_JITTER)


@exercise("gaussian-processes/coverage")
def _coverage(coverage: Function) -> None:
    rng = np.random.default_rng(0)
    for count, noise in [(2000, 0.2), (900, 0.05)]:
        mean, variance = rng.normal(size=count), rng.uniform(0.05, 0.6, count)
        errors = rng.normal(size=count)
        sd = np.sqrt(variance + noise)
        right = np.mean(abs(errors) <= 1.96 * sd)
        widths = {
            "A new reading also contains noise.": 1.96 * np.sqrt(variance),
            "The interval is measured in standard deviations, not variances.": 1.96 * sd**2,
            "Add the variances before the square root.": 1.96 * (variance**0.5 + noise**0.5),
            "Use 1.96 standard deviations, not 2.": 2 * sd,
        }
        mistakes = {message: np.mean(abs(errors) <= width) for message, width in widths.items()}
        mistakes["A reading can also lie below the interval."] = np.mean(errors <= 1.96 * sd)
        mistakes["Return a fraction between 0 and 1, not a percentage."] = 100 * right
        expect(coverage(mean + errors, mean, variance, noise), right, "the coverage", mistakes)


def _evidence_terms(K: Array, y: Array, noise: float) -> Array:
    A = K + noise * np.eye(len(y))
    terms = [y @ np.linalg.solve(A, y), np.linalg.slogdet(A)[1], len(y) * np.log(2 * np.pi)]
    return np.asarray(-np.array(terms) / 2)


@exercise("gaussian-processes/evidence")
def _evidence(evidence: Function) -> None:
    # In the last case, the determinant is too small for a float.
    for n, unit, noise in [(6, 1.0, 0.3), (11, 1.0, 0.05), (220, 0.1, 0.01)]:
        K, y = unit**2 * _gram(n), unit * (np.random.default_rng(1).normal(size=n) + 1)
        message = "Compute the three terms yourself, without scikit-learn or scipy.stats."
        with marking.forbidding("sklearn.*", "scipy.stats.*", message=message):
            found = marking.call_unchanged(evidence, K, y, noise)
        if n == 220 and np.isinf(numbers(found, "the log marginal likelihood")).any():
            raise Incorrect(
                "With 220 points, the determinant is rounded to 0. Add logarithms instead of "
                "taking the logarithm of a product."
            )
        fit, complexity, constant = _evidence_terms(K, y, noise)
        right = fit + complexity + constant
        mistakes = {
            "Include the constant term.": fit + complexity,
            "The constant is counted once for each point.": fit + complexity + constant / n,
            "That is the negative of the log marginal likelihood.": -right,
            "The complexity term is missing.": fit + constant,
            "The complexity term is half its size. det A is (det L)².": right - complexity / 2,
            "The complexity term is twice its size.": right + complexity,
            "The prior mean is 0 here, so do not centre y.": _evidence_terms(
                K, y - y.mean(), noise
            ).sum(),
        }
        message = "noise_variance is already a variance. Do not square it."
        mistakes[message] = _evidence_terms(K, y, noise**2).sum()
        expect(found, right, "the log marginal likelihood", mistakes, atol=_ROOM_FOR_JITTER)


@exercise("gaussian-processes/restarts")
def _restarts(best_fit: Function) -> None:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, WhiteKernel

    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (35, 1))
    y = 1.2 * np.sin(X[:, 0] / 2) + 0.5 * np.sin(4 * X[:, 0]) + 0.15 * rng.normal(size=35)
    # Only the short length scale leads to the higher maximum.
    for starts in ([(3, 0.5), (0.5, 0.15), (3, 0.4)], [(3, 0.5)], [(3, 0.5), (3, 0.4), (0.5, 0.2)]):
        models = [
            GaussianProcessRegressor(RBF(length) + WhiteKernel(sd**2)).fit(X, y)
            for length, sd in starts
        ]
        values = [model.log_marginal_likelihood_value_ for model in models]
        found = best_fit(X, y, starts)
        if not isinstance(found, GaussianProcessRegressor) or not hasattr(found, "kernel_"):
            raise Incorrect("Return the fitted GaussianProcessRegressor itself.")
        if found.kernel_.n_dims != 2:
            raise Incorrect("Learn exactly two hyperparameters: the length scale and the noise.")
        if found.optimizer is None:
            raise Incorrect("With optimizer=None, the hyperparameters stay at their start.")
        if found.n_restarts_optimizer:
            raise Incorrect("n_restarts_optimizer adds random starts. Use only the given starts.")
        begun = np.sort(np.exp(found.kernel.theta))
        if among(begun, np.sort(starts)):
            raise Incorrect(
                "WhiteKernel takes a variance, but each start gives a standard deviation."
            )
        mistakes = {"That is a lower maximum. Compare the results of all the starts.": min(values)}
        hint = "Use each of the given starts and no others, and leave the other arguments alone."
        what = "the model's log marginal likelihood"
        reached = found.log_marginal_likelihood_value_
        expect(reached, max(values), what, mistakes, atol=0.01, hint=hint)


@exercise("gaussian-processes/ard")
def _ard(ard_kernel: Function) -> None:
    rng = np.random.default_rng(0)
    for features, amplitude in [(3, 1.5), (2, 0.7)]:
        U, V = rng.normal(size=(5, features)), rng.normal(size=(4, features))
        scales = rng.uniform(0.5, 3, features)
        right, unsquared, multiplied = (
            amplitude**2 * rbf_gram(U / s, V / s, 0.5)
            for s in (scales, np.sqrt(scales), 1 / scales)
        )
        mistakes = {
            "The amplitude is a standard deviation, and k is a covariance.": right / amplitude,
            "The amplitude is missing.": right / amplitude**2,
            "Each length scale must be squared too.": unsquared,
            "A long length scale must make a difference count less, not more.": multiplied,
            "The factor ½ in the exponent is missing.": right**2 / amplitude**2,
        }
        with marking.without_library():
            found = marking.call_unchanged(ard_kernel, U, V, scales, amplitude)
        expect(found, right, "the kernel values", mistakes)


@exercise("gaussian-processes/co2")
def _co2(co2_kernel: Function) -> None:
    if not callable(co2_kernel):
        raise Incorrect("Store the kernel itself, not a model or a Gram matrix.")
    times = np.array([0, 0.1, 0.3, 0.5, 1, 2.2, 7, 25.4, 43])[:, None] + 1958
    gap = abs(times - times.T)

    def rbf(length: float) -> Array:
        return np.asarray(np.exp(-(gap**2) / (2 * length**2)))

    def quadratic(length: float, alpha: float) -> Array:
        return np.asarray((1 + gap**2 / (2 * alpha * length**2)) ** -alpha)

    periodic = np.exp(-2 * np.sin(np.pi * gap) ** 2 / 1.3**2)
    amplitudes = np.array([66, 2.4, 0.66, 0.18, 0.19])
    terms = np.stack(
        [rbf(67), rbf(90) * periodic, quadratic(1.2, 0.78), rbf(0.134), np.eye(len(times))], axis=-1
    )
    right = terms @ amplitudes**2
    noise = terms[..., -1]
    mistakes = {
        "Each kernel is multiplied by the square of its amplitude.": terms @ amplitudes,
        "WhiteKernel takes the variance of the noise.": right + (0.19 - 0.19**2) * noise,
        "The noise term is missing.": right - 0.19**2 * noise,
        "The seasonal term is a product of two kernels.": right + 2.4**2 * periodic * (1 - rbf(90)),
        "The two arguments of RationalQuadratic are exchanged.": right
        + 0.66**2 * (quadratic(0.78, 1.2) - terms[..., 2]),
    }
    # The trend is thousands of times larger than the rest, and would set the tolerance.
    trend = 66**2 * terms[..., 0]
    found = numbers(co2_kernel(times), "the Gram matrix")
    expect(
        found - trend if found.shape == trend.shape else found,
        right - trend,
        "the Gram matrix of co2_kernel",
        {message: wrong - trend for message, wrong in mistakes.items()},
        hint="Compare each of the five terms with its row of the table.",
    )
