from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers
from ..mathematics import standardised
from ..protocols import breast_cancer, fold_scores, require_fitted, scaled, svm

# A candidate is (C, gamma) for an SVM and (k,) for kNN. Lists are in the order that breaks ties.
Candidate = tuple[float, ...]
Node = dict[str, Any]

CS = [0.01, 0.1, 1, 10, 100, 1000, 10000]
SVMS: list[Candidate] = list(product(CS, [0.001, 0.01, 0.1, 1, 10, 100]))
CV_SVMS: list[Candidate] = list(product(CS, [0.001, 0.01, 0.1]))
KNNS: list[Candidate] = [(1,), (5,), (11,), (15,), (21,)]
NAMES = [f"{way} {method}" for way in ("raw", "scaled", "CV") for method in ("SVM", "kNN")]


def _model(candidate: Candidate) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    if len(candidate) == 1:
        return KNeighborsClassifier(candidate[0], algorithm="kd_tree")
    return svm(C=candidate[0], gamma=candidate[1])


@cache
def _part(name: str, scale: bool) -> tuple[Array, Array]:
    split = breast_cancer()
    X, y = getattr(split, f"X_{name}"), getattr(split, f"y_{name}")
    return (standardised(X, split.X_train) if scale else X), y


@cache
def _fitted(candidate: Candidate, scale: bool) -> Any:
    return _model(candidate).fit(*_part("train", scale))


@cache
def _error(candidate: Candidate, scale: bool, part: str) -> float:
    X, y = _part(part, scale)
    return float(np.mean(_fitted(candidate, scale).predict(X) != y))


def _errors(candidates: Sequence[Candidate], scale: bool, part: str = "val") -> Array:
    return np.array([_error(candidate, scale, part) for candidate in candidates])


@cache
def _cv_error(candidate: Candidate, scaling: str) -> float:
    """The features are scaled "inside" each fold, "before" the folds, or "never"."""
    model = scaled(_model(candidate), scaling == "inside")
    return float(1 - fold_scores(model, *_part("train", scaling == "before")).mean())


def _cv_errors(candidates: Sequence[Candidate], scaling: str = "inside") -> Array:
    return np.array([_cv_error(candidate, scaling) for candidate in candidates])


def _lowest(candidates: Sequence[Candidate], errors: Array) -> list[Candidate]:
    return [c for c, error in zip(candidates, errors, strict=True) if error < errors.min() + 1e-9]


def _leaders(name: str) -> list[Candidate]:
    """The candidates that tie for best for one of the six frozen models."""
    way, method = name.split()
    if way == "CV":
        candidates = CV_SVMS if method == "SVM" else KNNS
        return _lowest(candidates, _cv_errors(candidates))
    candidates = SVMS if method == "SVM" else KNNS
    return _lowest(candidates, _errors(candidates, way == "scaled"))


def _mark_errors(
    answer: Any, candidates: Sequence[Candidate], shape: tuple[int, ...], scale: bool
) -> None:
    def pair(scale: bool = scale, held_out: str = "val") -> Array:
        both = [_errors(candidates, scale, part) for part in ("train", held_out)]
        return np.reshape(both, (2, *shape))

    right = pair()
    scaling = "are scaled" if not scale else "are raw"
    mistakes = {
        "These are accuracies. The error is the fraction of cases that are misclassified.": (
            1 - right
        ),
        "Return the training errors first, then the validation errors.": right[::-1],
        "Rows belong to C and columns to γ.": np.swapaxes(right, 1, -1),
        f"With scale={scale}, your features {scaling}.": lambda: pair(scale=not scale),
        "That uses the test set. Do not use it until every choice is final.": lambda: pair(
            held_out="test"
        ),
    }
    hint = "Use the values passed in, in order. Fit any scaler and the model on the training set."
    expect(answer, right, "the pair (training, validation)", mistakes, decimals=3, hint=hint)


@exercise("svm-or-neighbours/svm-grid")
def _svm_grid(svm_errors: Function) -> None:
    # Sorted, because a pivot table sorts its rows. These errors change if the scaler leaks.
    Cs, gammas = [0.3, 3], [0.001, 0.003, 0.1]
    for scale in (True, False):
        _mark_errors(svm_errors(Cs, gammas, scale), list(product(Cs, gammas)), (2, 3), scale)


def _on_grid(pair: Any) -> Candidate | None:
    values = numbers(pair, "a (C, gamma) pair")
    return next((candidate for candidate in SVMS if close(values, candidate)), None)


@exercise("svm-or-neighbours/scaled-grid")
def _scaled_grid(tied: Any) -> None:
    pairs = numbers(list(tied), "tied")
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise Incorrect("tied should be a list of (C, gamma) pairs.")
    found, right = {_on_grid(pair) for pair in pairs}, set(_leaders("scaled SVM"))
    if found == right:
        return
    if {_on_grid(pair[::-1]) for pair in pairs} == right:
        raise Incorrect("Put C first in each pair, then gamma.")
    if None in found:
        raise Incorrect("Each pair should hold a value from C_GRID and a value from GAMMA_GRID.")
    if found < right:
        raise Incorrect("These do reach the lowest error, but so do others. Find every minimum.")
    if found == set(_leaders("raw SVM")):
        raise Incorrect("That is the best candidate on raw features.")
    raise Incorrect("Not all of these have the lowest validation error on scaled features.")


