from functools import partial
from typing import Any, Literal

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers, parts
from ..mathematics import rbf_gram
from ..protocols import svm

_kernel = partial(rbf_gram, gamma=0.2)


def _blobs(n: int) -> tuple[Array, Array]:
    """Two classes that overlap a little, with alternating labels."""
    y = np.resize([1, -1], n)
    return np.random.default_rng(0).normal(size=(n, 3)) + y[:, None], y


def _features(answer: Any, shape: tuple[int, int]) -> Array:
    Z = numbers(answer, "the features")
    if Z.shape != shape:
        raise Incorrect(f"Expected features of shape {shape}, but got {Z.shape}.")
    return Z


@exercise("scaling-up/growth")
def _growth(costs: Function) -> None:
    X, y = _blobs(90)
    wanted = "Gram values", "Gram bytes", "values per prediction"
    found, n = parts(costs(X, y, 1.5), *wanted, kind="numbers"), len(X)
    halves = {"Count both halves of the Gram matrix.": n * (n + 1) / 2}
    hint = "There is one for every pair of points."
    expect(found[0], n**2, "the number of Gram values", halves, hint=hint)
    widths = {
        "A float64 has 64 bits. How many bytes is that?": 64 * n**2,
        "That is half the size of the whole matrix in float64.": 4 * n**2,
    }
    expect(found[1], 8 * n**2, "the bytes", widths)
    right = len(svm(C=5, gamma=1.5).fit(X, y).support_)
    everyone = {"A prediction does not use the points with α = 0.": n}
    hint = "Use C = 5 and the gamma given, and count both classes."
    expect(found[2], right, "the kernel values per prediction", everyone, atol=1, hint=hint)


@exercise("scaling-up/nystroem")
def _nystroem(nystroem: Function) -> None:
    X, landmarks = np.split(_blobs(14)[0], [9])
    Z = _features(nystroem(X, landmarks, _kernel), (9, 5))
    K, inverse = _kernel(X, landmarks), np.linalg.inv(_kernel(landmarks, landmarks))
    mistakes = {
        "These are the plain kernel values. Apply the correction.": K @ K.T,
        "Divide by the square roots of the eigenvalues.": K @ inverse @ inverse @ K.T,
    }
    hint = "Each eigenvector is a column of V, and has its own eigenvalue."
    expect(Z @ Z.T, K @ inverse @ K.T, "the dot products of your features", mistakes, hint=hint)


@exercise("scaling-up/fourier")
def _fourier(fourier: Function) -> None:
    X, m, gamma = np.random.default_rng(0).normal(size=(7, 3)), 40_000, 0.15
    Z = _features(fourier(X, m, gamma, 1), (7, m))
    if not close(_features(fourier(X[:4], m, gamma, 1), (4, m)), Z[:4], atol=1e-5):
        raise Incorrect("The same seed must give the same ω and t, whichever rows X has.")
    if close(fourier(X[:4], m, gamma, 2), Z[:4], atol=1e-5):
        raise Incorrect("Another seed gives the same features. Use the seed given.")
    K = rbf_gram(X, X, gamma)
    mistakes = {
        "Your dot products are half the kernel. What is the mean of one product?": K / 2,
        "The variance should be 2γ, but yours is γ.": np.sqrt(K),
        "rng.normal takes the standard deviation, not the variance.": K ** (2 * gamma),
        "Add a random phase to each feature.": K + rbf_gram(X, -X, gamma),
    }
    hint = "Each feature needs its own ω and its own phase. Then check the common factor."
    expect(Z @ Z.T, K, "the dot products of your features", mistakes, atol=0.03, hint=hint)


