import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, exercise, expect, numbers, parts
from ..mathematics import leading_eigenpairs


def _gaussian(u: Array, v: Array) -> Array:
    return np.asarray(np.exp(-8 * np.subtract.outer(u, v) ** 2))


def _weighted(u: Array, v: Array) -> Array:
    """Its diagonal is not constant, unlike the Gaussian's."""
    return np.asarray((1 + np.multiply.outer(u, v)) * np.exp(-abs(np.subtract.outer(u, v))))


_KERNELS = (_gaussian, _weighted)
_USE_KERNEL = "Use the kernel that is passed in."


@exercise("function-spaces/inner")
def _inner(inner: Function) -> None:
    rng = np.random.default_rng(0)
    for kernel, m in zip(_KERNELS, (4, 6), strict=True):
        x, alpha, z, beta = rng.random(4), rng.normal(size=4), rng.random(m), rng.normal(size=m)
        K = kernel(x, z)
        mistakes = {}
        if m == len(x):
            mistakes = {
                "The inner product also needs the kernel values between the centres.": alpha @ beta,
                "Pair every centre of f with every centre of g.": alpha @ (np.diag(K) * beta),
                "The rows of your matrix belong to g, but you multiply them by alpha.": (
                    beta @ K @ alpha
                ),
                "The centres of g are z, not x.": alpha @ kernel(x, x) @ beta,
            }
        found = inner(kernel, x, alpha, z, beta)
        hint = f"Compare your code with the double sum. {_USE_KERNEL}"
        expect(found, alpha @ K @ beta, "the inner product", mistakes, hint=hint)


@exercise("function-spaces/steepest")
def _steepest(steepest: Function) -> None:
    direction = np.array([1, -1])
    for kernel, u, v in ((_gaussian, 0.2, 0.5), (_weighted, 1.5, 0.7)):
        K = kernel(np.array([u, v]), np.array([u, v]))
        squared = direction @ K @ direction
        right = direction / np.sqrt(squared)
        mistakes = {
            "This function makes f(u) − f(v) as small as possible.": -right,
            "The direction is right. Now give the function a norm of 1.": direction,
            "Divide by the norm, not by its square.": direction / squared,
            "The norm of a function is not the length of its coefficients.": direction / np.sqrt(2),
            "k(u, u) is not 1 for every kernel.": direction / np.sqrt(abs(2 - 2 * K[0, 1])),
        }
        hint = f"Write f(u) − f(v) as one inner product. {_USE_KERNEL}"
        expect(steepest(kernel, u, v), right, "the coefficients", mistakes, hint=hint)


@exercise("function-spaces/project")
def _project(project: Function) -> None:
    rng = np.random.default_rng(0)
    for kernel, n in zip(_KERNELS, (3, 5), strict=True):
        x = rng.permutation(np.linspace(0, 1.5, n))
        z, beta = rng.random(7), rng.normal(size=7)
        K, values = kernel(x, x), kernel(x, z) @ beta
        mistakes = {
            "Those are the values of f at x. Which coefficients give g these values?": values,
            "You have multiplied by the Gram matrix. Solve a system with it instead.": K @ values,
            "The centres of f need not include x, so dropping terms is not enough.": beta[:n],
        }
        hint = f"g must equal f at every point of x. {_USE_KERNEL}"
        found = project(kernel, z, beta, x)
        expect(found, np.linalg.solve(K, values), "alpha", mistakes, hint=hint)


@exercise("function-spaces/smallest-norm")
def _smallest_norm(smallest_squared_norm: Function) -> None:
    rng = np.random.default_rng(0)
    message = "Use the slopes of the best function, without a linear system or np.linalg."
    for x in (np.array([0.3, 0.5, 1.2, 2.0]), np.array([0.9, 0.2, 3.0, 0.6, 1.4]), np.array([0.7])):
        y = rng.normal(size=len(x))
        with marking.forbidding("numpy.linalg.*", "scipy.linalg.*", message=message):
            found = smallest_squared_norm(x, y)
        right = y @ np.linalg.solve(np.minimum.outer(x, x), y)
        order = np.argsort(x)
        widths, rises = np.diff(x[order], prepend=0), np.diff(y[order], prepend=0)
        mistakes = {
            "Every function in this RKHS starts at the origin. Include that piece.": (
                right - rises[0] ** 2 / widths[0]
            ),
            "Return the squared norm.": np.sqrt(right),
            "In the integral, each squared slope is multiplied by the width of its piece.": (
                np.sum((rises / widths) ** 2)
            ),
            "The inputs may be in any order. Sort the points first.": (
                np.sum(np.diff(y, prepend=0) ** 2 / np.diff(x, prepend=0))
            ),
        }
        expect(found, right, "the squared norm", mistakes, hint="Keep each y with its x.")


