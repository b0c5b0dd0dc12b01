from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, among, close, exercise, expect, numbers, parts
from ..mathematics import expit, roc_auc, standardised
from ..protocols import (
    THRESHOLDS,
    breast_cancer,
    costs_at,
    fold_scores,
    logistic,
    require_fitted,
    stratified_folds,
)

C_VALUES = np.logspace(-3, 2, 8)
# Accepts an AUC rounded to four decimals, but not one more misranked pair in one fold.
AUC_TOLERANCE = 6e-5


@cache
def _probabilities(C: float, scale: bool = True) -> tuple[Array, Array]:
    """Of malignancy, on the validation set and on the test set."""
    data = breast_cancer()
    model = logistic(C, scale).fit(data.X_train, data.y_train)
    return model.predict_proba(data.X_val)[:, 1], model.predict_proba(data.X_test)[:, 1]


@cache
def _cv_scores(scoring: str = "roc_auc", shuffle: bool = True, leak: bool = False) -> Array:
    data, cv = breast_cancer(), stratified_folds() if shuffle else 5
    X = standardised(data.X_train) if leak else data.X_train
    models = [logistic(C, scale=not leak) for C in C_VALUES]
    return np.array([fold_scores(each, X, data.y_train, cv=cv, scoring=scoring) for each in models])


def _ranked_cs() -> Array:
    return C_VALUES[np.argsort(-_cv_scores().mean(axis=1), kind="stable")]


def _tuned() -> tuple[Array, Array]:
    return _probabilities(_ranked_cs()[0])


def _chosen_threshold(C: float) -> float:
    costs = costs_at(THRESHOLDS, breast_cancer().y_val, _probabilities(C)[0])
    return float(THRESHOLDS[costs.argmin()])


@exercise("logistic-regression/ranges")
def _ranges(ranges: Any, malignant_share: Any) -> None:
    from sklearn.datasets import load_breast_cancer

    data = breast_cancer()
    columns = dict(zip(load_breast_cancer().feature_names, data.X_train.T, strict=True))
    names = set(ranges.keys()) if hasattr(ranges, "keys") else set()
    if len(names) < 3 or not names <= set(columns):
        raise Incorrect("ranges should map three or more column names of `table` to numbers.")
    for name, width in ranges.items():
        what, right = f"the range of {name}", np.ptp(columns[name])
        largest = {"That is the largest value. Subtract the smallest.": columns[name].max()}
        atol = marking.room_for_rounding(width, what, right / 100)
        expect(width, right, what, largest, atol=atol, hint="Use the training set only.")
    prevalence = data.y_train.mean()
    mistakes = {
        "That is the fraction of benign tumours.": 1 - prevalence,
        "Give a fraction between 0 and 1, not a percentage.": 100 * prevalence,
    }
    atol = marking.room_for_rounding(malignant_share, "malignant_share", 5e-3)
    hint = "Use the training set only."
    expect(malignant_share, prevalence, "malignant_share", mistakes, atol=atol, hint=hint)


@exercise("logistic-regression/sigmoid")
def _sigmoid(sigmoid: Function) -> None:
    z = np.array([-30, -8, -4.5, -2, 0, 0.3, 2, 8, 30])
    mistakes = {
        "Your curve falls as the score rises. Look at the sign in the exponent.": expit(-z),
        "Those are the odds. Solve for the probability.": np.exp(z),
    }
    hint = "The logit of each result should equal its score."
    expect(sigmoid(z), expit(z), "sigmoid(z)", mistakes, hint=hint)


@exercise("logistic-regression/log-loss")
def _log_loss(binary_log_loss: Function) -> None:
    y, p = np.array([1, 1, 0, 0, 1, 0]), np.array([0.95, 0.2, 0.7, 0.05, 0.5, 0.4])
    loss = -np.log(np.where(y == 1, p, 1 - p))
    mistakes = {
        "These are log-likelihoods, all negative. A worse prediction needs a larger loss.": -loss,
        "Return one loss for each example, not their mean.": loss.mean(),
        "Return one loss for each example, not their sum.": loss.sum(),
        "Your loss is zero whenever y = 0. Which term is missing?": y * loss,
        "The losses for y = 0 are negative. The minus sign must apply to both terms.": (
            (2 * y - 1) * loss
        ),
        "Use the natural logarithm, not the one to base 10.": loss / np.log(10),
        "Use the natural logarithm, not the one to base 2.": loss / np.log(2),
    }
    expect(binary_log_loss(y, p), loss, "the losses", mistakes, atol=1e-4)
    # The tolerance allows a small constant inside the logarithm, which avoids log(0).
    found = binary_log_loss(np.array([1, 0]), np.array([0.001, 0.999]))
    expect(found, -np.log([0.001, 0.001]), "the losses of confident wrong predictions", atol=0.03)


