from functools import cache
from itertools import product
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

from ...datasets import load_digit_sample
from ..marking import Array, Function, Incorrect, Uncopied, close, exercise, expect, numbers

SIGMA = 0.5
LINEAR_SIZES = (8, 16, 32, 48, 64, 128, 256)
SETTINGS = list(product((0.0001, 0.001, 0.01), (32, 128, 512), (0.00001, 0.001, 0.01)))
# Admits errors rounded to three decimals.
RMSE_TOLERANCE = 5.1e-4


def _points() -> tuple[Array, Array]:
    """Training and new points, off centre and with a different spread in each direction."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(13, 4)) @ rng.normal(size=(4, 4)) + 2
    return points[:9], points[9:]


def _centred(K_new: Array, K: Array) -> Array:
    return np.asarray(KernelCenterer().fit(K).transform(K_new))


def _leading(matrix: Array, m: int) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:m], vectors[:, ::-1][:, :m]


def _signed(Z: Array) -> Array:
    """One choice of column signs, the same for every right answer."""
    if Z.ndim != 2 or not Z.size:
        return Z
    return np.asarray(Z * np.sign(Z[abs(Z).argmax(axis=0), range(Z.shape[1])]))


def _expect_up_to_sign(
    answer: Any, right: Array, what: str, mistakes: dict[str, Array], hint: str = ""
) -> None:
    signed = {message: _signed(wrong) for message, wrong in mistakes.items()}
    expect(_signed(numbers(answer, what)), _signed(right), what, signed, hint=hint)


@exercise("kernel-pca/pca")
def _pca(pca: Function) -> None:
    X, _ = _points()
    centred = X - X.mean(axis=0)
    _, W = _leading(centred.T @ centred, 4)
    for m in (2, 3):
        mistakes = {
            "Centre the points before you form the scatter matrix.": X @ _leading(X.T @ X, m)[1],
            "The directions are right. Project the centred points on them.": X @ W[:, :m],
            "These components vary least. How does eigh sort?": centred @ W[:, ::-1][:, :m],
            "Put the component of greatest variance first.": centred @ W[:, :m][:, ::-1],
            "Return the points' coordinates, not the directions.": W[:, :m],
        }
        hint = "eigh puts the eigenvectors in columns, from the smallest eigenvalue up."
        _expect_up_to_sign(pca(X, m), centred @ W[:, :m], "pca(X, m)", mistakes, hint)


@exercise("kernel-pca/centre")
def _centre(centre: Function) -> None:
    K = rbf_kernel(_points()[0], gamma=0.1)
    right, means = _centred(K, K), K.mean(axis=0)
    mistakes = {
        "Subtracting column means centres only one side of each dot product.": K - means,
        "Subtracting row means centres only one side of each dot product.": K - means[:, None],
        "One mean for the whole matrix is not enough. Multiply out the brackets.": K - K.mean(),
        "A fourth term is missing: the mean feature vector times itself.": right - K.mean(),
        "Look at the sign of the fourth term.": right - 2 * K.mean(),
        "Both sets of means were broadcast the same way. Try keepdims=True.": (
            K - 2 * means + K.mean()
        ),
    }
    given = K.copy()
    expect(centre(Uncopied(given)), right, "centre(K)", mistakes)
    if not close(given, K):
        raise Incorrect("centre changes the K that it is given. Build a new array instead.")


@exercise("kernel-pca/coordinates")
def _coordinates(kernel_pca: Function) -> None:
    K = rbf_kernel(_points()[0], gamma=0.1)
    for m in (3, 4):
        result = kernel_pca(K, m)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise Incorrect("Return two things: mu, then Z.")
        mu, A = _leading(_centred(K, K), m)
        mistakes = {
            "Centre the Gram matrix first.": _leading(K, m)[0],
            "Put the largest eigenvalue first.": mu[::-1],
            "These eigenvalues are the smallest. How does eigh sort?": np.linalg.eigvalsh(
                _centred(K, K)
            )[:m],
            "Return the eigenvalues themselves, without dividing by n.": mu / len(K),
        }
        expect(result[0], mu, "mu", mistakes)
        mistakes = {
            "These are the bare eigenvectors. How long should each column be?": A,
            "The columns have the wrong lengths. Was w scaled to length 1?": A * mu,
            "These are the weights that make up w, not the coordinates.": A / np.sqrt(mu),
            "The coordinates need the centred Gram matrix too.": K @ A / np.sqrt(mu),
        }
        _expect_up_to_sign(result[1], A * np.sqrt(mu), "Z", mistakes)


@exercise("kernel-pca/project")
def _project(project: Function) -> None:
    X, X_new = _points()
    K, K_new = rbf_kernel(X, gamma=0.1), rbf_kernel(X_new, X, gamma=0.1)
    mu, A = _leading(_centred(K, K), 3)
    Z, centred = A * np.sqrt(mu), _centred(K_new, K)
    right = centred @ Z / mu
    mistakes = {
        "Centre the new kernel values too.": K_new @ Z / mu,
        "You centred with the mean of the new points. Use that of the training points.": (
            (K_new - K_new.mean(axis=0)) @ Z / mu
        ),
        "The columns of Z are not of length 1. How do they relate to a?": right * np.sqrt(mu),
        "The scale is off. The eigenvalues must enter.": right * mu,
    }
    # Z fixes the signs here: a flipped column would not belong with the training coordinates.
    flipped = "The new coordinates must keep the signs of the Z that is passed in."
    found = numbers(project(K_new, K, mu, Z), "the new coordinates")
    _expect_up_to_sign(found, right, "the new coordinates", mistakes)
    for signs in (np.ones(3), np.array([-1, 1, -1])):
        if not close(project(K_new, K, mu, Z * signs), right * signs):
            raise Incorrect(flipped)


def _ridge(Z_new: Array, Z: Array, X: Array, gamma: float, alpha: float) -> Array:
    factor = cho_factor(rbf_kernel(Z, gamma=gamma) + alpha * np.eye(len(Z)))
    return np.asarray(rbf_kernel(Z_new, Z, gamma=gamma) @ cho_solve(factor, X))


@exercise("kernel-pca/pre-image")
def _pre_image(pre_image: Function) -> None:
    rng = np.random.default_rng(0)
    Z_new, Z, X = rng.normal(size=(4, 2)), rng.normal(size=(9, 2)), 2 * rng.normal(size=(9, 5))
    gamma, alpha = 0.3, 0.2
    right = _ridge(Z_new, Z, X, gamma, alpha)
    from_images = np.linalg.solve(rbf_kernel(X, gamma=gamma) + alpha * np.eye(len(X)), X)
    mistakes = {
        "Add alpha to the diagonal as it is, without a factor n.": _ridge(
            Z_new, Z, X, gamma, len(Z) * alpha
        ),
        "The penalty alpha is missing.": _ridge(Z_new, Z, X, gamma, 0),
        "Pass gamma on to the kernel.": _ridge(Z_new, Z, X, 1 / Z.shape[1], alpha),
        "The regression's inputs are coordinates, so it needs the Gram matrix of Z.": (
            rbf_kernel(Z_new, Z, gamma=gamma) @ from_images
        ),
        "Leave the predictions unclipped.": right.clip(0, 1),
    }
    expect(pre_image(Z_new, Z, X, gamma, alpha), right, "the pre-images", mistakes)


@exercise("kernel-pca/boost")
def _boost(boost: Function) -> None:
    for gamma, d, sigma in [(0.02, 100, 0.6), (0.005, 30, 2.0)]:
        mistakes = {
            "That is the factor by which the values fade. Undo it.": np.exp(-gamma * d * sigma**2),
            "The mean square of the noise is its variance, not σ.": np.exp(gamma * d * sigma),
            "Every pixel adds to the squared distance.": np.exp(gamma * sigma**2),
            "Only one of the two images is noisy.": np.exp(2 * gamma * d * sigma**2),
            "That is the growth in squared distance. What does the kernel make of it?": (
                d * sigma**2
            ),
        }
        expect(boost(gamma, d, sigma), np.exp(gamma * d * sigma**2), "the boost", mistakes)


@cache
def _digits() -> tuple[list[Array], list[Array]]:
    """The clean and the noisy images, each as training, validation and test parts."""
    pixels, _ = load_digit_sample()
    rng = np.random.default_rng(42)
    clean = pixels[rng.permutation(len(pixels))[:1400]] / 255
    noisy = clean + rng.normal(0, SIGMA, clean.shape)
    return np.split(clean, [600, 1000]), np.split(noisy, [600, 1000])


def _rmse(estimates: Array, part: int) -> float:
    return float(np.sqrt(np.mean((estimates.clip(0, 1) - _digits()[0][part]) ** 2)))


@cache
def _fitted(gamma: float) -> tuple[Array, Array, Array]:
    K = rbf_kernel(_digits()[0][0], gamma=gamma)
    return K, *_leading(_centred(K, K), 512)


@cache
def _projected(gamma: float, part: int) -> Array:
    """The plain coordinates of one part's noisy images, above the boosted ones."""
    (X, _, _), noisy = _digits()
    K, mu, A = _fitted(gamma)
    K_new = rbf_kernel(noisy[part], X, gamma=gamma)
    both = np.vstack([K_new, K_new * np.exp(gamma * X.shape[1] * SIGMA**2)])
    return np.asarray(_centred(both, K) @ A / np.sqrt(mu))


