"""The learner may have loaded any digit files, so every check here must work on other data."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers, parts
from ..protocols import dense, scaled, svm

NAMES = list(product(["linear", "rbf"], ["standardised", "divided"]))
FIRST, SECOND = np.triu_indices(10, 1)
COMPARED_ROWS, SAMPLE_TRAIN_ROWS, SAMPLE_TEST_ROWS = 3600, 4000, 1000
SECOND_SCALER = (
    "The new images were standardised by a second scaler, fitted to themselves. Give the raw "
    "pixels to the fitted pipeline."
)


def _random_pixels() -> Array:
    """Images that are mostly blank, with some columns that never vary and some that stay faint."""
    rng = np.random.default_rng(0)
    X = rng.integers(1, 256, (30, 784)) * (rng.random((30, 784)) < 0.2)
    X[:, :100], X[:, 100] = 0, 40
    return np.asarray(X, dtype=np.uint8)


@cache
def _few_digits() -> tuple[Array, ...]:
    """X_train, X_val, y_train, y_val: small enough to fit in a moment."""
    from sklearn.model_selection import train_test_split

    from ...datasets import load_digit_sample

    X, y = load_digit_sample()
    return tuple(train_test_split(X, y, train_size=80, test_size=60, stratify=y, random_state=0))


def _is_the_sample(X_test: Array) -> bool:
    """Whether these are the page's own test images, for which the best candidate is known."""
    from ...datasets import load_digit_sample

    if len(X_test) != SAMPLE_TEST_ROWS:
        return False
    known = {image.tobytes() for image in load_digit_sample()[0]}
    return all(image.tobytes() in known for image in X_test.astype(np.uint8))


def _fitted_svc(model: Any, what: str) -> Any:
    from sklearn.pipeline import Pipeline

    if not isinstance(model, Pipeline) or len(model) < 2 or not hasattr(model[-1], "support_"):
        raise Incorrect(f"{what} should be a fitted pipeline of a scaling step and an SVC.")
    return model[-1]


@exercise("digit-recognition/ink")
def _ink(standardised_ink: Function) -> None:
    X = _random_pixels()
    mean, spread = X.mean(axis=0), X.std(axis=0)
    divisor = np.where(spread > 0, spread, 1)
    found = numbers(standardised_ink(X), "standardised_ink(X)").ravel()
    right = (255 - mean) / divisor
    if found.shape == right.shape:
        varies = spread > 0
        if close(found[varies], right[varies], atol=1e-3) and not close(found, right, atol=1e-3):
            raise Incorrect(
                "Some pixels never vary. What does the scaler subtract from those, and what does "
                "it divide them by?"
            )
    mistakes = {
        "The scaler subtracts the mean before it divides.": 255 / divisor,
        "Divide by the standard deviation, not the variance.": (255 - mean) / divisor**2,
        "The scaler's variance divides by n, not by n − 1.": (
            (255 - mean) / np.where(spread > 0, X.std(axis=0, ddof=1), 1)
        ),
        "Some pixels never reach 255 in X. Standardise the value 255 itself.": (
            (X.max(axis=0) - mean) / divisor
        ),
    }
    expect(found, right, "standardised_ink(X)", mistakes, atol=1e-3)


