import pickle
import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks
from support.own_data import CONTAINERS, LABELLINGS, UNITS

from coursekit.datasets import load_digit_sample
from coursekit.svm import ChunkedSVC, classifier, kernels, pairs, rows, working_set


# A weight equals repeated rows only if gamma is fixed and the solver is exact, in SVC too.
@parametrize_with_checks([ChunkedSVC(gamma=0.5, tol=1e-12)])
def test_it_is_a_scikit_learn_classifier(estimator, check, monkeypatch):
    # Without this, one of the checks skips itself.
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.fixture(scope="class")
def chunked():
    """Send small problems down the paths of large ones: many rounds, and float32 if it is safe."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(classifier, "_SMALL_CLASS", 0)
        patch.setattr(kernels, "_FLOAT32_PAYS_FROM", 0)
        patch.setattr(working_set, "_MOST", 1)
        patch.setattr(working_set, "_PATIENCE", 0)
        patch.setattr(working_set, "_NEAR_MISSES", 5)
        patch.setattr(pairs, "_SMALL_PAIR", 0)
        patch.setattr(rows, "_FEATURES_WORTH_KEEPING", 10)
        patch.setattr(rows, "_FEATURES_WORTH_LOOKING_UP", 10)
        patch.setattr(working_set, "_FIRST", 10)
        patch.setattr(working_set, "_FROM_BOUNDS", 25)
        patch.setattr(working_set, "_FREE", 30)
        yield


def blobs(seed=0, classes=2, count=300, features=8, spread=4):
    X, y = make_blobs(count, features, centers=classes, cluster_std=spread, random_state=seed)
    return X / 5, y


def exact_kernel(model, X):
    gamma = 1 / (X.shape[1] * X.var()) if model.gamma == "scale" else model.gamma
    return {
        "rbf": lambda U, V: np.exp(-gamma * cdist(U, V, "sqeuclidean")),
        "poly": lambda U, V: (gamma * U @ V.T + model.coef0) ** model.degree,
        "linear": lambda U, V: U @ V.T,
    }[model.kernel]


def assert_kkt(model, X, y, slack=3e-3):
    """Every pair's conditions, from the public attributes and a float64 kernel."""
    codes = np.searchsorted(model.classes_, y)
    K = exact_kernel(model, X)(X, X[model.support_])
    for (a, b), bias in zip(
        combinations(range(len(model.classes_)), 2), model.intercept_, strict=True
    ):
        own = codes[model.support_]
        weights = np.where(own == a, model.dual_coef_[b - 1], 0) + np.where(
            own == b, model.dual_coef_[a], 0
        )
        signs = (1 * (codes == a) - (codes == b)) * (-1 if len(model.classes_) == 2 else 1)
        alpha = np.zeros(len(y))
        alpha[model.support_] = weights * signs[model.support_]
        margins = signs * (K @ weights + bias)
        assert (
            alpha.min() >= 0 and alpha.max() <= model.C and abs(weights.sum()) <= 1e-9 * alpha.sum()
        )
        assert (margins[(signs != 0) & (alpha < model.C)] >= 1 - slack).all()
        assert (margins[alpha > 0] <= 1 + slack).all()


def assert_same_as_svc(X, y, weights=None, **options):
    options |= {"tol": 1e-6, "decision_function_shape": "ovo"}
    model, svc = (kind(**options).fit(X, y, weights) for kind in (ChunkedSVC, SVC))
    scores = svc.decision_function(X)
    assert model.decision_function(X) == pytest.approx(scores, abs=2e-3)
    is_clear = (abs(scores.reshape(len(y), -1)) > 2e-3).all(axis=1)
    assert np.array_equal(model.predict(X)[is_clear], svc.predict(X)[is_clear])
    assert np.array_equal(model.support_vectors_, np.asarray(X)[model.support_])
    assert hasattr(model, "coef_") == hasattr(svc, "coef_")
    if hasattr(svc, "coef_"):
        assert model.coef_ == pytest.approx(svc.coef_, abs=2e-3 * abs(svc.coef_).max())
        assert model.intercept_ == pytest.approx(svc.intercept_, abs=0.02)


