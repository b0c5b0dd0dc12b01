from functools import cache
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers
from ..mathematics import roc_auc
from ..protocols import dense, hold_out, ranking_metric, require_fitted, stratified_folds, svm

LIBRARIES = ("sklearn.*", "pandas.*")
NUMPY_ONLY = "Write this with NumPy, without scikit-learn or pandas."


@exercise("messy-table/one-hot")
def _one_hot(one_hot: Function) -> None:
    categories = np.array(["red", "blue", "green", "dark red"])
    for words in (["green", "red", "dark red", "red", "red"], ["blue", "pink", "blue"], ["red"]):
        values = np.array(words)
        with marking.forbidding(*LIBRARIES, message=NUMPY_ONLY):
            answer = one_hot(values, categories)
        right = values[:, None] == categories
        mistakes = {
            "Keep the categories in the order given.": values[:, None] == np.sort(categories),
            "Take the columns from categories, not from values.": (
                values[:, None] == np.unique(values)
            ),
            "Rows belong to values and columns to categories.": right.T,
            "An unseen category should not be encoded as one of the known ones.": (
                np.eye(len(categories))[right.argmax(axis=1)]
            ),
        }
        hint = "An entry is 1 only if its row's value equals its column's category."
        expect(answer, right, "the encoding", mistakes, hint=hint)


def _filled(new: Array, value: Any) -> Array:
    return np.column_stack([np.where(np.isnan(new), value, new), np.isnan(new)])


@exercise("messy-table/impute")
def _impute(impute: Function) -> None:
    nan = np.nan
    for known, given in [
        ([2, nan, 30, 5, 8, nan], [nan, 1.5, 40, nan, 0, 6.5, 12]),
        ([-3, 0.5, 9], [4, nan, 7, 20]),
        ([1, nan, 2], [3, 4, 9]),
    ]:
        train, new = np.array(known, dtype=float), np.array(given, dtype=float)
        with marking.forbidding(*LIBRARIES, message=NUMPY_ONLY):
            answer = marking.call_unchanged(impute, train, new)
        right = _filled(new, np.nanmedian(train))
        mistakes = {
            "That fills in the mean. Use the median.": _filled(new, np.nanmean(train)),
            "Learn the median from the training values only.": _filled(new, np.nanmedian(new)),
            "The new values must not affect the median.": _filled(
                new, np.nanmedian(np.r_[train, new])
            ),
            "The indicator should be 1 where the value is missing.": np.c_[
                right[:, 0], 1 - right[:, 1]
            ],
            "Your indicator is always 0. Find the missing values before you fill them.": (
                right * [1, 0]
            ),
            "Put the values first, and the indicator second.": right[:, ::-1],
        }
        hint = "The median should ignore the missing training values."
        expect(answer, right, "the two columns", mistakes, hint=hint)


@exercise("messy-table/distances")
def _distances(unseen: Any, sentinel: Any, rare: Any) -> None:
    known, other, _ = np.eye(3)
    mistakes: dict[str, Any] = {
        "That is for two known jobs. How is an unseen job encoded?": sum((known - other) ** 2)
    }
    expect(unseen, known @ known, "unseen", mistakes, decimals=2)

    gap = (21 - 2) / 200
    mistakes = {
        "For sentinel, that is the distance. Square it.": gap,
        "For sentinel, standardise the difference before you square it.": (21 - 2) ** 2,
        "For sentinel, the standard deviation must be squared too.": (21 - 2) ** 2 / 200,
    }
    hint = "Divide the difference by the standard deviation, and then square it."
    expect(sentinel, gap**2, "sentinel", mistakes, atol=0.004, hint=hint)

    variance = np.var(np.arange(100) < 4)
    mistakes = {
        "For rare, that is the distance. Square it.": variance**-0.5,
        "For rare, divide the difference by the standard deviation, not the variance.": (
            variance**-2
        ),
        "For rare, that is the value before standardising.": 1,
    }
    hint = "Find the variance of the indicator first, and round only at the end."
    expect(rare, 1 / variance, "rare", mistakes, decimals=2, hint=hint)