@exercise("svm-or-neighbours/neighbours")
def _neighbours(knn_errors: Function) -> None:
    # Unsorted and partly off the page's grid. These errors also change if the scaler leaks.
    ks = [9, 1, 15]
    for scale in (True, False):
        _mark_errors(knn_errors(ks, scale), [(k,) for k in ks], (3,), scale)


def _tree(points: Array) -> Node:
    if len(points) <= 5:
        return {"points": points}
    axis = np.ptp(points, axis=0).argmax()
    low, high = np.split(points[points[:, axis].argsort()], [len(points) // 2])
    cut = (low[-1, axis] + high[0, axis]) / 2
    return {"axis": axis, "cut": cut, "low": _tree(low), "high": _tree(high)}


def _search(
    node: Node, query: Array, crosses: Callable[[float, float], bool], best: float = np.inf
) -> tuple[float, int]:
    if "points" in node:
        return min(best, *np.linalg.norm(node["points"] - query, axis=1)), len(node["points"])
    gap = query[node["axis"]] - node["cut"]
    near, far = ("low", "high") if gap < 0 else ("high", "low")
    best, measured = _search(node[near], query, crosses, best)
    best, more = _search(node[far], query, crosses, best) if crosses(gap, best) else (best, 0)
    return best, measured + more


@exercise("svm-or-neighbours/nearest")
def _nearest(nearest: Function) -> None:
    rng = np.random.default_rng(0)
    tree, queries = _tree(rng.normal(size=(90, 3))), rng.normal(size=(25, 3))

    def results(crosses: Callable[[float, float], bool]) -> Array:
        return np.array([_search(tree, query, crosses) for query in queries])

    found = numbers([nearest(tree, query) for query in queries], "the result of nearest")
    if found.shape != (len(queries), 2):
        raise Incorrect("Return two numbers: the distance, then the count of distances computed.")
    right = results(lambda gap, best: abs(gap) < best)
    searches = {
        "You stop at the query's leaf. A nearer point may lie across a cut.": (
            results(lambda *_: False)
        ),
        "The result is right, but you visit every point. Add pruning.": results(lambda *_: True),
        "The difference from the cut can be negative. Use its absolute value.": (
            results(lambda gap, best: gap < best)
        ),
        "You compare a squared distance with one that is not squared.": (
            results(lambda gap, best: gap**2 < best)
        ),
    }
    marking.name_mistake(searches, partial(close, found))
    mistakes = {
        "Return the distance itself, not its square.": right[:, 0] ** 2,
        "Return the distance first, then the count.": right[:, 1],
    }
    hint = "The result should be the smallest distance in all the leaves that were searched."
    expect(found[:, 0], right[:, 0], "the distances", mistakes, hint=hint)
    hint = "The distances are right. Compare your search order and your pruning with the prompt."
    expect(found[:, 1], right[:, 1], "the counts of distances computed", hint=hint)

    limit = np.median(right[:, 0])
    limited = [_search(tree, query, lambda gap, best: abs(gap) < best, limit) for query in queries]
    hint = "It is right without that argument. Use best both in the result and for pruning."
    answers = [nearest(tree, query, limit) for query in queries]
    expect(answers, limited, "the result when best is given", hint=hint)


def _mark_cv(
    answer: Any, what: str, candidates: Sequence[Candidate], shape: tuple[int, ...]
) -> None:
    def errors(scaling: str) -> Array:
        return _cv_errors(candidates, scaling).reshape(shape)

    right = errors("inside")
    mistakes = {
        f"{what} holds accuracies. Turn them into errors.": 1 - right,
        "Rows belong to C and columns to γ.": right.T,
        f"For {what} the scaler was fitted on held-out cases. Put it in the pipeline.": lambda: (
            errors("before")
        ),
        f"{what} comes from raw features.": lambda: errors("never"),
    }
    hint = "It should average the errors of the scaled models over folds of the training set."
    expect(answer, right, what, mistakes, decimals=3, hint=hint)


@exercise("svm-or-neighbours/cross-validate")
def _cross_validate(svm_cv: Any, knn_cv: Any) -> None:
    _mark_cv(svm_cv, "svm_cv", CV_SVMS, (7, 3))
    _mark_cv(knn_cv, "knn_cv", KNNS, (5,))


@exercise("svm-or-neighbours/freeze")
def _freeze(frozen: Any) -> None:
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC

    X_val, n_train = _part("val", False)[0], len(_part("train", False)[1])
    for name, given in zip(NAMES, marking.entries(frozen, NAMES, "frozen"), strict=True):
        model = getattr(given, "best_estimator_", given)
        require_fitted(model, repr(name), "model")
        last = model[-1] if hasattr(model, "steps") else model
        is_svm, scale = name.endswith("SVM"), not name.startswith("raw")
        if not isinstance(last, SVC if is_svm else KNeighborsClassifier):
            raise Incorrect(f"{name!r} holds the wrong kind of classifier.")
        candidate: Candidate = (last.C, last.gamma) if is_svm else (last.n_neighbors,)
        if is_svm and not isinstance(last.gamma, str):
            candidate = _on_grid(candidate) or candidate
        leaders = _leaders(name)
        if candidate not in SVMS + KNNS:
            raise Incorrect(f"The hyperparameters of {name!r} are not among the candidates.")
        if candidate not in leaders:
            measure = "cross-validated" if name.startswith("CV") else "validation"
            raise Incorrect(f"Another candidate has a lower {measure} error than your {name!r}.")
        if candidate != leaders[0]:
            raise Incorrect(f"Your {name!r} ties for best, but the rule for ties picks another.")
        sizes = [last.shape_fit_[0] if is_svm else last.n_samples_fit_]
        sizes += [
            getattr(step, "n_samples_seen_", n_train) for _, step in getattr(model, "steps", [])
        ]
        if any(size != n_train for size in sizes):
            raise Incorrect(f"Fit every step of {name!r} on the training set and nothing else.")
        scaler = "a StandardScaler" if scale else "no scaler"
        method = "decision_function" if is_svm else "predict_proba"
        expect(
            getattr(model, method)(X_val),
            getattr(_fitted(leaders[0], scale), method)(_part("val", scale)[0]),
            f"the scores of {name!r}",
            atol=0.01,
            hint=f"It should be fitted on the training set, with {scaler}, and use the defaults "
            "for all other hyperparameters.",
        )


def _mark_accuracies(answer: Any, what: str, models: Sequence[tuple[Candidate, bool]]) -> None:
    def accuracies(part: str) -> Array:
        return np.array([1 - _error(candidate, scale, part) for candidate, scale in models])

    mistakes = {
        "These are errors. Store the accuracies.": 1 - accuracies("test"),
        "These come from the validation set.": accuracies("val"),
        "These come from raw features. Each scaled model needs its scaler.": (
            lambda: [1 - _error(candidate, False, "test") for candidate, _ in models]
        ),
    }
    hint = "Evaluate each model on the test set, after fitting it on the training set only."
    expect(answer, accuracies("test"), what, mistakes, decimals=3, hint=hint)


@exercise("svm-or-neighbours/test")
def _test(test_accuracy: Any) -> None:
    found = marking.entries(test_accuracy, NAMES, "test_accuracy")
    models = [(_leaders(name)[0], not name.startswith("raw")) for name in NAMES]
    _mark_accuracies(found, "test_accuracy", models)


def _interval(wins: float, losses: float, n: int, z: float = 1.96) -> Array:
    centre = (wins - losses) / n
    return np.asarray(centre + np.array([-z, z]) * np.sqrt(((wins + losses) / n - centre**2) / n))


@exercise("svm-or-neighbours/paired-interval")
def _paired_interval(paired_interval: Function) -> None:
    rng = np.random.default_rng(0)
    for cells in [(20, 9, 3, 8), (50, 1, 6, 3), (25, 0, 0, 5)]:
        _, wins, losses, _ = cells
        n = sum(cells)
        outcomes = [[True, True], [True, False], [False, True], [False, False]]
        a, b = rng.permutation(np.repeat(outcomes, cells, axis=0)).T
        right = _interval(wins + 0.5, losses + 0.5, n + 2)
        unpaired = np.array([-1.96, 1.96]) * np.sqrt((a.var() + b.var()) / n)
        mistakes = {
            "That interval is not adjusted. Add half a case to each cell.": _interval(
                wins, losses, n
            ),
            "The four half cases also add to n.": _interval(wins + 0.5, losses + 0.5, n),
            "That is B's accuracy minus A's.": -right[::-1],
            "Return the lower end first.": right[::-1],
            "That extends one standard error on each side, too little for 95%.": _interval(
                wins + 0.5, losses + 0.5, n + 2, z=1
            ),
            "That treats the two accuracies as independent. Count wins and losses.": (
                (wins - losses) / n + unpaired
            ),
        }
        hint = "Compare its centre, variance and standard error with the adjusted formulas."
        expect(paired_interval(a, b), right, "the interval", mistakes, decimals=3, hint=hint)


@exercise("svm-or-neighbours/post-mortem")
def _post_mortem(tied_accuracy: Any) -> None:
    tied = _leaders("scaled SVM")
    pairs = tied_accuracy.items() if hasattr(tied_accuracy, "items") else []
    found = {_on_grid(pair): accuracy for pair, accuracy in pairs}
    if set(found) != set(tied):
        raise Incorrect(
            "tied_accuracy should be a dictionary with a (C, gamma) key for each scaled SVM that "
            "tied on validation."
        )
    _mark_accuracies([found[pair] for pair in tied], "tied_accuracy", [(c, True) for c in tied])
