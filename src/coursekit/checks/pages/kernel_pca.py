from contextlib import AbstractContextManager
from functools import cache
from itertools import permutations, product
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, among, close, exercise, expect, numbers, parts
from ..mathematics import leading_eigenpairs, rbf_gram, rbf_ridge, rms

SIGMA = 0.5
LINEAR_SIZES = (8, 16, 32, 48, 64, 128, 256)
GRID = list(product((0.0001, 0.001, 0.01), (32, 128, 512), (0.00001, 0.001, 0.01)))


def _by_hand() -> AbstractContextManager[None]:
    message = "Compute this from the formulas, without sklearn.decomposition."
    return marking.forbidding("sklearn.decomposition.*", message=message)


def _points() -> tuple[Array, Array]:
    """Training and new points, not centred, and with a different spread in each direction."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(13, 4)) @ rng.normal(size=(4, 4)) + 2
    return points[:9], points[9:]


def _gram_matrices() -> list[Array]:
    """Of two sizes. The linear one has negative entries, and no ones on its diagonal."""
    X, _ = _points()
    return [rbf_gram(X, X, 0.1), (X[:7] - 1) @ (X[:7] - 1).T]


def _centred(K_new: Array, K: Array) -> Array:
    return np.asarray(K_new - K_new.mean(axis=1, keepdims=True) - K.mean(axis=0) + K.mean())


@exercise("kernel-pca/pca")
def _pca(pca: Function) -> None:
    X, _ = _points()
    centred = X - X.mean(axis=0)
    W, W_uncentred = (leading_eigenpairs(points.T @ points, 4)[1] for points in (centred, X))
    Z = centred @ W
    for m in (2, 3):
        mistakes = {
            "Centre the points before you form the scatter matrix.": X @ W_uncentred[:, :m],
            "The directions are right. Project the centred points onto them.": X @ W[:, :m],
            "These components have the smallest variance. How does eigh sort?": Z[:, ::-1][:, :m],
            "Put the component of largest variance first.": Z[:, :m][:, ::-1],
            "Return the coordinates of the points, not the directions.": W[:, :m],
        }
        with _by_hand():
            found = pca(X, m)
        hint = "eigh puts the eigenvectors in columns, in order of increasing eigenvalue."
        marking.expect_up_to_sign(found, Z[:, :m], "pca(X, m)", mistakes, hint)


@exercise("kernel-pca/centre")
def _centre(centre: Function) -> str:
    changed = "centre changes the K that it is given. Build a new array instead."
    one_side = "means centres only one of the two vectors in each dot product."
    for K in _gram_matrices():
        right, means = _centred(K, K), K.mean(axis=0)
        mistakes = {
            f"Subtracting the column {one_side}": K - means,
            f"Subtracting the row {one_side}": K - means[:, None],
            "One mean for the whole matrix is not enough. Multiply out the brackets.": K - K.mean(),
            "One of the four terms is missing.": right - K.mean(),
            "Look at the sign of the fourth term.": right - 2 * K.mean(),
            "Both sets of means were broadcast along the same axis. Try keepdims=True.": (
                K - 2 * means + K.mean()
            ),
        }
        expect(marking.call_unchanged(centre, K, message=changed), right, "centre(K)", mistakes)
    return marking.remark_on_library(lambda: centre(K), "the formula")


@exercise("kernel-pca/coordinates")
def _coordinates(kernel_pca: Function) -> None:
    for K, m in zip(_gram_matrices(), (4, 3), strict=True):
        with _by_hand():
            result = kernel_pca(K, m)
        found_mu, found_Z = parts(result, "mu", "Z", kind="arrays")
        mu, A = leading_eigenpairs(_centred(K, K), m)
        smallest = np.linalg.eigvalsh(_centred(K, K))[:m]
        mistakes = {
            "Centre the Gram matrix first.": leading_eigenpairs(K, m)[0],
            "Put the largest eigenvalue first.": mu[::-1],
            "These eigenvalues are the smallest. How does eigh sort?": smallest,
            "Return the eigenvalues themselves, without dividing by n.": mu / len(K),
        }
        expect(found_mu, mu, "mu", mistakes)
        mistakes = {
            "These are the unscaled eigenvectors. What length should each column have?": A,
            "The columns have the wrong lengths. Was w scaled to length 1?": A * mu,
            "These are the coefficients in the formula for w, not the coordinates.": A / mu**0.5,
            "The coordinates need the centred Gram matrix too.": K @ A / np.sqrt(mu),
        }
        marking.expect_up_to_sign(found_Z, A * np.sqrt(mu), "Z", mistakes)


@exercise("kernel-pca/project")
def _project(project: Function) -> None:
    X, X_new = _points()
    K, K_new = rbf_gram(X, X, 0.1), rbf_gram(X_new, X, 0.1)
    mu, A = leading_eigenpairs(_centred(K, K), 3)
    Z, centred = A * np.sqrt(mu), _centred(K_new, K)
    right = centred @ Z / mu
    mistakes = {
        "Centre the new kernel values too.": K_new @ Z / mu,
        "You centred with the mean of the new points. Use that of the training points.": (
            (K_new - K_new.mean(axis=0)) @ Z / mu
        ),
        "The columns of Z are not of length 1. How do they relate to a?": right * np.sqrt(mu),
        "The columns have the wrong scale. Use the eigenvalues too.": right * mu,
    }
    # Z fixes the signs here: a flipped column would not belong with the training coordinates.
    flipped = "The new coordinates must keep the signs of the Z that is passed in."
    marking.expect_up_to_sign(project(K_new, K, mu, Z), right, "the new coordinates", mistakes)
    for signs in (np.ones(3), np.array([-1, 1, -1])):
        if not close(project(K_new, K, mu, Z * signs), right * signs):
            raise Incorrect(flipped)
    one_point = project(K_new[:1], K, mu[:2], Z[:, :2])
    expect(one_point, right[:1, :2], "the coordinates of one new point on two components")


@exercise("kernel-pca/pre-image")
def _pre_image(pre_image: Function) -> None:
    rng = np.random.default_rng(0)
    Z_new, Z, X = rng.normal(size=(4, 2)), rng.normal(size=(9, 2)), 2 * rng.normal(size=(9, 5))
    gamma, alpha = 0.3, 0.2
    right = rbf_ridge(Z, X, Z_new, gamma, alpha)
    from_images = np.linalg.solve(rbf_gram(X, X, gamma) + alpha * np.eye(len(X)), X)
    mistakes = {
        "Add alpha to the diagonal as it is, without a factor n.": (
            rbf_ridge(Z, X, Z_new, gamma, len(Z) * alpha)
        ),
        "The penalty alpha is missing.": rbf_ridge(Z, X, Z_new, gamma, 0),
        "Pass gamma to the kernel function.": rbf_ridge(Z, X, Z_new, 1 / Z.shape[1], alpha),
        "The regression's inputs are coordinates, so it needs the Gram matrix of Z.": (
            rbf_gram(Z_new, Z, gamma) @ from_images
        ),
        "Do not clip the predictions.": right.clip(0, 1),
        "This regression has no bias, so do not centre the images.": (
            rbf_ridge(Z, X - X.mean(axis=0), Z_new, gamma, alpha) + X.mean(axis=0)
        ),
    }
    expect(pre_image(Z_new, Z, X, gamma, alpha), right, "the pre-images", mistakes)


@exercise("kernel-pca/boost")
def _boost(boost: Function) -> None:
    for gamma, d, sigma in [(0.02, 100, 0.6), (0.005, 30, 2.0)]:
        mistakes = {
            "That factor is the effect of the noise. Which factor cancels it?": np.exp(
                -gamma * d * sigma**2
            ),
            "The mean square of the noise is its variance, not σ.": np.exp(gamma * d * sigma),
            "Every pixel adds to the squared distance.": np.exp(gamma * sigma**2),
            "Only one of the two images is noisy.": np.exp(2 * gamma * d * sigma**2),
            "That is the increase in squared distance. How does it change a kernel value?": (
                d * sigma**2
            ),
        }
        right = np.exp(gamma * d * sigma**2)
        expect(boost(gamma, d, sigma), right, "the correction factor", mistakes)


@cache
def _digits() -> tuple[list[Array], list[Array]]:
    """The clean and the noisy images, each as training, validation and test sets."""
    from ...datasets import load_digit_sample

    pixels, _ = load_digit_sample()
    rng = np.random.default_rng(42)
    clean = pixels[rng.permutation(len(pixels))[:1400]] / 255
    noisy = clean + rng.normal(0, SIGMA, clean.shape)
    return np.split(clean, [600, 1000]), np.split(noisy, [600, 1000])


def _rmse(estimates: Array, part: int) -> float:
    return rms(estimates.clip(0, 1) - _digits()[0][part])


@cache
def _fitted(gamma: float) -> tuple[Array, Array, Array]:
    X = _digits()[0][0]
    K = rbf_gram(X, X, gamma)
    return K, *leading_eigenpairs(_centred(K, K), 512)


@cache
def _projected(gamma: float, part: int) -> Array:
    """The plain coordinates of one set's noisy images, above the corrected ones."""
    (X, _, _), noisy = _digits()
    K, mu, A = _fitted(gamma)
    K_new = rbf_gram(noisy[part], X, gamma)
    both = np.vstack([K_new, K_new * np.exp(gamma * X.shape[1] * SIGMA**2)])
    return np.asarray(_centred(both, K) @ A / np.sqrt(mu))