@exercise("logistic-regression/fit")
def _fit(model: Any, p_val: Any) -> None:
    require_fitted(model, "model", "pipeline")
    p = _probabilities(1.0)[0]
    mistakes = {
        "These are the probabilities of class 0, benign. Take the other column.": 1 - p,
        "predict_proba has a column for each class. Keep the malignant one.": np.c_[1 - p, p],
        "These are predicted labels. Ask the model for probabilities.": p >= 0.5,
        "The features were not scaled. Put a StandardScaler in the pipeline.": lambda: (
            _probabilities(1.0, scale=False)[0]
        ),
    }
    hint = "Fit a StandardScaler and the classifier on the training set only, with C = 1."
    expect(p_val, p, "p_val", mistakes, atol=1e-3, hint=hint)
    hint = "It should be the whole pipeline that gave p_val, including the scaler."
    expect(model.predict_proba(breast_cancer().X_val)[:, 1], p, "model", atol=1e-3, hint=hint)


def _report(y: Array, p: Array, predicted: Array) -> dict[str, float]:
    precision, recall = y[predicted].mean(), predicted[y == 1].mean()
    return {
        "accuracy": float(np.mean(predicted == y)),
        "precision": precision,
        "recall": recall,
        "fpr": predicted[y == 0].mean(),
        "f1": 2 / (1 / precision + 1 / recall),
        "auc": roc_auc(y, p),
    }


def _expect_report(found: Any, y: Array, p: Array, threshold: float, hint: str = "") -> None:
    right, atol = _report(y, p, p >= threshold), 6e-4
    values = dict(zip(right, marking.entries(found, right, "A report", others=True), strict=True))
    wrong = {key for key in right if not close(numbers(values[key], key), right[key], atol)}
    mistakes: Mapping[str, Mapping[str, float]] = {
        "auc": {
            "This AUC comes from predicted labels, which have lost the ranking. Use p.": (
                roc_auc(y, p >= threshold)
            ),
            "In the AUC, a tied pair counts as half, not as zero.": roc_auc(y, p, tie=0),
            "In the AUC, a tied pair counts as half, not as one.": roc_auc(y, p, tie=1),
        },
        "precision": {"Your precision is the recall. Look at its denominator.": right["recall"]},
        "fpr": {
            "The false-positive rate is a fraction of the negative examples, not of the positive "
            "predictions.": 1 - right["precision"]
        },
    }
    for key, value in right.items():
        # With a wrong accuracy the predictions differ, and any other match may be chance.
        named = None if "accuracy" in wrong else mistakes.get(key)
        advice = hint if len(wrong) > 1 else "Compare it with its definition."
        what = f"{key} at threshold {threshold:.2g}"
        expect(values[key], value, what, named, atol=atol, hint=advice)


@exercise("logistic-regression/metrics")
def _metrics(report: Function) -> None:
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=60)
    # Rounding gives tied pairs, and probabilities that equal a threshold.
    p = expit(rng.normal(2 * y - 1, 1.5)).round(1)
    for threshold in (0.5, 0.25, 0.7):
        hint = "Predict positive when p is at or above the threshold that is passed in."
        _expect_report(report(y, p, threshold), y, p, threshold, hint)


@exercise("logistic-regression/choose-c")
def _choose_c(mean_auc: Any, std_auc: Any, tuned: Any) -> None:
    scores = _cv_scores()
    mistakes = {
        "These are accuracies, the default metric. Ask for ROC-AUC with `scoring`.": lambda: (
            _cv_scores("accuracy").mean(axis=1)
        ),
        "The scaler was fitted on the held-out folds too. Cross-validate the whole pipeline.": (
            lambda: _cv_scores(leak=True).mean(axis=1)
        ),
        "These come from other folds. Pass cv=folds.": lambda: _cv_scores(shuffle=False).mean(1),
    }
    hint = "Cross-validate on the training set only, with cv=folds, and do not round."
    expect(mean_auc, scores.mean(axis=1), "mean_auc", mistakes, atol=AUC_TOLERANCE, hint=hint)
    if not close(numbers(std_auc, "std_auc"), scores.std(axis=1, ddof=1), AUC_TOLERANCE):
        hint = "For each C, take the standard deviation of its five AUCs."
        expect(std_auc, scores.std(axis=1), "std_auc", atol=AUC_TOLERANCE, hint=hint)
    if not hasattr(tuned, "classes_"):
        raise Incorrect("tuned should be a pipeline that is fitted on the whole training set.")
    hint = "Take the C with the highest mean AUC, and refit its pipeline on the training set."
    found = tuned.predict_proba(breast_cancer().X_val)[:, 1]
    expect(found, _tuned()[0], "the probabilities of tuned", atol=1e-3, hint=hint)