@pytest.mark.usefixtures("chunked")
class TestWorkingSets:
    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(
        st.integers(0, 999),
        st.integers(2, 4),
        st.sampled_from(["rbf", "poly", "linear"]),
        st.sampled_from([0.3, 1, 30]),
        st.sampled_from([0.05, 0.4, 512]),
    )
    def test_it_solves_the_same_problem_as_svc(self, seed, classes, kernel, C, cache_size):
        X, y = blobs(seed, classes)
        shared = {"kernel": kernel, "C": C, "coef0": 1}
        model = ChunkedSVC(**shared, cache_size=cache_size).fit(X, y)
        assert_kkt(model, X, y)
        tight, svc = model.set_params(tol=1e-6).fit(X, y), SVC(**shared, tol=1e-6).fit(X, y)
        queries = np.random.default_rng(seed).normal(X.mean(axis=0), 1, (50, 8))
        assert tight.decision_function(queries) == pytest.approx(
            svc.decision_function(queries), abs=2e-3
        )
        assert tight.support_.tolist() == svc.support_.tolist()
        assert tight.intercept_ == pytest.approx(svc.intercept_, abs=2e-3)

    @pytest.mark.parametrize(
        ("change", "options"),
        [
            (lambda X: X * np.logspace(-2, 4, 8), {}),
            (lambda X: X * 100, {"gamma": 0.001}),
            (lambda X: X * 10, {"kernel": "linear", "C": 0.1}),
            (lambda X: X * 1e25, {}),
            (lambda X: X * 1e-25, {}),
            (lambda X: X + 1e4 * (np.arange(len(X)) % 2)[:, None], {"gamma": 0.1}),
            (lambda X: X, {"C": 1e8}),
            (lambda X: X, {"kernel": "poly", "degree": 9, "coef0": 1}),
            (lambda X: X[np.arange(len(X)) % 100], {"C": 100}),
        ],
    )
    def test_awkward_data_is_solved_as_exactly_as_svc_solves_it(self, change, options):
        X, y = blobs()
        X = change(X)
        model = ChunkedSVC(**options).fit(X, y)
        assert_kkt(model, X, y)
        K = exact_kernel(model, X)(X, model.support_vectors_)
        exact = K @ model.dual_coef_[0] + model.intercept_
        assert model.decision_function(X) == pytest.approx(exact, abs=1e-3)

    @pytest.mark.parametrize("kernel", ["rbf", "linear"])
    def test_a_large_common_offset_changes_nothing(self, kernel):
        X, y = blobs()
        centred = SVC(kernel=kernel, gamma=0.1, tol=1e-6).fit(X, y)
        shifted = ChunkedSVC(kernel=kernel, gamma=0.1).fit(X + 1e9, y)
        assert shifted.decision_function(X + 1e9) == pytest.approx(
            centred.decision_function(X), abs=0.01
        )

    def test_a_query_far_outside_the_training_data_is_scored_precisely(self):
        X, y = blobs()
        model = ChunkedSVC(kernel="poly").fit(X, y)
        exact = exact_kernel(model, X)(X * 1e15, model.support_vectors_) @ model.dual_coef_[0]
        assert model.decision_function(X * 1e15) == pytest.approx(exact, rel=1e-9)

    @settings(max_examples=25, derandomize=True, deadline=None, database=None)
    @given(
        st.integers(0, 999), st.sampled_from([2, 4]), st.sampled_from([None, "balanced", {1: 5}])
    )
    def test_weights_coefficients_and_pair_scores_are_those_of_svc(self, seed, classes, by_class):
        X, y = blobs(seed, classes, spread=8)
        weights = np.random.default_rng(seed).choice([0, 0.1, 1, 7], len(y))
        assert_same_as_svc(X, y, weights, kernel="linear", class_weight=by_class)

    def test_a_class_of_one_point_among_hundreds(self):
        X, _ = blobs()
        y = np.where(np.arange(len(X)) == 123, "rare", "common")
        assert_kkt(ChunkedSVC(C=50).fit(X, y), X, y)


