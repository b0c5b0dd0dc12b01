from functools import cache
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers
from ..mathematics import rbf_gram, standardised
from ..protocols import hold_out, ranking_metric, require_fitted, scaled, stratified_folds, svm

GRIDS: list[dict[str, list[Any]]] = [
    {"kernel": ["linear"], "C": [0.1, 1, 10]},
    {"kernel": ["poly"], "C": [0.1, 1, 10], "degree": [2, 3], "gamma": [1], "coef0": [0]},
    {"kernel": ["rbf"], "C": [0.1, 1, 10, 100], "gamma": [0.1, 1, 10, 20]},
]


@cache
def _rings() -> tuple[Array, ...]:
    """X_dev, X_test, y_dev, y_test."""
    from sklearn.datasets import make_circles

    X, inner = make_circles(400, factor=0.4, noise=0.18, random_state=42)
    return hold_out(X, 2 * inner - 1, 0.25)


def _fitted(*, scale: bool = True, **parameters: Any) -> Any:
    X, _, y, _ = _rings()
    return scaled(svm(**parameters), scale).fit(X, y)


def _standardises(model: Any) -> bool:
    from sklearn.preprocessing import StandardScaler

    # get_params also lists the steps of a nested pipeline or ColumnTransformer.
    return any(isinstance(part, StandardScaler) for part in model.get_params().values())


@cache
def _search() -> Any:
    from sklearn.model_selection import GridSearchCV

    X, _, y, _ = _rings()
    grids = [{f"svc__{name}": values for name, values in grid.items()} for grid in GRIDS]
    return GridSearchCV(scaled(svm()), grids, scoring="roc_auc", cv=stratified_folds()).fit(X, y)


@exercise("kernel-svm/linear-reference")
def _linear_reference(linear: Any) -> None:
    require_fitted(linear, "linear", "pipeline")
    if not _standardises(linear):
        raise Incorrect("Scale the features with a StandardScaler, inside the pipeline.")
    kernel = getattr(linear[-1], "kernel", None)
    if kernel == "rbf":
        raise Incorrect("SVC uses the RBF kernel unless you ask for another.")
    if kernel != "linear":
        raise Incorrect("The last step should be an SVC with the linear kernel.")
    # On these rings C = 1 and C = 100 give the same line, so the scores cannot reveal C.
    if linear[-1].C != 1:
        raise Incorrect(f"Your model has C = {linear[-1].C:g}, but the exercise asks for C = 1.")
    X = _rings()[0]
    right = _fitted(kernel="linear").decision_function(X)
    hint = "The whole pipeline should be fitted on X_dev and y_dev."
    expect(linear.decision_function(X), right, "the scores of linear", atol=0.02, hint=hint)


@exercise("kernel-svm/phi")
def _phi(phi: Function) -> None:
    rng = np.random.default_rng(0)
    U, V = rng.normal(size=(5, 2)), rng.normal(size=(4, 2))
    kernel, cross_term = (U @ V.T) ** 2, np.outer(U.prod(axis=1), V.prod(axis=1))
    mistakes = {
        "Expand (u·v)². How many times does u₁u₂v₁v₂ appear?": kernel - cross_term,
        "The factor on x₁x₂ enters the dot product twice, once from u and once from v.": (
            kernel + 2 * cross_term
        ),
        "Expand (u·v)². One term contains both coordinates.": kernel - 2 * cross_term,
    }
    found = marking.dot_products(phi, U, V, "phi")
    expect(found, kernel, "the dot products of your features", mistakes)


@exercise("kernel-svm/two-routes")
def _two_routes(explicit_scores: Any, kernel_scores: Any) -> None:
    X, _, y, _ = _rings()
    Z = standardised(X)
    features = np.c_[Z**2, np.sqrt(2) * Z.prod(axis=1)]

    def scores(inputs: Array, scale: bool = False, **parameters: Any) -> Any:
        return scaled(svm(tol=1e-8, **parameters), scale).fit(inputs, y).decision_function(inputs)

    right = scores(Z, kernel="poly", degree=2, gamma=1)
    rescaled = {
        "The mapped features were scaled again, which changes their dot products.": lambda: scores(
            features, scale=True, kernel="linear"
        )
    }
    default_gamma = {
        "The default gamma is not 1, and the kernel is (γ u·v)².": lambda: scores(
            Z, kernel="poly", degree=2
        )
    }
    hint = "Both models should start from Z_dev, with C=1 and tol=1e-8."
    expect(explicit_scores, right, "explicit_scores", rescaled, atol=1e-4, hint=hint)
    expect(kernel_scores, right, "kernel_scores", default_gamma, atol=1e-4, hint=hint)