@cache
def _development() -> tuple[Any, Array]:
    from ...datasets import load_bank_calls

    X = load_bank_calls()
    y = (X.pop("y") == "yes").to_numpy(dtype=int)
    X_dev, _, y_dev, _ = hold_out(X, y, 0.4)
    return X_dev, y_dev


def _encoded(train: Any, new: Any, slip: str = "") -> Array:
    """The features that the page asks for, or those that one named slip leads to."""
    features = []
    for name in train.columns.drop([] if slip in ("duration", "remainder") else ["duration"]):
        known, values = train[name].to_numpy(), new[name].to_numpy()
        if known.dtype == object:
            features += [values == category for category in np.unique(known)]
            continue
        if name == "duration" and slip == "remainder":
            features.append(values)
            continue
        if name in ("campaign", "pdays") and slip == "twice":
            features.append((values - known.mean()) / known.std())
        if name == "campaign" and slip != "no log":
            log = np.log1p if slip == "log1p" else np.log
            known, values = log(known), log(values)
        if name == "pdays" and slip != "sentinel":
            absent, fraction = values == 999, np.mean(known == 999)
            if slip == "impute first":
                absent = (absent - fraction) / np.sqrt(fraction * (1 - fraction))
            features += [] if slip == "no indicator" else [absent]
            real = known[known != 999]
            fill = real.mean() if slip == "mean" else np.median(real)
            values = np.where(values == 999, fill, values)
            known = np.where(known == 999, fill, known) if slip == "impute first" else real
        features.append((values - known.mean()) / known.std())
    return np.column_stack(features)


def _gram(Z: Any) -> Array:
    """Dot products do not depend on the order of the features."""
    Z = numbers(dense(Z), "the transformed rows")
    return np.asarray(Z @ Z.T)


@exercise("messy-table/prepare")
def _prepare(prepare: Any) -> None:
    from sklearn.base import clone
    from sklearn.compose import ColumnTransformer

    if not isinstance(prepare, ColumnTransformer):
        raise Incorrect("prepare should be a ColumnTransformer, not the array that it produces.")
    X, _ = _development()
    train, new = X.iloc[:1500], X.iloc[1500:].sort_values("pdays").iloc[:100:2]
    fitted = clone(prepare).fit(train)
    slips = {
        "duration is still among the features. It is not known before the call.": "duration",
        "duration is passed through with the unlisted columns. Drop those.": "remainder",
        "That is log(1 + campaign). No value is 0, so use the plain logarithm.": "log1p",
        "campaign and pdays are used twice. Remove them from the ordinary columns.": "twice",
        "Take the logarithm of campaign before you standardise it.": "no log",
        "In pdays, 999 is still treated as a number of days.": "sentinel",
        "The missing indicator of pdays is absent.": "no indicator",
        "That imputes the mean. Use the median.": "mean",
        "Standardise pdays before you impute it.": "impute first",
    }
    found = _gram(fitted.transform(new))
    if not close(found, _gram(_encoded(train, new))):
        marking.name_mistake(slips, lambda slip: close(found, _gram(_encoded(train, new, slip))))
        raise Incorrect(
            "The features are not those described. Treat all other columns as basic does, and "
            "leave the one-hot features and the indicator unscaled."
        )
    strangers = new.assign(job="pilot", month="jan")
    try:
        found = _gram(fitted.transform(strangers))
    except ValueError as error:
        raise Incorrect("An unseen category raises an error. Encode it as zeros.") from error
    expect(found, _gram(_encoded(train, strangers)), "the encoding of an unseen category")


