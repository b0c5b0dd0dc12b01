from functools import cache
from typing import Any

import numpy as np

from ..marking import Array, Function, Incorrect, exercise, expect, numbers
from ..mathematics import pairwise_distances, roc_auc
from ..protocols import hold_out, scaled

NEW_READINGS = np.array([[3, 3], [0.2, 0.2], [8, 8]])
GAMMAS = (0.05, 0.1, 0.2, 0.5, 2, 10)


def _readings(count: int = 100, seed: int = 43) -> Array:
    """By default, the page's training points."""
    return np.random.default_rng(seed).normal([3, 3], [0.25, 0.25], (count, 2))


def _svm(nu: float = 0.1, **hyperparameters: Any) -> Any:
    from sklearn.svm import OneClassSVM

    return OneClassSVM(nu=nu, **hyperparameters)


def _detector(X: Array, nu: float = 0.1, gamma: float = 0.5) -> Any:
    return scaled(_svm(nu, gamma=gamma)).fit(X)


def _predictions(answer: Any, what: str) -> Array:
    predictions = numbers(answer, what)
    if not np.isin(predictions, (-1, 1)).all():
        raise Incorrect(f"{what} should hold +1 or -1 for each reading, as `predict` returns them.")
    return predictions


@exercise("novelty-detection/objective")
def _objective(objective: Function) -> None:
    rng = np.random.default_rng(0)
    for shape, rho, nu in [((7, 2), 0.4, 0.3), ((12, 3), -0.2, 0.6)]:
        X, w = rng.normal(size=shape), rng.normal(size=shape[1])
        scores, weight = X @ w - rho, 1 / (nu * len(X))
        margin_terms, slack = w @ w / 2 - rho, np.maximum(0, -scores).sum()
        right = margin_terms + weight * slack
        mistakes = {
            "Your objective has no term that rewards a large ρ.": right + rho,
            "A large ρ should lower the objective. Look at its sign.": right + 2 * rho,
            "The first term is half the squared length of w.": right + w @ w / 2,
            "Square the length of w.": right + (np.linalg.norm(w) - w @ w) / 2,
            "Slack starts at a score of 0 here, not at 1 as in the hinge loss.": (
                margin_terms + weight * np.maximum(0, 1 - scores).sum()
            ),
            "Divide the total slack by both ν and n.": margin_terms + slack / nu,
            "The penalty for slack should depend on ν.": margin_terms + slack / len(X),
            "You penalise the points that are inside. Only a negative score gives slack.": (
                margin_terms + weight * np.maximum(0, scores).sum()
            ),
            "Slack is never negative, even for a point inside the region.": (
                margin_terms - weight * scores.sum()
            ),
        }
        expect(objective(w, rho, X, nu), right, "objective(w, rho, X, nu)", mistakes)


@exercise("novelty-detection/half-space")
def _half_space(linear_flags: Any) -> None:
    right = _svm(kernel="linear").fit(_readings()).predict(NEW_READINGS)
    # Many mistakes lead to the same three signs, so none can be named.
    hint = (
        'Use kernel="linear" (the default is RBF) and nu=0.1, and fit on the 100 training points '
        "with no scaler. An accepted reading is +1."
    )
    expect(_predictions(linear_flags, "linear_flags"), right, "linear_flags", hint=hint)


@exercise("novelty-detection/rbf-detector")
def _rbf_detector(rbf_scores: Any, rbf_flags: Any) -> None:
    X = _readings()
    model = _detector(X)
    right, predictions = model.decision_function(NEW_READINGS), model.predict(NEW_READINGS)
    mistakes = {
        "Standardise the features inside a pipeline.": (
            _svm(gamma=0.5).fit(X).decision_function(NEW_READINGS)
        ),
        "The new readings were included in the fit. Fit on the training points only.": (
            _detector(np.vstack([X, NEW_READINGS])).decision_function(NEW_READINGS)
        ),
        "score_samples does not subtract the offset ρ.": model.score_samples(NEW_READINGS),
        "Set nu. Its default is 0.5.": _detector(X, nu=0.5).decision_function(NEW_READINGS),
        "Those are the predictions. Scores come from decision_function.": predictions,
    }
    hint = "Use a StandardScaler, gamma=0.5 and nu=0.1."
    expect(rbf_scores, right, "rbf_scores", mistakes, atol=5e-3, hint=hint)
    opposite = {"Your signs are reversed. An accepted reading is +1.": -predictions}
    hint = "Take them from `predict`, or from the scores before any rounding."
    expect(_predictions(rbf_flags, "rbf_flags"), predictions, "rbf_flags", opposite, hint=hint)