@cache
def _kernel_errors(gamma: float, m: int, alpha: float, part: int) -> tuple[float, float]:
    _, mu, A = _fitted(gamma)
    Z = A[:, :m] * np.sqrt(mu[:m])
    images = _ridge(_projected(gamma, part)[:, :m], Z, _digits()[0][0], gamma, alpha)
    plain, boosted = np.split(images, 2)
    return _rmse(plain, part), _rmse(boosted, part)


def _validation_errors() -> Array:
    return np.transpose([_kernel_errors(*setting, 1) for setting in SETTINGS]).reshape(2, 3, 3, 3)


@exercise("kernel-pca/search")
def _search(plain_errors: Any, boosted_errors: Any) -> None:
    plain, boosted = _validation_errors()
    for name, answer, right, other, mixed_up in [
        ("plain_errors", plain_errors, plain, boosted, "plain_errors should have no boost."),
        ("boosted_errors", boosted_errors, boosted, plain, "boosted_errors lacks the boost."),
    ]:
        reordered = [(0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)]
        found = numbers(answer, name)
        if any(close(found, right.transpose(axes), RMSE_TOLERANCE) for axes in reordered):
            raise Incorrect(f"Order the axes of {name} as γ, components, alpha.")
        mistakes = {mixed_up: other, "Take the root of the mean squared error.": right**2}
        hint = (
            "Denoise noisy_val, and score it against X_val with rmse. Boost before centring, "
            "and make sure that none of your functions changes the arrays passed to it."
        )
        expect(found, right, name, mistakes, atol=RMSE_TOLERANCE, hint=hint)


