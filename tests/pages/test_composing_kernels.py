import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise


def rotated(features):
    width = features.shape[1]
    return features @ np.linalg.qr(np.random.default_rng(1).normal(size=(width, width)))[0]


def test_results_match_the_reference_values(page):
    routes = [page.quadratic_models, page.sum_models, page.product_models]
    assert [explicit[-1].n_features_in_ for explicit, _ in routes] == [3, 5, 9]
    for models, accuracy in zip(routes, [0.82, 0.82, 0.78], strict=True):
        assert [m.score(page.X, page.y) for m in models] == pytest.approx([accuracy] * 2)


def test_the_bandwidth_converts_to_gamma_as_stated(page):
    right = pairwise.rbf_kernel(page.X, gamma=1 / (2 * 0.3**2))
    assert np.allclose(page.gaussian(page.X, page.X, sigma=0.3), right)


def test_add(ex):
    def padded(A, B, left=False):
        width = max(A.shape[1], B.shape[1])
        gaps = [(0, width - M.shape[1])[:: -1 if left else 1] for M in (A, B)]
        return np.pad(A, [(0, 0), gaps[0]]) + np.pad(B, [(0, 0), gaps[1]])

    ex.accepts(transform_add=lambda A, B: np.c_[B, A].tolist())
    ex.accepts(transform_add=lambda A, B: rotated(np.c_[A, B, np.zeros(len(A))]))
    ex.rejects("cross terms", transform_add=padded)
    ex.rejects("cross terms", transform_add=lambda A, B: padded(A, B, left=True))
    ex.rejects("cross terms", transform_add=lambda A, B: A + B)
    ex.rejects("d₁ = 3 and d₂ = 3", transform_add=lambda A, B: np.c_[A[:, :2], B])
    ex.rejects("that point alone", transform_add=lambda A, B: A @ A.T + B @ B.T)
    ex.rejects("one row for each", transform_add=lambda A, B: np.c_[A, B].T[:2])
    ex.rejects("d₁ = 6", transform_add=lambda A, B: np.c_[A[:, :3], B[:, :3]])
    ex.rejects("should equal", transform_add=lambda A, B: np.c_[A, B] - np.c_[A, B].mean(axis=0))


def test_multiply(ex):
    ex.accepts(transform_multiply=lambda A, B: [np.kron(b, a) for a, b in zip(A, B, strict=True)])
    ex.accepts(transform_multiply=lambda A, B: rotated(ex.transform_multiply(A, B)))
    ex.rejects("elementwise", transform_multiply=lambda A, B: A * B)
    ex.rejects("np.kron", transform_multiply=np.kron)
    ex.rejects("the sum", transform_multiply=ex.transform_add)
    ex.rejects("two-dimensional", transform_multiply=lambda A, B: A[:, :, None] * B[:, None])
    ex.rejects(
        "d₁ = 2 and d₂ = 3",
        transform_multiply=lambda A, B: ex.transform_multiply(A, B[:, : A.shape[1]]),
    )


def test_sum_routes(ex):
    ex.accepts(
        sum_features=lambda X: np.c_[X**2, X.prod(axis=1), X.prod(axis=1), X],
        sum_kernel=lambda U, V: (U @ V.T) * (1 + U @ V.T),
    )
    ex.rejects("linear term", sum_features=ex.quadratic_features)
    ex.rejects("cross term", sum_features=lambda X: np.c_[X, X**2])
    ex.rejects("constant", sum_kernel=lambda U, V: ex.sum_kernel(U, V) + 1)
    ex.rejects("Rows belong", sum_kernel=lambda U, V: ex.sum_kernel(V, U))
    ex.rejects("missing from sum_kernel", sum_kernel=ex.quadratic)
    ex.rejects("independent", sum_kernel=lambda U, V: ex.sum_features(U) @ ex.sum_features(V).T)
    ex.rejects("shape", sum_kernel=lambda U, V: ex.sum_kernel(U, U))


def test_product_routes(ex):
    def times_quadratic(first):
        return lambda X: ex.transform_multiply(first(X), ex.quadratic_features(X))

    ex.accepts(
        product_features=times_quadratic(lambda X: np.c_[np.ones(len(X)), X]),
        product_kernel=lambda U, V: (U @ V.T) ** 3 + (U @ V.T) ** 2,
    )
    ex.rejects("missing", product_features=times_quadratic(lambda X: X))
    ex.rejects("each coordinate", product_features=times_quadratic(lambda X: X + 1))
    ex.rejects("adds 2", product_features=times_quadratic(lambda X: np.c_[X, np.ones_like(X)]))
    ex.rejects("product_kernel", product_kernel=ex.sum_kernel)
    ex.rejects(
        "independent",
        product_kernel=lambda U, V: ex.product_features(U) @ ex.product_features(V).T,
    )


def test_gaussian_features(ex):
    right = ex.gaussian_features

    def unshared(x, terms):
        return right(x, terms) / np.sqrt(np.cumprod([1, *range(1, terms)]))

    def only_ten_terms(x, terms):
        return right(x, terms) * (np.arange(terms) < 10)

    ex.accepts(gaussian_features=lambda x, terms: rotated(right(x, terms)))
    ex.rejects("twice", gaussian_features=unshared)
    ex.rejects("weights", gaussian_features=lambda x, n: right(x, n) * np.exp(x**2 / 2)[:, None])
    ex.rejects("terms=15", gaussian_features=only_ten_terms)
    ex.rejects("one column for each", gaussian_features=lambda x, terms: right(x, terms + 1))
    ex.rejects("starts at", gaussian_features=lambda x, terms: right(x, terms + 1)[:, 1:])