@exercise("novelty-detection/nu")
def _nu(bounded_shares: Function) -> None:
    # The last model has scores just below the threshold, which a looser threshold would miss.
    cases = [(_readings(), 0.1, 0.5), (_readings(60, 0), 0.3, 0.5), (_readings(80, 0), 0.5, 2)]
    for X, nu, gamma in cases:
        model = _detector(X, nu, gamma)
        scores, support = model.decision_function(X), len(model[-1].support_) / len(X)
        right = np.array([np.mean(scores < -0.001), support])
        mistakes = {
            "Return the fraction outside first.": right[::-1],
            "Those are counts. Divide by the number of training points.": right * len(X),
            "You count points on the boundary whose scores are negative only by numerical error. "
            "Use the threshold of −0.001.": [np.mean(scores < 0), support],
            "You count all the points on the boundary as outside. The threshold is negative.": (
                [np.mean(scores < 0.001), support]
            ),
            "Compute the scores with the whole pipeline. Its last step alone skips the scaler.": (
                [np.mean(model[-1].decision_function(X) < -0.001), support]
            ),
        }
        hint = "Use the model and points that are passed in, and the threshold of −0.001."
        expect(bounded_shares(model, X), right, "bounded_shares(model, X)", mistakes, hint=hint)


@exercise("novelty-detection/gamma")
def _gamma(centre_scores: Any, false_alarms: Any) -> None:
    X, centre = _readings(), NEW_READINGS[:1]
    models = [_detector(X, gamma=gamma) for gamma in GAMMAS]
    right = np.ravel([model.decision_function(centre) for model in models])
    mistakes = {
        "Order the results from the smallest γ to the largest.": right[::-1],
        "These detectors were fitted on unscaled features.": lambda: [
            _svm(gamma=gamma).fit(X).decision_function(centre)[0] for gamma in GAMMAS
        ],
    }
    found = numbers(centre_scores, "centre_scores").ravel()
    hint = "Use a StandardScaler, nu=0.1 and the six values of γ in the exercise."
    expect(found, right, "centre_scores", mistakes, decimals=2, hint=hint)

    def rejected(points: Array) -> Array:
        return np.array([np.mean(model.predict(points) == -1) for model in models])

    rates = rejected(_readings(5000, seed=42))
    miscounts = {
        "Those are the fractions accepted. A rejected reading is -1.": 1 - rates,
        "Those are fractions of the training points. Measure the rates on fresh.": rejected(X),
    }
    hint = "Give the fractions of fresh that are rejected, between 0 and 1."
    # Where the score is nearly flat, the solver's tolerance moves a rate by up to 0.01.
    expect(false_alarms, rates, "false_alarms", miscounts, atol=0.015, hint=hint)


@cache
def _zero_scores() -> tuple[Array, Array]:
    """The score of each test digit, and whether it is an outlier."""
    from ...datasets import load_digit_sample

    pixels, digits = load_digit_sample()
    train, test, y_train, y_test = hold_out(pixels, digits, 0.4)
    model = _svm().fit(train[y_train == 0] / 255)
    return model.decision_function(test / 255), y_test != 0


@exercise("novelty-detection/zeros")
def _zeros(false_alarm_rate: Any, detection_rate: Any, zero_auc: Any) -> None:
    scores, novel = _zero_scores()
    rejected = scores < 0
    false_alarms, detected = rejected[~novel].mean(), rejected[novel].mean()
    hint = 'Fit on the training zeros (nu=0.1, gamma="scale", no scaler). Measure on the test set.'
    mistakes = {
        "That is the fraction of the zeros accepted.": 1 - false_alarms,
        "Divide the false positives by the number of test zeros.": np.mean(rejected & ~novel),
    }
    expect(false_alarm_rate, false_alarms, "false_alarm_rate", mistakes, decimals=2, hint=hint)
    mistakes = {
        "That is the fraction of the other digits accepted.": 1 - detected,
        "Leave the zeros out of the detection rate.": rejected.mean(),
        "That is the precision. Divide by the number of other digits.": novel[rejected].mean(),
    }
    expect(detection_rate, detected, "detection_rate", mistakes, atol=3e-3, hint=hint)
    auc = roc_auc(novel, -scores)
    mistakes = {
        "Your ranking is reversed. Does a high score mean an inlier or an outlier?": 1 - auc,
        "That AUC uses the predictions. Use the scores.": roc_auc(novel, rejected),
    }
    expect(zero_auc, auc, "zero_auc", mistakes, atol=3e-3, hint=hint)


@exercise("novelty-detection/rival")
def _rival(nearest_distance: Function) -> None:
    rng = np.random.default_rng(0)
    normal, queries = rng.normal(size=(7, 3)), rng.normal(size=(5, 3))
    distances = pairwise_distances(queries, normal)
    right = distances.min(axis=1)
    mistakes = {
        "Return one distance for each query, not for each normal row.": distances.min(axis=0),
        "Those are squared distances.": right**2,
        "That is the position of the nearest row, not its distance.": distances.argmin(axis=1),
        "That is the mean distance to all the normal rows.": distances.mean(axis=1),
    }
    found = numbers(nearest_distance(normal, queries), "the distances").squeeze()
    expect(found, right, "nearest_distance(normal, queries)", mistakes)

    images = rng.uniform(size=(30, 20))
    found = numbers(nearest_distance(images, images), "the distances").squeeze()
    hint = "Here each query was equal to a normal row."
    expect(found, np.zeros(len(images)), "the distances", atol=1e-2, hint=hint)
