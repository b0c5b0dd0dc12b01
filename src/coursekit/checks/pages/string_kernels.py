from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, exercise, expect, numbers
from ..mathematics import cosines
from ..protocols import stratified_folds, svm

CLASSES = np.array(["EI", "IE", "N"])


def _strings(lengths: Sequence[int], seed: int, alphabet: str = "ACGT") -> list[str]:
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list(alphabet), length)) for length in lengths]


def _kmers(s: str, p: int) -> Counter[str]:
    return Counter(s[t : t + p] for t in range(len(s) - p + 1))


def _gram(U: Sequence[str], V: Sequence[str], count: Callable[[str], Counter[Any]]) -> Array:
    rows, columns = [count(u) for u in U], [count(v) for v in V]
    return np.array([[sum(a[w] * b[w] for w in a) for b in columns] for a in rows], dtype=float)


def _normalised(U: Sequence[str], V: Sequence[str], count: Callable[[str], Counter[Any]]) -> Array:
    squares = [np.diag(_gram(strings, strings, count)) for strings in (U, V)]
    return np.asarray(_gram(U, V, count) / np.sqrt(np.outer(*squares)))


def _expect_labels(
    answer: Any, right: Array, mistakes: Mapping[str, Callable[[], Array]], hint: str
) -> None:
    found = np.asarray(answer, dtype=object)
    if found.shape != right.shape or not all(isinstance(label, str) for label in found):
        raise Incorrect(f"Return one predicted label for each of the {len(right)} examples.")
    if np.array_equal(found, right):
        return
    marking.name_mistake(mistakes, partial(np.array_equal, found))
    raise Incorrect(f"Some of the predictions differ from those expected. {hint}")


def _spectrum_mistakes(U: list[str], V: list[str], p: int) -> dict[str, Any]:
    kmers = partial(_kmers, p=p)
    return {
        "Give each string of U a row, and each string of V a column.": _gram(V, U, kmers),
        "The last k-mer of each string is missing.": _gram(U, V, lambda s: kmers(s[:-1])),
        "A k-mer that occurs several times must count several times.": _gram(
            U, V, lambda s: Counter(set(kmers(s)))
        ),
        "Occurrences of a k-mer may overlap, and str.count skips overlaps.": _gram(
            U, V, lambda s: Counter({kmer: s.count(kmer) for kmer in kmers(s)})
        ),
        "The k-mers may overlap in both strings, and str.count skips overlaps.": [
            [sum(n * v.count(kmer) for kmer, n in kmers(u).items()) for v in V] for u in U
        ],
        "Near the end of a string your slices are shorter than p.": _gram(
            U, V, lambda s: Counter(s[t : t + p] for t in range(len(s)))
        ),
        "Return the kernel without normalising it.": _normalised(U, V, kmers),
    }


@exercise("string-kernels/spectrum")
def _spectrum(spectrum_gram: Function) -> None:
    U = [*_strings([12, 20, 9], seed=0), "AAAAATATND"]
    V = [*_strings([15, 25], seed=1), "CAAAATATATND"]
    # The last case has a string that is too short to hold any k-mer.
    for rows, p in [(U, 2), (U, 3), (U, 1), ([*U, "TAT"], 5)]:
        with marking.without_library():
            found = spectrum_gram(rows, V, p)
        right, mistakes = _gram(rows, V, partial(_kmers, p=p)), _spectrum_mistakes(rows, V, p)
        hint = "A k-mer starts at every position where p letters fit, whatever the letters are."
        expect(found, right, f"spectrum_gram(U, V, {p})", mistakes, hint=hint)


@exercise("string-kernels/copies")
def _copies(copy_groups: Function) -> None:
    [long] = _strings([59], seed=0)
    short = ["GATT", "ACCA", "GATT", "TTAG", "GATC", "ACCA", "GATT", "GATT", "GAT"]
    strings = np.array([long + "A", *short, long + "N", long + "D", long + "A"])
    answer = copy_groups(strings)
    values = numbers(answer, "the group numbers")
    if values.shape != strings.shape:
        raise Incorrect("Return one group number for every string, including the duplicates.")
    if (values % 1 != 0).any():
        raise Incorrect("The group numbers must be integers.")
    groups = np.asarray(answer)
    together, equal = groups[:, None] == groups, strings[:, None] == strings
    if (equal & ~together).any():
        raise Incorrect("Equal strings got different numbers. Compare every pair of strings.")
    if (together & ~equal).any():
        raise Incorrect("Different strings share a number. Only exact duplicates form a group.")