@exercise("messy-table/average-precision")
def _average_precision(average_precision: Function) -> None:
    rng = np.random.default_rng(0)
    labels = (rng.random(60) < 0.3).astype(int)
    noisy = rng.normal(size=60) + labels - 1
    for y, scores in [
        (labels, noisy),
        (labels, noisy.round()),
        (labels[:25], np.zeros(25)),
        (labels, 1 + noisy / 1e7),
        (np.array([0, 0, 1]), np.array([3.0, 2.0, 1.0])),
    ]:
        with marking.forbidding("sklearn.metrics.*", message="Compute it without sklearn.metrics."):
            answer = marking.call_unchanged(average_precision, y, scores)
        predicted = scores >= np.unique(scores)[::-1, None]
        precision = (predicted * y).sum(axis=1) / predicted.sum(axis=1)
        steps = np.diff((predicted * y).sum(axis=1) / y.sum(), prepend=0)
        mistakes = {
            "That gives every threshold equal weight. Weight each by its rise in recall.": (
                precision.mean()
            ),
            "That joins the points by straight lines. Use the area under the steps.": (
                steps @ (precision + np.r_[1, precision[:-1]]) / 2
            ),
            "That is the AUC, the area under the ROC curve.": roc_auc(y, scores),
            "Start from the highest score, not the lowest.": _by_rank(y[np.argsort(scores)]),
        }
        hint = "Use the precision of the cases whose score is at least the threshold."
        if len(predicted) < len(y):
            mistakes = {}
            hint = "It is right without ties. Cases with equal scores pass a threshold together."
        expect(answer, steps @ precision, "the average precision", mistakes, hint=hint)


def _by_rank(ranked: Array) -> Any:
    return np.mean((np.cumsum(ranked) / np.arange(1, len(ranked) + 1))[ranked == 1])


def _rivals() -> dict[str, tuple[Any, dict[str, Any]]]:
    from scipy.stats import loguniform
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.svm import SVC, LinearSVC

    weights = [None, "balanced"]
    return {
        "RBF SVM": (
            SVC(tol=1e-8),
            {"C": loguniform(0.01, 100), "gamma": loguniform(1e-4, 1), "class_weight": weights},
        ),
        "linear SVM": (
            LinearSVC(dual=False, tol=1e-8),
            {"C": loguniform(1e-4, 100), "class_weight": weights},
        ),
        "boosting": (
            HistGradientBoostingClassifier(max_iter=50, random_state=42),
            {"learning_rate": loguniform(0.01, 0.5), "max_depth": range(1, 7)},
        ),
    }


@exercise("messy-table/search")
def _search(searches: Any) -> None:
    from sklearn.base import clone
    from sklearn.metrics import average_precision_score
    from sklearn.model_selection import ParameterSampler, RandomizedSearchCV, check_cv
    from sklearn.pipeline import make_pipeline

    rivals = _rivals()
    given = marking.entries(searches, rivals, "searches")
    X, y = _development()
    folds = list(stratified_folds(3).split(X, y))
    fit, held = folds[0]
    sample = X.sort_values("pdays").iloc[:150:5]
    for search, (name, (model, distributions)) in zip(given, rivals.items(), strict=True):
        if not isinstance(search, RandomizedSearchCV) or not hasattr(search, "best_estimator_"):
            raise Incorrect(f"{name!r} should be a fitted RandomizedSearchCV, with refit on.")
        best = search.best_estimator_
        if not isinstance(getattr(best, "named_steps", {}).get("model"), type(model)):
            raise Incorrect(f"{name!r} should tune a pipeline that ends in its model from RIVALS.")
        metric = ranking_metric(search, repr(name), "average precision")
        tried = [
            {key.removeprefix("model__"): value for key, value in candidate.items()}
            for candidate in search.cv_results_["params"]
        ]
        if len(tried) != 6:
            raise Incorrect(f"{name!r} tried {len(tried)} candidates. The budget is six.")
        if tried != list(ParameterSampler(distributions, 6, random_state=42)):
            raise Incorrect(f"For {name!r}, use its distributions and the stated random_state.")
        if not close(_gram(best[:-1].transform(sample)), _gram(_encoded(X, sample))):
            raise Incorrect(
                f"{name!r} should start with prepare, and be fitted on the development set only."
            )
        used = check_cv(search.cv, y, classifier=True).split(X, y)
        if [set(rows) for _, rows in used] != [set(rows) for _, rows in folds]:
            raise Incorrect(f"{name!r} should be cross-validated on the page's folds.")
        # One fit is enough to confirm the model and the metric together.
        # It keeps the learner's order of features, by which a tree breaks its ties.
        again = make_pipeline(clone(best[:-1]), model.set_params(**tried[search.best_index_]))
        scores = again.fit(X.iloc[fit], y[fit]).decision_function(X.iloc[held])
        right = average_precision_score(y[held], scores)
        found = search.cv_results_[f"split0_test_{metric}"][search.best_index_]
        hint = "Use the model from RIVALS, and average precision as the metric."
        expect(found, right, f"the cross-validated results of {name!r}", atol=0.004, hint=hint)