def _mark_candidate(name: tuple[str, str], model: Any, predicted: Any) -> None:
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    X, X_val, y, _ = _few_digits()
    kernel, scaling = name
    svc = _fitted_svc(model, f"models[{name}]")
    if svc.shape_fit_[0] != len(X):
        raise Incorrect("Fit on all of the X_train that the function is given, and nothing else.")
    if hasattr(svc.support_vectors_, "toarray") and scaling == "standardised":
        raise Incorrect("Centring leaves few zeros, so keep the standardised matrix dense.")
    scale = StandardScaler().fit(X).transform if scaling == "standardised" else lambda X: X / 255
    right, found = scale(X_val), dense(model[:-1].transform(X_val))
    scalings = {
        "The scaler has seen the validation images. Fit it on the training set only.": (
            lambda: StandardScaler().fit(np.vstack([X, X_val])).transform(X_val)
        ),
        "The scaler was fitted again, on X_val. Only transform new images.": (
            lambda: StandardScaler().fit_transform(X_val)
        ),
        "MinMaxScaler gives each pixel a factor of its own. Divide all of them by 255.": (
            lambda: MinMaxScaler().fit(X).transform(X_val)
        ),
        "// rounds down, so every value below 255 becomes 0. Divide with /.": X_val // 255,
    }
    expect(found, right, f"the scaling of {name}", scalings, atol=1e-3)
    if svc.kernel != kernel or svc.C != 1 or (kernel == "rbf" and svc.gamma != "scale"):
        raise Incorrect(f"{name} needs kernel={kernel!r}, C=1 and the default gamma.")
    # Not every prediction, because the solver's tolerance can change one near a boundary.
    if np.mean(svc.predict(right) == svm(kernel=kernel).fit(scale(X), y).predict(right)) < 0.95:
        raise Incorrect(f"Fit the SVC of {name} to the scaled X_train and to y_train.")
    mistakes = {
        SECOND_SCALER: lambda: svc.predict(StandardScaler().fit_transform(X_val)),
        "Predict with the whole pipeline: its SVC expects scaled pixels.": (
            lambda: svc.predict(X_val)
        ),
    }
    hint = "Store the labels that the pipeline predicts for X_val."
    expect(predicted, model.predict(X_val), f"predictions[{name}]", mistakes, hint=hint)


@exercise("digit-recognition/candidates")
def _candidates(compare: Function) -> None:
    X, X_val, y, y_val = _few_digits()
    result = compare(X, y, X_val, y_val)
    models, predictions, best_name = parts(result, "models", "predictions", "best_name")
    fitted = marking.entries(models, NAMES, "models")
    labelled = marking.entries(predictions, NAMES, "predictions")
    for candidate in zip(NAMES, fitted, labelled, strict=True):
        _mark_candidate(*candidate)
    hits = {name: np.sum(np.asarray(predictions[name]) == y_val) for name in NAMES}
    # With its own predictions as the labels, the worst candidate becomes the best.
    y_other = np.asarray(predictions[min(NAMES, key=hits.__getitem__)])
    for labels, chosen in [(y_val, best_name), (y_other, compare(X, y, X_val, y_other)[2])]:
        hits = {name: np.sum(np.asarray(predictions[name]) == labels) for name in NAMES}
        if chosen not in [name for name in NAMES if hits[name] == max(hits.values())]:
            raise Incorrect(
                "best_name should be the key with the highest accuracy on the X_val and y_val "
                "that the function is given."
            )


@exercise("digit-recognition/report")
def _report(read_confusion: Function) -> None:
    rng = np.random.default_rng(0)
    for true, predicted in [(4, 9), (8, 3)]:
        confusion = rng.integers(0, 5, (10, 10)) + np.diag(rng.integers(30, 50, 10))
        confusion[true, predicted] = 12
        # This pair is the most common only if its two directions are added together.
        confusion[1, 7] = confusion[7, 1] = 10
        result = read_confusion(confusion)
        precision, recall, pair = parts(result, "precision", "recall", "the most common error")
        down, along = (np.diag(confusion) / confusion.sum(axis=axis) for axis in (0, 1))
        swapped = "Rows are true digits. Which total counts the predictions of a digit?"
        expect(precision, down, "precision", {swapped: along}, decimals=3)
        mistakes = {"That is the precision, not the recall.": down}
        expect(recall, along, "recall", mistakes, decimals=3)
        mistakes = {
            "Give the true digit first, then the predicted one.": (predicted, true),
            "The diagonal holds correct predictions, not errors.": (
                [np.diag(confusion).argmax()] * 2
            ),
        }
        found = numbers(pair, "the most common error").ravel()
        expect(found, (true, predicted), "the most common error", mistakes)


def _pairwise(pair_scores: Array) -> Array:
    """Entry [n, i, j] is the score of image n in favour of digit i against digit j."""
    table = np.zeros((len(pair_scores), 10, 10))
    table[:, FIRST, SECOND], table[:, SECOND, FIRST] = pair_scores, -pair_scores
    return table