@cache
def _kernel_errors(gamma: float, m: int, alpha: float, part: int) -> tuple[float, float]:
    _, mu, A = _fitted(gamma)
    Z = A[:, :m] * np.sqrt(mu[:m])
    images = rbf_ridge(Z, _digits()[0][0], _projected(gamma, part)[:, :m], gamma, alpha)
    plain, boosted = np.split(images, 2)
    return _rmse(plain, part), _rmse(boosted, part)


def _validation_errors() -> Array:
    return np.transpose([_kernel_errors(*candidate, 1) for candidate in GRID]).reshape(2, 3, 3, 3)


def _tolerance(errors: Array) -> float:
    """Admits rounding to three decimals. Errors given with more digits must agree more closely."""
    return marking.room_for_rounding(errors, "the errors", at_most=5.1e-4, at_least=1.1e-4)


@exercise("kernel-pca/search")
def _search(plain_errors: Any, boosted_errors: Any) -> None:
    plain, boosted = _validation_errors()
    for name, answer, right, other, advice in [
        ("plain_errors", plain_errors, plain, boosted, "Do not apply"),
        ("boosted_errors", boosted_errors, boosted, plain, "Apply"),
    ]:
        _, *reordered = map(right.transpose, permutations(range(3)))
        found = numbers(answer, name)
        atol = _tolerance(found)
        if among(found, reordered, atol):
            raise Incorrect(f"Order the axes of {name} as γ, components, alpha.")
        mistakes = {
            f"{advice} the correction to {name}.": other,
            "Take the square root of the mean squared error.": right**2,
        }
        hint = (
            "Each entry compares the denoised noisy_val with X_val, using rmse. The correction "
            "factor multiplies the uncentred K_new. Functions that change their arguments in "
            "place can also affect later entries."
        )
        expect(found, right, name, mistakes, atol=atol, hint=hint)