@exercise("scaling-up/working-set")
def _working_set(train_in_chunks: Function) -> str | None:
    (X, y), C, step = _blobs(400), 2, 10
    requests = np.zeros((len(X), len(X)), dtype=int)

    def kernel(U: Array, V: Array) -> Array:
        # A point is recognised by its first feature, even if the learner has converted to float32.
        known, in_U, in_V = (np.asarray(points, np.float32)[:, 0] for points in (X, U, V))
        rows, columns = np.isin(known, in_U), np.isin(known, in_V)
        requests[np.ix_(rows, columns)] += 1
        # Far more than any right answer needs, so that an endless loop gets a verdict.
        if requests.max() > len(X) or max(len(U), len(V)) > len(X):
            raise RuntimeError("The loop does not end. Add only points outside the working set.")
        return _kernel(U, V)

    scores, working = parts(train_in_chunks(X, y, kernel, C, step), "the scores", "the positions")
    positions = numbers(working, "the working set").ravel()
    if not np.isin(positions, range(len(X))).all() or len(set(positions)) < len(positions):
        raise Incorrect("The working set should list positions in X, each at most once.")
    if not requests.any() or (requests + requests.T).all():
        raise Incorrect("Use the kernel given, and do not compute the whole Gram matrix.")
    if len(positions) > len(X) / 2:
        raise Incorrect("Your working set holds most of the points. Add only the worst violators.")
    model = svm(C=C, gamma=0.2).fit(X, y)
    right, found = model.decision_function(X), numbers(scores, "the scores")
    if found.shape == right.shape and not close(found, right, atol=0.02):
        if np.ptp(found - right) < 0.02:
            raise Incorrect("Every score is wrong by the same amount. Check the bias.")
        if (np.delete(y * found, positions.astype(int)) < 0.99).any():
            raise Incorrect(
                "Some points outside your working set have y f(x) < 1. A point can be classified "
                "correctly and still be a violator."
            )
    expect(found, right, "the scores", atol=0.02, hint="Use the C given, and score every point.")
    if len(np.setdiff1d(np.flatnonzero(y * right < 0.9), positions)):
        raise Incorrect(
            "Return the working set as positions in X. Some support vectors are absent."
        )
    return _mark_rounds(train_in_chunks)


def _mark_rounds(train_in_chunks: Function) -> str | None:
    """On these points along a line, one round adds the last few, and then none is a violator."""
    y, step = np.resize([1, -1], 20), 4

    def working_set(distances: Array) -> set[int]:
        X = (y * distances)[:, None]
        return set(np.ravel(train_in_chunks(X, y, lambda U, V: U @ V.T, 2, step)[1]))

    if working_set(np.linspace(3, 1, 20)) != {*range(step), *range(20 - step, 20)}:
        raise Incorrect(
            "The scores are right, but the working set is not. Start with the first `step` "
            "points. In each round, add the `step` violators with the smallest y f(x)."
        )
    if len(working_set(np.repeat([2, 5, 1.5], [step, 15, 1]))) > step + 1:
        return "You also add points that are not violators. That is exact too, but needs more work."
    return None


@exercise("scaling-up/deskew")
def _deskew(slant: Function) -> None:
    rng = np.random.default_rng(0)
    rows, columns = np.indices((28, 28))
    images = np.array(
        [
            rng.random((28, 28)) * (abs(columns - 12 - lean * (rows - 14)) < 3) * (rows > top)
            for lean, top in [(-0.5, 2), (0.1, 9), (0.4, 5)]
        ]
    )

    def slopes(x: Array, y: Array, weights: Array) -> Array:
        return np.array([np.polyfit(x.flat, y.flat, 1, w=np.sqrt(w).flat)[0] for w in weights])

    right = slopes(rows, columns, images)
    mistakes = {
        "The sign is reversed. Rows are counted downwards.": -right,
        "That line predicts the row from the column. Are r and c swapped somewhere?": (
            slopes(columns, rows, images)
        ),
        "Weight each pixel by its amount of ink.": slopes(rows, columns, 1.0 * (images > 0)),
    }
    hint = "Each image has its own mean row, weighted by ink."
    expect(slant(images), right, "slant(images)", mistakes, atol=1e-4, hint=hint)