@exercise("digit-recognition/votes")
def _votes(count_votes: Function) -> None:
    def tally(for_first: Array) -> Array:
        return np.asarray((_pairwise(np.where(for_first, 1, -1)) > 0).sum(axis=2))

    scores = np.random.default_rng(0).normal(size=(6, 45))
    mistakes = {
        "A positive score is a vote for the first digit of the pair.": tally(scores < 0),
        "Every SVM votes. Which digit gets the vote when the score is negative?": (
            np.triu(_pairwise(scores) > 0).sum(axis=2)
        ),
        "Each SVM has one vote, however large its score.": _pairwise(scores).sum(axis=2),
        "Return all ten counts, not just the winner.": tally(scores > 0).argmax(axis=1),
    }
    expect(count_votes(scores), tally(scores > 0), "the votes", mistakes)
    hint = "A score of exactly 0 is a vote for the second digit."
    expect(count_votes(scores.round()), tally(scores.round() > 0), "the votes", hint=hint)


@exercise("digit-recognition/worst-errors")
def _worst_errors(leads: Function) -> None:
    rng = np.random.default_rng(0)
    scores, true = rng.normal(size=(12, 45)), rng.integers(0, 10, 12)
    predicted = (true + rng.integers(1, 10, 12)) % 10
    right = _pairwise(scores)[np.arange(12), predicted, true]
    mistakes = {
        "A positive lead should favour the predicted digit, not the true one.": -right,
        "A stored score favours the smaller digit. What if the predicted one is the larger?": (
            np.where(predicted < true, right, -right)
        ),
        "Keep the sign: the digit with the most votes can still lose in this one pair.": abs(right),
        "Keep the images in the order given.": np.sort(right)[::-1],
    }
    expect(leads(scores, true, predicted), right, "the leads", mistakes)


def _mark_final_model(final_model: Any, X_test: Array) -> str | None:
    """The check cannot see train.csv, so a size that another file could explain gets a remark."""
    svc = _fitted_svc(final_model, "final_model")
    rows = svc.shape_fit_[0]
    if not _is_the_sample(X_test):
        if rows == COMPARED_ROWS:
            return (
                f"final_model was fitted to {rows:,} images. If your training set is larger, "
                "with_all_images will give a better model."
            )
        return None
    if rows in (SAMPLE_TRAIN_ROWS, SAMPLE_TRAIN_ROWS + SAMPLE_TEST_ROWS):
        raise Incorrect("final_model should be fitted to the training set, and nothing else.")
    # with_all_images tries a second C, but only on a larger training set.
    Cs = (1, 10) if rows > COMPARED_ROWS else (1,)
    is_divided = close(dense(final_model[:-1].transform(X_test)), X_test / 255, atol=1e-3)
    if (svc.kernel, svc.gamma) != ("rbf", "scale") or svc.C not in Cs or not is_divided:
        raise Incorrect("final_model is not the candidate with the best validation accuracy.")
    if rows != COMPARED_ROWS:
        return (
            f"final_model was fitted to {rows:,} images, but the sample's training set has "
            f"{COMPARED_ROWS:,}. That is right only if you use another train.csv."
        )
    return None