@cache
def _final_errors() -> tuple[list[float], ...]:
    """The four chosen methods' errors on the validation set, then on the test set."""
    (X, _, _), noisy = _digits()
    mean = X.mean(axis=0)
    mu, W = leading_eigenpairs((X - mean).T @ (X - mean), len(X))
    variances = mu / (len(X) - 1)

    def linear(factors: Array, part: int) -> float:
        return _rmse(mean + ((noisy[part] - mean) @ W * factors) @ W.T, part)

    def truncated(m: int, part: int) -> float:
        return linear(np.arange(len(mu)) < m, part)

    best_m = min(LINEAR_SIZES, key=lambda m: truncated(m, 1))
    plain, boosted = (GRID[errors.argmin()] for errors in _validation_errors())
    return tuple(
        [
            truncated(best_m, part),
            linear(variances / (variances + SIGMA**2), part),
            _kernel_errors(*plain, part)[0],
            _kernel_errors(*boosted, part)[1],
        ]
        for part in (1, 2)
    )


@exercise("kernel-pca/test")
def _test(test_errors: Any) -> None:
    validation, right = _final_errors()
    found = numbers(test_errors, "test_errors").ravel()
    atol = _tolerance(found)
    if close(np.sort(found), np.sort(right), atol) and not close(found, right, atol):
        raise Incorrect("Keep the order truncated, shrunk, plain, corrected.")
    mistakes = {"These are the validation errors. Denoise noisy_test.": validation}
    hint = (
        "Each method is fitted to X_train with its own best hyperparameters, and compared with "
        "X_test using rmse."
    )
    expect(found, right, "test_errors", mistakes, atol=atol, hint=hint)
