import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC


def test_results_match_the_reference_values(page):
    assert page.support_counts == [287, 170, 300, 44, 41, 191]
    assert page.best["cv"][["linear", "rbf"]].tolist() == pytest.approx([0.424222, 0.991111], 1e-5)
    assert page.search.best_params_ == {"svc__C": 1, "svc__gamma": 0.1, "svc__kernel": "rbf"}
    assert page.test_confusion == [[49, 1], [2, 48]]
    assert len(page.demo[-1].support_) == 78
    assert page.rebuild_scores(page.demo, page.queries)[0] == pytest.approx(3.27256, abs=1e-5)


def test_linear_reference(ex):
    def fitted(*steps):
        return make_pipeline(*steps).fit(ex.X_dev, ex.y_dev)

    own = Pipeline([("s", StandardScaler()), ("m", SVC(kernel="linear", tol=1e-6))])
    ex.rejects("call its fit", linear=own)
    ex.accepts(linear=own.fit(ex.X_dev, ex.y_dev))
    ex.accepts(linear=fitted(make_pipeline(StandardScaler()), SVC(kernel="linear")))
    ex.rejects("RBF", linear=fitted(StandardScaler(), SVC()))
    ex.rejects("C = 100", linear=fitted(StandardScaler(), SVC(kernel="linear", C=100)))
    ex.rejects("StandardScaler", linear=fitted(MinMaxScaler(), SVC(kernel="linear")))
    ex.rejects("an SVC", linear=fitted(StandardScaler(), LinearSVC()))
    ex.rejects("X_dev", linear=own.fit(ex.X, ex.y))
    ex.rejects("Scale", linear=SVC(kernel="linear").fit(ex.X_dev, ex.y_dev))


def test_phi(ex):
    ex.accepts(phi=lambda X: ex.phi(X)[:, ::-1].tolist())
    ex.accepts(phi=lambda X: np.einsum("ni,nj->nij", X, X).reshape(-1, 4))
    ex.rejects("How many times", phi=lambda X: np.c_[X**2, X.prod(axis=1)])
    ex.rejects("twice", phi=lambda X: np.c_[X**2, 2 * X.prod(axis=1)])
    ex.rejects("both coordinates", phi=lambda X: X**2)
    ex.rejects("number of points", phi=lambda X: np.abs(X @ X.T))
    ex.rejects("dot products", phi=lambda X: np.abs(ex.phi(X)))
    ex.rejects("one row for each point", phi=lambda X: ex.phi(ex.X_dev))
    ex.rejects("one row for each point", phi=lambda X: ex.phi(X).T)


def test_two_routes(ex):
    def scores(model, X):
        return model.fit(X, ex.y_dev).decision_function(X)

    ex.accepts(kernel_scores=scores(SVC(kernel=lambda U, V: (U @ V.T) ** 2, tol=1e-8), ex.Z_dev))
    rescaled = scores(
        make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-8)), ex.phi(ex.Z_dev)
    )
    ex.rejects("scaled again", explicit_scores=rescaled)
    ex.rejects("gamma", kernel_scores=scores(SVC(kernel="poly", degree=2, tol=1e-8), ex.Z_dev))
    asked = {"kernel": "poly", "degree": 2, "gamma": 1, "tol": 1e-8}
    for change in [{"C": 10}, {"C": 0.1}, {"tol": 1e-3}, {"coef0": 1}, {"degree": 3}]:
        wrong = scores(SVC(**asked | change), ex.Z_dev)
        ex.rejects("off in kernel_scores", kernel_scores=wrong)
        ex.rejects("off in explicit_scores", explicit_scores=wrong)
    ex.rejects("Z_dev", kernel_scores=scores(SVC(**asked), ex.X_dev))
    ex.rejects("off in explicit_scores", explicit_scores=np.sign(ex.explicit_scores))


def test_gallery(ex):
    ex.accepts(
        support_counts=np.reshape([m[-1].n_support_.sum() for m in ex.models.values()], (2, 3))
    )
    ex.rejects("first", support_counts=np.reshape(ex.support_counts, (2, 3)).T.ravel())
    ex.rejects("both classes", support_counts=[m[-1].n_support_[0] for m in ex.models.values()])

    def counts(make, X, y):
        models = [make(C=C, gamma=g).fit(X, y) for C in (0.1, 100) for g in (0.1, 1, 20)]
        return [len(model[-1].support_) for model in models]

    unscaled = counts(lambda **pair: make_pipeline(SVC(**pair)), ex.X_dev, ex.y_dev)
    ex.rejects("unscaled", support_counts=unscaled)
    ex.rejects("your data", support_counts=counts(ex.scaled_svc, ex.X, ex.y))


def test_search(ex):
    def search(grids, estimator=None, X=ex.X_dev, y=ex.y_dev, **changes):
        options = {"scoring": "roc_auc", "cv": ex.folds, "return_train_score": True} | changes
        return GridSearchCV(estimator or ex.scaled_svc(), grids, **options).fit(X, y)

    renamed = [
        {name.replace("svc", "m"): v[::-1] for name, v in grid.items() if "coef0" not in name}
        for grid in ex.grids[::-1]
    ]
    ex.accepts(search=search(renamed, Pipeline([("s", StandardScaler()), ("m", SVC())])))
    one_grid = {"svc__kernel": ["linear", "rbf"], "svc__gamma": [0.1, 1]}
    ex.rejects("one grid for each kernel", search=search(one_grid))
    ex.rejects("poly kernel", search=search(ex.grids[0]))
    ex.rejects("accuracy", search=search(ex.grids, scoring=None, cv=2))
    ex.accepts(search=search(ex.grids, scoring=["accuracy", "roc_auc"], refit="roc_auc"))
    ex.rejects("refit", search=search(ex.grids, scoring=["f1", "roc_auc"], refit=False, cv=2))
    ex.rejects("ROC-AUC values", search=search(ex.grids, scoring="average_precision"))
    ex.rejects("cv=folds", search=search(ex.grids, cv=5))
    ex.rejects("development set", search=search(ex.grids, X=ex.X, y=ex.y))
    ex.rejects("return_train_score", search=search(ex.grids, return_train_score=False, cv=2))
    ex.rejects("each fold", search=search(ex.grids, make_pipeline(SVC()), X=ex.Z_dev, cv=2))
    sampled = RandomizedSearchCV(ex.scaled_svc(), ex.grids, n_iter=2, cv=2, random_state=0)
    ex.rejects("GridSearchCV", search=sampled.fit(ex.X_dev, ex.y_dev))