@exercise("digit-recognition/submit")
def _submit(X_test: Any, sample_submission: Any, final_model: Any, submission: Any) -> str | None:
    import pandas as pd
    from sklearn.preprocessing import StandardScaler

    X_test = np.asarray(X_test)
    if X_test.dtype.kind not in "iu" and (X_test != X_test.round()).any():
        raise Incorrect("X_test should keep its raw pixels, 0 to 255. The pipeline scales them.")
    if not isinstance(submission, pd.DataFrame):
        raise Incorrect("submission should be your file, read back with pd.read_csv.")
    columns, wanted = list(submission.columns), list(sample_submission.columns)
    if any(str(column).startswith("Unnamed") for column in columns):
        raise Incorrect("The table's index was written as a column. Look at `index` in to_csv.")
    if columns != wanted:
        raise Incorrect(f"The columns should be {wanted}, but they are {columns}.")
    if len(submission) != len(X_test):
        raise Incorrect(f"Expected {len(X_test)} rows, one per test image, not {len(submission)}.")
    ids = sample_submission["ImageId"].to_numpy()
    if np.array_equal(submission["ImageId"], ids - 1):
        raise Incorrect("Your ImageId starts from 0. Compare it with the sample submission.")
    if not np.array_equal(submission["ImageId"], ids):
        raise Incorrect("ImageId should be the same as in the sample submission, in every row.")
    labels = submission["Label"].to_numpy()
    if labels.dtype.kind not in "iu" or not np.isin(labels, range(10)).all():
        raise Incorrect("Every Label should be a digit from 0 to 9, with no decimal point.")
    remark, svc = _mark_final_model(final_model, X_test), final_model[-1]
    differing = ids[labels != final_model.predict(X_test)]
    if not differing.size:
        return remark
    # Predicting is slow, so a mistake that affects the whole file is diagnosed from a few rows.
    rows = np.linspace(0, len(X_test) - 1, 100).astype(int)
    if np.isin(differing, ids[rows]).any():
        if close(labels[rows], final_model.predict(X_test[rows] / 255)):
            raise Incorrect("The pipeline scales for you, so these pixels were scaled twice.")
        if close(labels[rows], svc.predict(StandardScaler().fit(X_test).transform(X_test[rows]))):
            raise Incorrect(SECOND_SCALER)
    raise Incorrect(
        "The labels should be what final_model predicts from the raw X_test, in order. They differ "
        f"in {differing.size} of the rows, first at ImageId {differing[0]}."
    )


@exercise("digit-recognition/second-scaler")
def _second_scaler(batch_accuracy: Function) -> None:
    from sklearn.preprocessing import StandardScaler

    X_train, X, y_train, y = _few_digits()
    model = scaled(svm(kernel="linear")).fit(X_train, y_train)
    sizes = (60, 10, 3, 2, 1)
    message = "Your function changes the model. Make a new scaler for each batch."
    found = marking.call_unchanged(
        lambda given: [batch_accuracy(given, X, y, size) for size in sizes], model, message=message
    )
    rescaled = [
        np.vstack([StandardScaler().fit_transform(b) for b in np.split(X, len(X) // size)])
        for size in sizes
    ]
    right = np.array([model[-1].score(Z, y) for Z in rescaled])
    mistakes = {
        "That uses the training scaler, as one should. Here, make the mistake on purpose.": (
            lambda: [model.score(X, y)] * len(sizes)
        ),
        "One scaler saw all of X. Fit one to each batch.": [right[0]] * len(sizes),
        "The pipeline scaled your batches a second time. Use only its SVC.": (
            lambda: [model.score(Z, y) for Z in rescaled]
        ),
        "Return the fraction of correct predictions, not their number.": right * len(y),
    }
    hint = "Standardise each batch of consecutive rows, and count over all the batches."
    expect(found, right, f"the accuracies for sizes {sizes}", mistakes, decimals=3, hint=hint)


@exercise("digit-recognition/sparse")
def _sparse(storage: Function) -> None:
    X = _random_pixels()
    for Z in (X / 255, (X - X.mean(axis=0))[:20, :500]):
        stored, n_bytes = parts(storage(Z), "the stored values", "the bytes")
        count = np.count_nonzero(Z)
        counts = {
            "A sparse matrix does not store the zeros.": Z.size,
            "After centring, many values are negative. Those are stored too.": np.sum(Z > 0),
        }
        expect(stored, count, "the number of stored values", counts)
        mistakes = {
            "That is `data` alone. The position of each value is stored too.": 8 * count,
            "One of the three arrays is missing: where does each row start?": 12 * count,
            "`indptr` has one more entry, for where the last row ends.": 12 * count + 4 * len(Z),
            "That is the form compressed by columns. `indptr` should follow the rows.": (
                12 * count + 4 * (Z.shape[1] + 1)
            ),
            "That is the size of the dense array.": Z.nbytes,
        }
        expect(n_bytes, 12 * count + 4 * (len(Z) + 1), "the bytes", mistakes)