@cache
def _final_errors() -> tuple[list[float], ...]:
    """The four chosen methods' errors on the validation part, then on the test part."""
    (X, _, _), noisy = _digits()
    linear = PCA(svd_solver="full").fit(X)
    Z = {part: linear.transform(noisy[part]) for part in (1, 2)}
    shrink = linear.explained_variance_ / (linear.explained_variance_ + SIGMA**2)

    def truncated(m: int, part: int) -> float:
        return _rmse(linear.mean_ + Z[part][:, :m] @ linear.components_[:m], part)

    best_m = min(LINEAR_SIZES, key=lambda m: truncated(m, 1))
    plain, boosted = (SETTINGS[errors.argmin()] for errors in _validation_errors())
    return tuple(
        [
            truncated(best_m, part),
            _rmse(linear.inverse_transform(Z[part] * shrink), part),
            _kernel_errors(*plain, part)[0],
            _kernel_errors(*boosted, part)[1],
        ]
        for part in (1, 2)
    )


@exercise("kernel-pca/test")
def _test(test_errors: Any) -> None:
    validation, right = _final_errors()
    found = numbers(test_errors, "test_errors").ravel()
    if close(np.sort(found), np.sort(right), RMSE_TOLERANCE) and not close(
        found, right, RMSE_TOLERANCE
    ):
        raise Incorrect("Keep the order truncated, shrunk, plain, boosted.")
    # The two sets of errors can lie within the tolerance of each other, so look for this first.
    if close(found, validation, atol=1e-4):
        raise Incorrect("These are the validation errors. Denoise noisy_test.")
    hint = "Each kernel method has its own best settings. Score against X_test with rmse."
    expect(found, right, "test_errors", atol=RMSE_TOLERANCE, hint=hint)