def test_test(ex):
    predicted = ex.search.predict(ex.X_test)
    matrix = metrics.confusion_matrix(ex.y_test, predicted)
    ex.accepts(test_auc=ex.search.score(ex.X_test, ex.y_test), test_confusion=matrix)
    ex.rejects("predicted labels", test_auc=metrics.roc_auc_score(ex.y_test, predicted))
    ex.accepts(test_auc=round(ex.test_auc, 3))
    ex.rejects("development set", test_auc=ex.search.score(ex.X_dev, ex.y_dev))
    ex.rejects("AUC of linear", test_auc=ex.rows["linear"]["AUC"])
    ex.rejects("test_auc", test_auc=ex.search.best_score_)
    ex.rejects("test_auc", test_auc=ex.test_auc + 1 / 50**2)
    ex.rejects("test_confusion", test_confusion=ex.rows["linear"]["confusion"])
    rival = ex.scaled_svc(C=100, gamma=1).fit(ex.X_dev, ex.y_dev)
    ex.rejects(
        "test_",
        test_auc=metrics.roc_auc_score(ex.y_test, rival.decision_function(ex.X_test)),
        test_confusion=metrics.confusion_matrix(ex.y_test, rival.predict(ex.X_test)),
    )
    ex.rejects("true classes", test_confusion=matrix.T)
    at_half = metrics.confusion_matrix(ex.y_test > 0, ex.scores >= 0.5)
    ex.rejects("not a probability", test_confusion=at_half)


def test_gram(ex):
    ex.accepts(rbf=lambda U, V, gamma: np.exp(-gamma * cdist(U, V, "sqeuclidean")))
    ex.accepts(rbf=lambda U, V, gamma: np.exp(-gamma * metrics.pairwise_distances(U, V) ** 2))
    ex.accepts(rbf=rbf_kernel)
    ex.rejects("only two features", rbf=lambda U, V, gamma: ex.rbf(U[:, :2], V[:, :2], gamma))
    ex.rejects("rows belong to U", rbf=lambda U, V, gamma: ex.rbf(V, U, gamma))
    ex.rejects("squared", rbf=lambda U, V, gamma: np.exp(-gamma * cdist(U, V)))
    ex.rejects("sign", rbf=lambda U, V, gamma: np.exp(gamma * cdist(U, V) ** 2))
    ex.rejects("gamma given", rbf=lambda U, V, gamma: ex.rbf(U, V, 0.5))


def test_rebuild(ex):
    def rebuild(scale=True, signs=1, bias=1, gamma=None):
        def scores(model, queries):
            Z, svc = model[0].transform(queries) if scale else queries, model[-1]
            K = rbf_kernel(svc.support_vectors_, Z, gamma or svc.gamma)
            return (signs * svc.dual_coef_) @ K + bias * svc.intercept_

        return scores

    ex.accepts(rebuild_scores=rebuild())
    ex.rejects("predicted labels", rebuild_scores=lambda model, queries: model.predict(queries))
    ex.rejects("same amount", rebuild_scores=rebuild(bias=0))
    ex.rejects("twice", rebuild_scores=rebuild(signs=ex.y_dev[ex.demo[-1].support_]))
    ex.rejects("queries are not", rebuild_scores=rebuild(scale=False))
    for shortcut in [
        lambda model, queries: model.decision_function(queries),
        lambda model, queries: model[-1].decision_function(model[0].transform(queries)),
        lambda model, queries: model[-1]._decision_function(model[0].transform(queries)),
    ]:
        ex.rejects("without calling", rebuild_scores=shortcut)
    ex.rejects("another model", rebuild_scores=lambda _, q: ex.rebuild_scores(ex.demo, q))
    ex.rejects("another model", rebuild_scores=rebuild(gamma=0.5))
    ex.rejects(
        "another model", rebuild_scores=lambda m, q: ex.rebuild_scores([ex.scaler, m[-1]], q)
    )


def test_precomputed(ex):
    ex.accepts(K_queries=rbf_kernel(ex.demo[0].transform(ex.queries), ex.Z_dev, 0.5).tolist())
    ex.rejects("every training point", K_queries=ex.K_queries[:, ex.from_gram.support_])
    ex.rejects("order", K_queries=ex.K_queries[:, ::-1])
    ex.rejects("queries are not", K_queries=rbf_kernel(ex.queries, ex.Z_dev, 0.5))
    ex.rejects("K_queries", K_queries=ex.K_queries**2)
    other_C = SVC(kernel="precomputed", C=2).fit(ex.K_dev, ex.y_dev)
    ex.rejects("C = 1", precomputed_scores=other_C.decision_function(ex.K_queries))
    ex.rejects("scores", precomputed_scores=ex.from_gram.predict(ex.K_queries))