@exercise("string-kernels/leak")
def _leak(held_out: Function) -> None:
    from sklearn.model_selection import GroupKFold, cross_val_predict

    rng = np.random.default_rng(0)
    groups = rng.integers(40, size=90)
    y = rng.choice(CLASSES, 40)[groups]
    points = rng.normal(size=(40, 8))[groups] + 0.3 * rng.normal(size=(90, 8))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    K, model = points @ points.T, svm(kernel="precomputed")
    folds = GroupKFold(5, shuffle=True, random_state=42)
    right = cross_val_predict(model, K, y, groups=groups, cv=folds)
    ungrouped = "These folds ignore the groups. Pass both cv=folds and the groups."
    mistakes = {
        "These predictions come from a model that was fitted on every row.": lambda: model.fit(
            K, y
        ).predict(K),
        ungrouped: lambda: cross_val_predict(model, K, y),
        "These folds are stratified, not grouped.": lambda: cross_val_predict(
            model, K, y, cv=stratified_folds()
        ),
        'The SVM used the rows of K as features. Set kernel="precomputed".': (
            lambda: cross_val_predict(svm(), K, y, groups=groups, cv=folds)
        ),
        "Put the predictions back in the order of the rows.": lambda: np.concatenate(
            [right[test] for _, test in folds.split(K, y, groups)]
        ),
    }
    _expect_labels(held_out(K, y, groups), right, mistakes, "Use C = 1 and the page's folds.")


@exercise("string-kernels/profile")
def _profile(letter_shares: Function) -> None:
    strings = np.array([*_strings([7] * 9, seed=0), "ANCGTDA"])
    counts = np.array([[sum(s[t] == a for s in strings) for a in "ACGT"] for t in range(7)])
    right = counts / len(strings)
    mistakes = {
        "Give each position a row, and each letter a column.": right.T,
        "Those are counts. Turn them into fractions.": counts,
        "A string with another letter at a position still counts in the total.": (
            counts / counts.sum(axis=1, keepdims=True)
        ),
    }
    hint = "The columns are A, C, G and T, in that order."
    expect(letter_shares(strings), right, "letter_shares(strings)", mistakes, hint=hint)


def _placed_kmers(s: str, lengths: Sequence[int]) -> Counter[Any]:
    return Counter((t, s[t : t + p]) for p in lengths for t in range(len(s) - p + 1))


@exercise("string-kernels/position")
def _position(position_gram: Function) -> str:
    for length, P in [(14, 2), (14, 1), (14, 8), (60, 5)]:
        U = _strings([length] * 4, seed=0, alphabet="AAACGTN")
        # A string's match with itself is what overflows a byte.
        V = [*_strings([length] * 2, seed=1, alphabet="AAACGTN"), U[0]]
        placed = partial(_placed_kmers, lengths=range(1, P + 1))
        right = _gram(U, V, placed)
        matches = np.array([list(u) for u in U])[:, None] == np.array([list(v) for v in V])
        mistakes = {
            "Give each string of U a row, and each string of V a column.": right.T,
            "Count the k-mers of every length up to P, and not only the longest.": _gram(
                U, V, partial(_placed_kmers, lengths=[P])
            ),
            "Do not count the k-mers that are longer than P.": _gram(
                U, V, partial(_placed_kmers, lengths=range(1, length + 1))
            ),
            "A mismatch must reset the run length to 0.": np.minimum(matches.cumsum(axis=2), P).sum(
                2
            ),
            "The total has overflowed: np.uint8 stops at 255.": right % 256,
            "Return the kernel without normalising it.": _normalised(U, V, placed),
        }
        hint = "Compare your function with the worked example, one position at a time."
        answer = position_gram(U, V, P)
        expect(answer, right, f"position_gram(U, V, {P})", mistakes, hint=hint)
    if np.asarray(answer).dtype.itemsize < 4:
        raise Incorrect(
            "The values are right, but their type is so small that multiplying two of them, as "
            "in normalising, can overflow. Return them with .astype(float)."
        )
    return marking.remark_on_library(lambda: position_gram(U, V, P), "run lengths")


def _expect_predictions(fit_and_predict: Function, p: int) -> None:
    # Unequal lengths and unequal classes make each way of misnormalising change some label.
    rng = np.random.default_rng(0)
    kinds = rng.choice(3, size=110, p=[0.25, 0.25, 0.5])
    alphabets = ["AAACGT", "ACCCGT", "ACGT"]
    strings = np.array(
        ["".join(rng.choice(list(alphabets[kind]), rng.integers(5, 40))) for kind in kinds]
    )
    train, labels, new = strings[:50], CLASSES[kinds[:50]], strings[50:]
    kernel: Function = partial(_gram, count=partial(_kmers, p=p))
    K, cross = kernel(train, train), kernel(new, train)
    lengths, new_lengths = np.sqrt(np.diag(K)), np.sqrt(np.diag(kernel(new, new)))
    model = svm(kernel="precomputed").fit(cosines(K), labels)
    mistakes = {
        "Normalise the kernel, both in fitting and in predicting.": lambda: (
            svm(kernel="precomputed").fit(K, labels).predict(cross)
        ),
        "The model was fitted on normalised values, but predicts from unnormalised ones.": (
            lambda: model.predict(cross)
        ),
        "The feature vectors of the new strings need normalising as well.": (
            lambda: model.predict(cross / lengths)
        ),
    }
    right = model.predict(cross / np.outer(new_lengths, lengths))
    hint = "Use C = 1 and the kernel that is passed in, normalised for fitting and for predicting."
    _expect_labels(fit_and_predict(kernel, train, labels, new), right, mistakes, hint)


@exercise("string-kernels/predict")
def _predict(fit_and_predict: Function) -> None:
    # Two kernels, so that an answer with one kernel built in cannot pass.
    for p in (2, 3):
        _expect_predictions(fit_and_predict, p)