def test_on_real_digits_it_predicts_what_svc_predicts(capsys):
    X, y = load_digit_sample()
    train, queries = (X[::2], y[::2]), X[1::10]
    model = pickle.loads(pickle.dumps(ChunkedSVC(C=5, verbose=True).fit(*train)))
    svc = SVC(C=5, decision_function_shape="ovo").fit(*train)
    # Within the solvers' tolerance of a boundary, either vote is right.
    is_clear = (abs(svc.decision_function(queries)) > 2e-3).all(axis=1)
    assert is_clear.mean() > 0.8
    assert np.array_equal(model.predict(queries)[is_clear], svc.predict(queries)[is_clear])
    assert "45 of 45 pairs" in capsys.readouterr().out
    assert np.array_equal(model.dual_coef_, ChunkedSVC(C=5, n_jobs=1).fit(*train).dual_coef_)


@pytest.mark.parametrize("features", [3, 50])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_a_small_problem_is_solved_at_once_and_as_exactly(features, kernel):
    X, y = blobs(classes=3, features=features, spread=12)
    assert_kkt(ChunkedSVC(kernel=kernel).fit(X + 1, y), X + 1, y)


def test_noise_that_makes_most_points_support_vectors_stays_within_the_budget():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(4000, 5)), rng.integers(2, size=4000)
    tracemalloc.start()
    model = ChunkedSVC(cache_size=8, n_jobs=1).fit(X, y)
    model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(model.support_) > 3500 and peak < 10 * 2**20


def test_it_works_in_a_pipeline_in_a_search_with_named_classes():
    X, codes = blobs(classes=3)
    y = np.array(["c", "a", "b"])[codes]
    scores = [
        GridSearchCV(make_pipeline(StandardScaler(), svm), {f"{name}__C": [0.1, 10]})
        .fit(X, y)
        .cv_results_["mean_test_score"]
        for name, svm in [("chunkedsvc", ChunkedSVC()), ("svc", SVC())]
    ]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize(
    "setting", [{"C": 0}, {"kernel": "sigmoid"}, {"gamma": -1}, {"degree": 2.5}, {"tol": np.nan}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises((ValueError, TypeError), match=next(iter(setting))):
        ChunkedSVC(**setting).fit(*blobs())


@pytest.mark.parametrize(("start", "span"), [(1.7e11, 2e9), (1.7e9, 3e7), (1.7e18, 3e16)])
@pytest.mark.parametrize("gamma", [0.5, "scale"])
def test_a_timestamp_column_gives_the_answer_of_svc(start, span, gamma):
    rng = np.random.default_rng(1)
    X = np.c_[rng.normal(size=(900, 3)), start + rng.uniform(0, span, 900)]
    assert_same_as_svc(X, rng.integers(0, 3, 900), gamma=gamma)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(
    UNITS, LABELLINGS, CONTAINERS, st.sampled_from([(150, 3), (150, 40), (900, 40)]), st.booleans()
)
def test_any_units_labels_and_containers_give_the_answer_of_svc(unit, names, wrap, shape, weighted):
    X, codes = blobs(0, len(names), *shape, spread=12)
    weights = np.arange(len(X)) % 3 if weighted else None
    assert_same_as_svc(wrap(X * unit), np.array(names)[codes], weights, class_weight="balanced")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": np.full((300, 8), np.nan)}, "NaN"),
        ({"y": np.zeros(300)}, "1 class"),
        ({"sample_weight": blobs()[1]}, r"classes \[0\] have a weight of zero"),
        ({"sample_weight": [1, 2]}, "sample_weight"),
        ({"sample_weight": np.full(300, np.nan)}, "sample_weight"),
    ],
)
def test_bad_data_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        ChunkedSVC().fit(**dict(zip("Xy", blobs(), strict=True)) | change)


@pytest.mark.parametrize("C", [1, 100])
def test_overlapping_repeated_rows_meet_the_conditions_at_full_settings(C):
    X, y = make_classification(1500, 12, n_informative=8, flip_y=0.3, random_state=0)
    X, y = np.vstack([X, *[X[:10]] * 100]), np.hstack([y, *[y[:10]] * 100])
    assert_kkt(ChunkedSVC(C=C).fit(X, y), X, y)