@exercise("scaling-up/strokes")
def _strokes(split_gradient: Function) -> None:
    gx, gy = np.random.default_rng(0).normal(size=(2, 3, 5, 6))
    gx[0, 0], gy[0, 0] = [0, 1, 0, -1, 2, -2], [0, 0, 1, 0, 2, 2]
    directions = np.arange(8).reshape(8, 1, 1, 1) * np.pi / 4
    angle = abs((np.arctan2(gy, gx) - directions + np.pi) % (2 * np.pi) - np.pi)
    length = np.hypot(gx, gy)
    # The sine rule, in the triangle that a gradient makes with its two parts.
    right = length * np.sqrt(2) * np.sin(np.maximum(np.pi / 4 - angle, 0))
    short = right.copy()
    short[1::2] /= np.sqrt(2)
    mistakes = {
        "The diagonal directions are unit vectors, shorter than (1, 1).": short,
        "Turn from the gx axis towards the gy axis.": right[-np.arange(8)],
        "The directions go along the first axis.": np.moveaxis(right, 0, -1),
        "Divide each gradient between two directions.": length * (angle < np.pi / 8),
    }
    hint = "The amounts must be non-negative, and their vectors must add up to the gradient."
    expect(split_gradient(gx, gy), right, "the amounts", mistakes, atol=1e-5, hint=hint)
    found = split_gradient(gx[0, 1], gy[0, 1])
    expect(found, right[:, 0, 1], "the amounts when gx and gy have one axis", atol=1e-5)


@exercise("scaling-up/shifts")
def _shifts(with_shifts: Function) -> None:
    X, y = np.random.default_rng(0).random((3, 784)), np.array([7, 2, 4])
    images, labels = parts(with_shifts(X, y), "the images", "their labels")
    images, labels = numbers(images, "the images"), numbers(labels, "the labels")
    if images.shape != (15, 784) or labels.shape != (15,):
        raise Incorrect(
            "Keep the originals and add four copies of each. For 3 images, expected shapes "
            f"(15, 784) and (15,), but got {images.shape} and {labels.shape}."
        )

    def matches(mode: Literal["constant", "wrap"]) -> Array:
        """For each expected image (row), which of the learner's (columns) equal it."""
        padded = np.pad(X.reshape(3, 28, 28), [(0, 0), (1, 1), (1, 1)], mode)
        moves = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]
        copies = [np.roll(padded, move, (1, 2))[:, 1:-1, 1:-1] for move in moves]
        return np.asarray(abs(np.reshape(copies, (15, 1, 784)) - images).max(axis=2) < 1e-5)

    found = matches("constant")
    if not found.any(axis=1).all():
        if matches("wrap").any(axis=1).all():
            raise Incorrect("Ink that leaves one edge comes back at the other. Fill with zeros.")
        raise Incorrect("Move each 28 × 28 image by one pixel: up, down, left and right.")
    if not close(labels[found.argmax(axis=1)], np.tile(y, 5)):
        raise Incorrect("The images are right, but some do not have their original's label.")


@exercise("scaling-up/choose")
def _choose(choose: Function) -> None:
    X, y = np.arange(8.0)[:, None], np.arange(8)
    counts = {"plain": 5, "tuned": 2, "elaborate": 2, "odd": 3}
    predictors = {
        name: lambda X, wrong=wrong: X[:, 0].astype(int) + 2 * (X[:, 0] < wrong)
        for name, wrong in counts.items()
    }
    errors, best = parts(choose(predictors, X, y), "the errors", "the best name")
    right = np.array(list(counts.values()))
    mistakes = {
        "Return numbers of errors, not rates.": right / len(y),
        "You counted the correct predictions.": len(y) - right,
    }
    expect(marking.entries(errors, counts, "The errors"), right, "the errors", mistakes)
    tied = [name for name in counts if counts[name] == right.min()]
    if best not in tied:
        raise Incorrect("The best name is the one with the fewest errors.")
    if best != tied[0]:
        raise Incorrect("In a tie, return the name that comes first in the dictionary.")