@exercise("kernel-svm/gallery")
def _gallery(support_counts: Any) -> None:
    pairs = [(C, gamma) for C in (0.1, 100) for gamma in (0.1, 1, 20)]
    by_class = np.array([_fitted(C=C, gamma=gamma)[-1].n_support_ for C, gamma in pairs])
    right = by_class.sum(axis=1)
    mistakes = {
        "Go through the three values of γ at C = 0.1 first.": right.reshape(2, 3).T.ravel(),
        "These models were fitted on unscaled features.": lambda: [
            len(_fitted(scale=False, C=C, gamma=gamma).support_) for C, gamma in pairs
        ],
        "Count the support vectors of both classes, not only the outer class.": by_class[:, 0],
        "Count the support vectors of both classes, not only the inner class.": by_class[:, 1],
    }
    hint = "Compare your data and your values of C and γ with those in the exercise."
    found = numbers(support_counts, "support_counts").ravel()
    expect(found, right, "support_counts", mistakes, hint=hint)


def _candidates(grids: Any, defaults: dict[str, Any]) -> list[tuple[Any, ...]]:
    """Each candidate as the hyperparameters that its kernel uses, whatever the step is called."""
    from sklearn.model_selection import ParameterGrid

    reads = {"linear": ["C"], "poly": ["C", "degree", "gamma", "coef0"]}
    found = []
    for candidate in ParameterGrid(grids):
        given = {name.rpartition("__")[2]: v for name, v in (defaults | candidate).items()}
        names = reads.get(given["kernel"], ["C", "gamma"])
        found.append((given["kernel"], *(given[name] for name in names)))
    return found


@exercise("kernel-svm/search")
def _grid_search(search: Any) -> None:
    if not hasattr(search, "cv_results_") or not hasattr(search, "param_grid"):
        raise Incorrect("search should be a fitted GridSearchCV.")
    found = _candidates(search.param_grid, search.estimator.get_params())
    wanted = _candidates(GRIDS, {})
    if len(found) > len(set(found)):
        raise Incorrect(
            "Some candidates are the same model. A kernel ignores the hyperparameters that it "
            "does not use, so pass a list with one grid for each kernel."
        )
    if set(found) != set(wanted):
        kernel = min(candidate[0] for candidate in set(found) ^ set(wanted))
        raise Incorrect(f"Your candidates for the {kernel} kernel differ from those in the table.")
    metric = ranking_metric(search, "This search", "ROC-AUC")
    if not _standardises(search.estimator):
        raise Incorrect(
            "Search over a pipeline with a StandardScaler, so that it is refitted in each fold."
        )
    if f"mean_train_{metric}" not in search.cv_results_:
        raise Incorrect("Record the training AUC too: read about `return_train_score`.")
    aucs = search.cv_results_[f"mean_test_{metric}"][[found.index(c) for c in wanted]]
    right = _search().cv_results_["mean_test_score"]
    hint = "They should be ROC-AUC values, from cv=folds on the development set."
    expect(aucs, right, "the cross-validated results", atol=1e-3, hint=hint)


@exercise("kernel-svm/test")
def _test(test_auc: Any, test_confusion: Any) -> None:
    from sklearn.metrics import confusion_matrix, roc_auc_score

    X_dev, X, y_dev, y = _rings()
    scores = _search().decision_function(X)
    mistakes = {
        "That AUC comes from predicted labels. Compute it from the scores.": roc_auc_score(
            y, scores > 0
        ),
        "That is the AUC on the development set.": _search().score(X_dev, y_dev),
        "That is the AUC of linear. Store that of search.": lambda: roc_auc_score(
            y, _fitted(kernel="linear").decision_function(X)
        ),
    }
    auc = roc_auc_score(y, scores)
    # Good models differ in AUC by as little as 0.0004, so only rounding may excuse a difference.
    atol = marking.room_for_rounding(test_auc, "test_auc", at_most=5.1e-4, at_least=6e-5)
    expect(test_auc, auc, "test_auc", mistakes, atol=atol, hint="Evaluate search on X_test.")
    right = confusion_matrix(y > 0, scores > 0)
    matrices = {
        "Rows are the true classes: y_test comes first.": right.T,
        "A score is not a probability. Its threshold is 0.": confusion_matrix(y > 0, scores > 0.5),
    }
    expect(test_confusion, right, "test_confusion", matrices)