@exercise("logistic-regression/roc")
def _roc(auc_from_scores: Any, at_half: Any, at_point_eight: Any) -> None:
    # The model with C = 1 gives exactly these numbers too, so the prompt allows it.
    y, p = breast_cancer().y_val, _tuned()[0]
    hard = {"That AUC comes from predicted labels. Use the scores.": roc_auc(y, p >= 0.5)}
    hint = "Use the scores of the fitted pipeline on the validation set."
    atol = marking.room_for_rounding(auc_from_scores, "auc_from_scores", at_most=6e-4)
    expect(auc_from_scores, roc_auc(y, p), "auc_from_scores", hard, atol=atol, hint=hint)
    hint = "Give report the validation labels, the probabilities (not scores) and this threshold."
    for found, threshold in [(at_half, 0.5), (at_point_eight, 0.8)]:
        _expect_report(found, y, p, threshold, hint)


@exercise("logistic-regression/threshold")
def _threshold(costs: Any, chosen: Any) -> None:
    data, (p_val, p_test) = breast_cancer(), _tuned()
    right = costs_at(THRESHOLDS, data.y_val, p_val)
    mistakes = {
        "The two costs are swapped. Which kind of error is an undetected cancer?": (
            costs_at(THRESHOLDS, data.y_val, p_val, fn=1, fp=5)
        ),
        "These costs come from the test set, which must not influence any choice.": (
            costs_at(THRESHOLDS, data.y_test, p_test)
        ),
        "These are the costs of the model with C = 1. Use tuned.": (
            costs_at(THRESHOLDS, data.y_val, _probabilities(1.0)[0])
        ),
    }
    hint = "Compute 5 FN + FP for the probabilities of tuned on the validation set."
    expect(costs, right, "costs", mistakes, hint=hint)
    first, *others = THRESHOLDS[right == right.min()]
    if among(numbers(chosen, "chosen"), others):
        raise Incorrect("Several thresholds have the lowest cost. Take the first of them.")
    index = {"That is an index in the list. Give the threshold itself.": right.argmin()}
    hint = "Take the threshold with the lowest value in costs."
    expect(chosen, first, "chosen", index, hint=hint)


@exercise("logistic-regression/test")
def _test(test_costs: Any) -> None:
    data, (p_val, p_test) = breast_cancer(), _tuned()
    both = [0.5, _chosen_threshold(_ranked_cs()[0])]
    right = costs_at(both, data.y_test, p_test)
    mistakes = {
        "These are the validation costs.": costs_at(both, data.y_val, p_val),
        "Give the cost at 0.5 first.": right[::-1],
        "A false negative costs 5, and a false positive costs 1.": (
            costs_at(both, data.y_test, p_test, fn=1, fp=5)
        ),
    }
    hint = "Use tuned without refitting it, at 0.5 and at chosen."
    expect(test_costs, right, "test_costs", mistakes, hint=hint)


@exercise("logistic-regression/post-mortem")
def _post_mortem(rival_thresholds: Any) -> None:
    right = sorted(_chosen_threshold(C) for C in _ranked_cs()[:3])
    if isinstance(rival_thresholds, Mapping):
        rival_thresholds = list(rival_thresholds.values())
    found = np.sort(numbers(rival_thresholds, "rival_thresholds").ravel())
    # Different mistakes lead to the same three thresholds, so none is named.
    hint = (
        "Refit each of the three best C on the training set. Then take the first threshold with "
        "the lowest validation cost."
    )
    expect(found, right, "rival_thresholds", hint=hint)


@exercise("logistic-regression/gradient")
def _gradient(descent_step: Function) -> None:
    rng = np.random.default_rng(0)
    X, y, w, b = rng.normal(size=(7, 3)), np.array([1, 0, 1, 1, 0, 1, 1]), rng.normal(size=3), -0.4
    rate, error = 0.3, expit(X @ w + b) - y
    dw, db = rate * X.T @ error / len(y), rate * error.mean()
    new_w, new_b = parts(descent_step(X, y, w, b, rate), "the new weights", "the new bias")
    uphill = "This step increases the loss. The gradient points in the direction of increase."
    summed = "This is the gradient of the summed loss. Use the mean loss."
    for_w = {
        uphill: w + dw,
        summed: w - len(y) * dw,
        "Your scores leave out the bias.": w - rate * X.T @ (expit(X @ w) - y) / len(y),
    }
    hint = "Use the mean log loss with no penalty, and the rate that is passed in."
    expect(new_w, w - dw, "the new w", for_w, hint=hint)
    for_b = {
        uphill: b + db,
        summed: b - len(y) * db,
        "The bias did not change. The loss has a derivative with respect to b too.": b,
        "The step for b uses the new weights. Compute the whole gradient before the step.": (
            b - rate * np.mean(expit(X @ (w - dw) + b) - y)
        ),
    }
    expect(new_b, b - db, "the new b", for_b, hint=hint)
