"""The playground's Python, natively. tests/browser has it in the page."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from coursekit.browser.playground import _kernel, train
from coursekit.browser.solver import solve


def problem(seed, name, gamma):
    rng = np.random.default_rng(seed)
    # Rounding to whole numbers puts points on top of each other, some with opposite labels.
    X = rng.uniform(-3, 3, (rng.choice([2, 5, 100]), 2)).round(rng.choice([0, 2]))
    y = np.where(X[:, 0] + rng.choice([0, 2]) * rng.normal(size=len(X)) > 0, 1.0, -1.0)
    y[:2] = 1, -1
    return _kernel({"kernel": name, "gamma": gamma})(X, X), y


SEEDS, KERNELS = st.integers(0, 10**6), st.sampled_from(["linear", "quadratic", "cubic", "rbf"])
seeded = settings(derandomize=True, deadline=None, database=None, phases=["generate"])


@seeded
@given(SEEDS, KERNELS, st.sampled_from([0.01, 1, 30]), st.sampled_from([0.01, 1, 1000]))
def test_the_kkt_conditions_hold_over_the_whole_range_of_the_sliders(seed, name, gamma, C):
    K, y = problem(seed, name, gamma)
    alpha, b = solve(K, y, C)
    margins = y * (K @ (alpha * y) + b)
    assert (margins[alpha < C] > 0.98).all() and (margins[alpha > 0] < 1.02).all()
    assert abs(alpha @ y) <= 1e-3 * alpha.sum() and 0 <= alpha.min() <= alpha.max() <= C


@seeded
@given(SEEDS, KERNELS, st.sampled_from([0.03, 0.3]), st.sampled_from([0.1, 1, 10]))
def test_the_scores_are_those_of_svc(seed, name, gamma, C):
    K, y = problem(seed, name, gamma)
    alpha, b = solve(K, y, C)
    model = SVC(kernel="precomputed", C=C, tol=1e-6).fit(K, y)
    ours, theirs = K @ (alpha * y) + b, model.decision_function(K)
    assert ours - b == pytest.approx(theirs - model.intercept_, abs=0.01)
    # A range of biases can be equally good, so they are compared by their loss.
    losses = [np.maximum(0, 1 - y * scores).mean() for scores in (ours, theirs)]
    assert losses[0] == pytest.approx(losses[1], abs=0.001)


@pytest.mark.parametrize(
    ("code", "key", "says"),
    [
        ("k = 1", "error", "Define a function"),
        ("def kernel(U, V): return (U * V).sum(1)", "error", "must have shape (3, 3)"),
        ("def kernel(U, V): return np.log(U @ V.T)", "error", "NaN"),
        ("def kernel(U, V): return U[:, :1] - V[:, 0]", "error", "not symmetric"),
        ("def kernel(U, V):\n    return W", "error", "Line 2: return W"),
        ("def kernel(U, V): return np.abs(U[:, :1] - V[:, 0])", "warning", "not positive"),
        ("def kernel(U, V): return 0 * U @ V.T", "positive", ""),
    ],
)
def test_a_faulty_kernel_gets_a_message_that_names_the_cause(code, key, says):
    points = [[-1, 0, -1], [1, 0, 1], [2, 1, 1]]
    state = {"points": points, "kernel": "own", "C": 1, "gamma": 1, "code": code}
    assert says in train(state, len)[key]