def test_gram_test(ex):
    def relative(tolerance):
        return lambda K: -tolerance * np.linalg.norm(K, 2)

    def above(floor, asymmetry=lambda K: 1e-8 * abs(K).max()):
        return lambda K: (asymmetry(K) >= K - K.T).all() and np.linalg.eigvalsh(K)[0] >= floor(K)

    right = relative(1e-8)
    ex.accepts(passes_gram_test=above(right))
    ex.rejects("too negative", passes_gram_test=above(relative(1e-7)))
    ex.rejects("eigenvalue within", passes_gram_test=above(relative(1e-9)))
    ex.rejects("too large", passes_gram_test=above(right, lambda K: 1e-5 * abs(K).max()))
    ex.rejects("asymmetry within", passes_gram_test=above(right, lambda K: 1e-9 * abs(K).max()))
    ex.rejects("relative", passes_gram_test=above(right, lambda K: 1e-8))
    ex.rejects("zeros", passes_gram_test=lambda K: K.any() and ex.passes_gram_test(K))
    ex.rejects("only by rounding", passes_gram_test=above(lambda K: 0))
    ex.rejects("relative", passes_gram_test=above(lambda K: -1e-8))
    ex.rejects("not symmetric", passes_gram_test=lambda K: np.linalg.eigvalsh(K)[0] > 0)
    ex.rejects("negative entries", passes_gram_test=lambda K: (K >= 0).all())
    ex.rejects("True or False", passes_gram_test=np.linalg.eigvalsh)


def scaled(kernel, factor):
    return lambda U, V: factor * kernel(U, V)


def test_own_kernel(ex):
    valid = [
        ex.quadratic,
        ex.locally_linear,
        ex.additive,
        lambda U, V: ex.gaussian(U, V) * ex.gaussian(U, V, 0.5),
        lambda U, V: ex.gaussian(U, V, 0.01) + ex.gaussian(U, V, 100),
        lambda U, V: ex.gaussian(np.log(U - 1), np.log(V - 1)) + 1,
        lambda U, V: np.tanh(U - 3) @ np.tanh(V - 3).T,
        pairwise.chi2_kernel,
        lambda U, V: np.outer(*([math.log(x - 4) for x in P[:, 0]] for P in (U, V))) + U @ V.T,
        lambda U, V: np.ones((len(U), len(V))),
        lambda U, V: (U @ V.T + 1) ** 12,
        lambda U, V: np.exp(U @ V.T),
        lambda U, V: np.exp(-5 * pairwise.euclidean_distances(U, V)),
        lambda U, V: np.minimum(U[:, None], V).sum(axis=2),
        lambda U, V: np.cos(U[:, :1] - V[:, 0]),
        lambda U, V: pairwise.rbf_kernel(U, V, gamma=1e4),
    ]
    invalid = [
        ("like a distance", cdist),
        ("like a distance", scaled(pairwise.euclidean_distances, -1)),
        ("squared length", scaled(ex.gaussian, -1)),
        ("negative eigenvalue", lambda U, V: ex.quadratic(U, V) - U @ V.T),
        ("negative eigenvalue", lambda U, V: np.tanh(0.03 * U @ V.T)),
        ("between 0 and", lambda U, V: np.tanh(U @ V.T)),
        ("between 0 and", pairwise.sigmoid_kernel),
        ("between 0 and", lambda U, V: np.tanh(U @ V.T + 1) + U @ V.T),
        ("between 0 and", lambda U, V: np.tanh(U @ V.T) + ex.gaussian(U, V, 0.2)),
        ("between 0 and", lambda U, V: np.tanh(U @ V.T) * ex.gaussian(U, V)),
        ("between 0 and", lambda U, V: np.tanh(U @ V.T) * ex.gaussian(U, V, 0.75)),
        ("between 0 and 80", lambda U, V: (cdist(U, V) < 5) + U @ V.T),
        ("not symmetric", lambda U, V: U @ V[:, ::-1].T + U[:, :1]),
        ("only when U is V", lambda U, V: U @ U.T),
        ("only when U is V", lambda U, V: ex.linear(V, U)),
        ("only when U is V", lambda U, V: (U @ V.T + V @ U.T) / 2),
        ("standard deviation", lambda U, V: ex.gaussian(U, V, U.std())),
        ("Expected shape", lambda U, V: (U * V).sum(axis=1)),
    ]
    for factor in (1e-30, 1, 1e30):
        for kernel in valid:
            ex.accepts(my_kernel=scaled(kernel, factor))
            assert "negative" not in ex.verdict(my_kernel=scaled(kernel, factor)).message
        for saying, kernel in invalid:
            ex.rejects(saying, my_kernel=scaled(kernel, factor))
    ex.accepts(my_kernel=lambda U, V: ex.quadratic(U.astype("f4"), V.astype("f4")))
    ex.accepts(my_kernel=lambda U, V: ex.my_kernel(U, V).tolist())
    for remark, kernel in [
        ("learn nothing", scaled(ex.linear, 0)),
        ("equals linear", ex.linear),
        ("negative eigenvalue", lambda U, V: np.tanh(U @ V.T) * ex.gaussian(U, V, 0.6)),
        (
            "equals gaussian",
            lambda U, V: ex.gaussian(U[:, :1], V[:, :1]) * ex.gaussian(U[:, 1:], V[:, 1:]),
        ),
    ]:
        ex.accepts(my_kernel=kernel)
        assert remark in ex.verdict(my_kernel=kernel).message
    ex.rejects("ZeroDivisionError", status="error", my_kernel=lambda U, V: 1 / 0)
    ex.rejects("overflow", my_kernel=lambda U, V: np.exp(ex.quadratic(U, V)))