@exercise("function-spaces/eigenfunctions")
def _eigenfunctions(eigenfunctions: Function) -> None:
    rng = np.random.default_rng(0)
    for kernel, n, count in ((_gaussian, 12, 3), (_weighted, 20, 4)):
        x, new = rng.random(n), rng.random(7)
        found_mu, values = parts(eigenfunctions(kernel, x, new, count), "mu", "values")
        spectrum = np.linalg.eigvalsh(kernel(x, x) / n)
        mu, vectors = leading_eigenpairs(kernel(x, x) / n, count)
        mistakes = {
            "Those are eigenvalues of K. The integral becomes a mean, not a sum.": n * mu,
            "Those are the smallest eigenvalues. eigh puts the largest last.": spectrum[:count],
            "Put the largest eigenvalue first.": mu[::-1],
        }
        expect(found_mu, mu, "mu", mistakes, hint=_USE_KERNEL)
        right = kernel(new, x) @ vectors / (np.sqrt(n) * mu)
        if numbers(values, "values").shape == vectors.shape:
            raise Incorrect("Return a row for each point in new, not for each point in x.")
        mistakes = {
            "The mean of the squares over x should be 1, not their sum.": right / np.sqrt(n),
            "The mean over the points gives μ times e(u). One step remains.": right * mu,
            "The formula for e(u) has a mean over the points, not a sum.": right * n,
            "Those are Mercer's features. Return the eigenfunctions.": right * np.sqrt(mu),
            "Take the mean of the squares over x, not over new.": (
                right / np.sqrt(np.mean(right**2, axis=0))
            ),
        }
        hint = "Each eigenvector is a column, and must stay with its eigenvalue."
        marking.expect_up_to_sign(values, right, "values", mistakes, hint)


@exercise("function-spaces/effective-dimension")
def _effective_dimension(effective_dimension: Function) -> None:
    rng = np.random.default_rng(0)
    for kernel, n, lam in ((_gaussian, 15, 0.02), (_weighted, 24, 0.003)):
        x = rng.random(n)
        K = kernel(x, x)
        mu, diagonal = np.linalg.eigvalsh(K / n), np.diag(K) / n
        right = np.sum(mu / (mu + lam))
        mistakes = {
            "The eigenvalues of K are n times too large.": np.sum(mu / (mu + lam / n)),
            "Add up the fractions, instead of counting the large eigenvalues.": np.sum(mu > lam),
            "Take the sum of the fractions, not their mean.": right / n,
            "The diagonal entries are not the eigenvalues.": np.sum(diagonal / (diagonal + lam)),
        }
        expect(effective_dimension(K, lam), right, "the effective dimension", mistakes)


@exercise("function-spaces/density")
def _density(spectral_density: Function) -> None:
    omega = np.array([0.0, 0.7, 2.0, 4.5, 6.0])
    for t, width in ((np.linspace(-8, 8, 801), 1.0), (np.linspace(-3, 3, 1201), 2.0)):
        profile = np.maximum(0, 1 - (t / width) ** 2)
        sums = np.cos(np.outer(omega, t)) @ profile / (2 * np.pi)
        right = sums * (t[1] - t[0])
        found = spectral_density(t, profile, omega)
        mistakes = {
            "Multiply the sum by the spacing of the grid.": sums,
            "A mean is not an integral. Use the spacing of the grid.": sums / len(t),
            "The formula divides by 2π.": 2 * np.pi * right,
            "Keep the negative values. They show that a kernel is not valid.": abs(right),
            "Do not cut off negative values. They show that a kernel is not valid.": right.clip(0),
        }
        # The tolerance admits the usual rules of integration, and the mean times the range.
        hint = "Take the spacing from the t that is passed in."
        expect(found, right, "the density", mistakes, atol=5e-4, hint=hint)