def _quality(Z: Array) -> float:
    """A metric that depends on the order of the rows, and on how the columns combine."""
    target = np.linspace(-2, 2, len(Z))
    return float(-np.mean((Z[:, 0] + Z[:, 1] * Z[:, 2] - Z[:, 3] - target) ** 2))


@exercise("messy-table/importance")
def _importance(importance: Function) -> None:
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(12, 5))
    Z[:, 0] += np.linspace(-2, 2, 12)
    orders = np.array([rng.permutation(12) for _ in range(4)])

    def falls(columns: list[int], orders: Array) -> Array:
        chosen = np.isin(np.arange(5), columns)
        return np.array([_quality(Z) - _quality(np.where(chosen, Z[o], Z)) for o in orders])

    for columns in ([0], [2, 1], [3], [1], [4]):
        message = "Shuffle a copy. Do not change Z."
        answer = marking.call_unchanged(importance, _quality, Z, columns, orders, message=message)
        each = falls(columns, orders)
        mistakes = {
            "The sign is reversed. A useful column has a positive importance.": -each.mean(),
            "That is the metric after shuffling. Return its fall.": _quality(Z) - each.mean(),
            "Return the mean over the orders, not the sum.": each.sum(),
            "Use every order, not only one.": each[0],
            "Shuffle the listed columns together, not one at a time.": sum(
                falls([column], orders).mean() for column in columns
            ),
            "Row i takes its values from row order[i], not the reverse.": falls(
                columns, orders.argsort(axis=1)
            ).mean(),
        }
        hint = "For each of the given orders, start from Z and move only the listed columns."
        expect(answer, each.mean(), "the importance", mistakes, hint=hint)


@exercise("messy-table/grouped-calibration")
def _grouped_calibration(calibrate_by_group: Function) -> None:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    rng = np.random.default_rng(0)
    clients, groups = rng.normal(size=(40, 3)), rng.integers(40, size=160)
    X = clients[groups] + 0.1 * rng.normal(size=(160, 3))
    y = (clients[:, 0] + rng.normal(size=40) > 0.3).astype(int)[groups]
    model, new = svm(C=3, gamma=0.7, tol=1e-6), rng.normal(size=(20, 3))

    def probabilities(cv: Any, **changes: Any) -> Any:
        options = {"cv": cv, "ensemble": False} | changes
        return CalibratedClassifierCV(model, **options).fit(X, y).predict_proba(new)

    answer = calibrate_by_group(model, X, y, groups)
    require_fitted(answer, "The result", "CalibratedClassifierCV", "calibrated_classifiers_")
    folds = list(StratifiedGroupKFold(5).split(X, y, groups))
    mistakes = {
        "These folds ignore the groups.": lambda: probabilities(5),
        "These folds keep the groups together, but are not stratified.": lambda: probabilities(
            list(GroupKFold(5).split(X, y, groups))
        ),
        "That averages five models. Set ensemble=False.": lambda: probabilities(
            folds, ensemble=True
        ),
        "That is isotonic regression. Platt scaling uses a sigmoid.": lambda: probabilities(
            folds, method="isotonic"
        ),
    }
    hint = "Calibrate the given model on five unshuffled folds, made from the arguments."
    found = answer.predict_proba(new)
    expect(found, probabilities(folds), "the probabilities", mistakes, atol=1e-4, hint=hint)