@exercise("kernel-svm/gram")
def _gram(rbf: Function) -> None:
    rng = np.random.default_rng(0)
    for rows, width, gamma in [(5, 2, 0.5), (5, 3, 0.2), (4, 6, 0.1)]:
        U, V = rng.normal(size=(rows, width)), rng.normal(size=(4, width))
        right = rbf_gram(U, V, gamma)
        mistakes = {
            "The rows belong to U and the columns to V.": right.T,
            "The exponent needs the squared distance.": np.exp(-np.sqrt(-gamma * np.log(right))),
            "Your values grow with distance. Look at the sign of the exponent.": 1 / right,
            "Your function always has γ = 0.5. Use the gamma given.": rbf_gram(U, V, 0.5),
            "Your function uses only two features.": rbf_gram(U[:, :2], V[:, :2], gamma),
        }
        expect(rbf(U, V, gamma), right, "rbf(U, V, gamma)", mistakes)


@exercise("kernel-svm/rebuild")
def _rebuild(rebuild_scores: Function) -> None:
    def rebuilt(model: Any, queries: Array) -> Array:
        message = "Compute the scores from the stored arrays, without calling decision_function."
        with marking.forbidding("sklearn.*decision_function", message=message):
            return numbers(rebuild_scores(model, queries), "the scores").squeeze()

    model = _fitted(gamma=0.5)
    scaler, svc = model[0], model[-1]
    rng = np.random.default_rng(0)
    queries = rng.normal(scale=0.7, size=(6, 2))
    right = model.decision_function(queries)
    weights, bias = svc.dual_coef_[0], svc.intercept_[0]
    similarity = rbf_gram(scaler.transform(queries), svc.support_vectors_, 0.5)
    mistakes = {
        "Those are the predicted labels. Return the scores.": np.sign(right),
        "Every score is wrong by the same amount. What is added after the sum?": right - bias,
        "dual_coef_ holds αᵢyᵢ already, so you have used the labels twice.": (
            similarity @ abs(weights) + bias
        ),
        "The support vectors are scaled, but your queries are not.": (
            svc.decision_function(queries)
        ),
    }
    expect(rebuilt(model, queries), right, "the scores", mistakes)
    for width, gamma in [(2, 2.0), (3, 0.3)]:
        X = rng.normal(loc=0.5, scale=2, size=(36, width))
        other = scaled(svm(C=3, gamma=gamma)).fit(X[:30], np.where(X[:30].prod(axis=1) > 0, 1, -1))
        if not close(rebuilt(other, X[30:]), other.decision_function(X[30:])):
            raise Incorrect(
                "That works for demo, but not for another model. The scaler, γ, the three arrays "
                "and the number of features should all come from the model that is passed in."
            )


@exercise("kernel-svm/precomputed")
def _precomputed(K_queries: Any, precomputed_scores: Any) -> None:
    model, queries = _fitted(gamma=0.5), np.array([[0, 0], [0.7, 0.7], [-1.3, 0.1]])
    Z = model[0].transform(_rings()[0])
    right = rbf_gram(model[0].transform(queries), Z, 0.5)
    found = numbers(K_queries, "K_queries")
    if found.ndim == 2 and not close(found, right) and close(np.sort(found), np.sort(right)):
        raise Incorrect("The columns must come in the order of the training rows.")
    mistakes = {
        "The model identifies its support vectors by index, so it needs a column for every "
        "training point.": right[:, model[-1].support_],
        "The training points are scaled, but your queries are not.": rbf_gram(queries, Z, 0.5),
        "The rows belong to the queries.": right.T,
    }
    expect(found, right, "K_queries", mistakes)
    hint = "They should be the scores of a model with C = 1, fitted on the Gram matrix of Z_dev."
    scores = model.decision_function(queries)
    expect(precomputed_scores, scores, "precomputed_scores", atol=5e-3, hint=hint)
