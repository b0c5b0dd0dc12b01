import copy

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler


def test_the_leak_raises_the_rbf_svms_to_their_reference_values(page):
    numeric, names = [*page.NUMERIC, "duration"], ["RBF SVM", "RBF SVM, balanced"]
    results = np.mean([page.one_fold(*fold, numeric, names) for fold in page.five], axis=0)
    assert results[:, 0] == pytest.approx([0.911, 0.925], abs=0.002)


def test_the_squared_loss_helps_the_rbf_svm_less_on_other_splits(page):
    gains = []
    for seed in range(3):
        train, new, y_train, y_new = train_test_split(
            page.X, page.y, test_size=0.4, stratify=page.y, random_state=seed
        )
        hinge, squared = (
            metrics.average_precision_score(
                y_new, clone(page.by_loss[name]).fit(train, y_train).decision_function(new)
            )
            for name in ("RBF, hinge", "RBF, squared hinge")
        )
        gains.append(squared - hinge)
    assert np.mean(gains) > 0 and max(gains) < 0.04


def test_no_cell_reads_the_test_set_before_the_search(executed):
    sources = [cell.source for cell in executed[0].code_cells]
    search = sources.index('check("messy-table/search", searches)')
    [reader] = [source for source in sources[:search] if "X_test" in source]
    assert "train_test_split" in reader and reader.count("X_test") == 1


def test_one_hot(ex):
    ex.accepts(one_hot=lambda values, known: [[v == c for c in known] for v in values])
    ex.rejects("order given", one_hot=lambda v, c: ex.one_hot(v, np.sort(c)))
    ex.rejects("not from values", one_hot=lambda v, _: ex.one_hot(v, np.unique(v)))
    ex.rejects("Rows belong", one_hot=lambda v, c: ex.one_hot(v, c).T)
    ex.rejects("unseen", one_hot=lambda v, c: np.eye(len(c))[ex.one_hot(v, c).argmax(axis=1)])
    ex.rejects("equals", one_hot=lambda values, known: [[c in v for c in known] for v in values])
    ex.rejects(
        "without scikit-learn or pandas",
        one_hot=lambda v, c: pd.get_dummies(v).reindex(columns=c, fill_value=False),
    )


def test_impute(ex):
    def filling(value):
        return lambda train, new: np.c_[np.nan_to_num(new, nan=value(train, new)), new != new]

    def in_place(train, new):
        result = ex.impute(train, new)
        new[:] = result[:, 0]
        return result

    def library(train, new):
        imputer = SimpleImputer(strategy="median", add_indicator=True)
        return imputer.fit(train[:, None]).transform(new[:, None])

    ex.accepts(impute=filling(lambda train, _: np.median(train[train == train])))
    ex.rejects("the mean", impute=filling(lambda train, _: np.nanmean(train)))
    ex.rejects("training values only", impute=filling(lambda _, new: np.nanmedian(new)))
    ex.rejects("must not affect", impute=filling(lambda *both: np.nanmedian(np.r_[both])))
    ex.rejects("ignore the missing", impute=filling(lambda train, _: np.median(train)))
    ex.rejects("should be 1", impute=lambda *a: ex.impute(*a) * [1, -1] + [0, 1])
    ex.rejects("always 0", impute=lambda *a: ex.impute(*a) * [1, 0])
    ex.rejects("values first", impute=lambda *a: ex.impute(*a)[:, ::-1])
    ex.rejects("Do not change", impute=in_place)
    ex.rejects("without scikit-learn", impute=library)


def test_distances(ex):
    ex.accepts(unseen=1.0, sentinel=0.01, rare=26.04)
    ex.rejects("two known jobs", unseen=2)
    ex.rejects("Square it", sentinel=0.095)
    ex.rejects("standardise", sentinel=361)
    ex.rejects("sentinel", sentinel=0)
    ex.rejects("Square it", rare=5.10)
    ex.rejects("not the variance", rare=678.17)
    ex.rejects("before standardising", rare=1)
    ex.rejects("round only at the end", rare=25)


def test_prepare(ex):
    mark, log = FunctionTransformer(ex.mark_missing), FunctionTransformer(np.log)
    scale, median = StandardScaler(), SimpleImputer(strategy="median", add_indicator=True)

    def build(
        days=(mark, scale, median), calls=(log, scale), extra=(), encoder=ex.encoder, **options
    ):
        return make_column_transformer(
            (encoder, ex.CATEGORICAL),
            (make_pipeline(*map(clone, days)), ["pdays"]),
            (make_pipeline(*map(clone, calls)), ["campaign"]),
            (scale, [*ex.ordinary, *extra]),
            **options,
        )

    ex.accepts(prepare=build(calls=(FunctionTransformer(np.log10), scale)).fit(ex.X_dev))
    ex.accepts(prepare=build(encoder=OneHotEncoder(handle_unknown="ignore"), sparse_threshold=1))
    ex.rejects("not the array", prepare=build().fit_transform(ex.X_dev))
    ex.rejects("duration", prepare=build(extra=["duration"]))
    ex.rejects("passed through", prepare=build(remainder="passthrough"))
    ex.rejects("plain logarithm", prepare=build(calls=(FunctionTransformer(np.log1p), scale)))
    ex.rejects("twice", prepare=build(extra=["campaign", "pdays"]))
    ex.rejects("logarithm", prepare=build(calls=[scale]))
    ex.rejects("999", prepare=build(days=(scale, median)))
    ex.rejects("absent", prepare=build(days=(mark, scale, SimpleImputer(strategy="median"))))
    ex.rejects("the mean", prepare=build(days=(mark, scale, SimpleImputer(add_indicator=True))))
    ex.rejects("before you impute", prepare=build(days=(mark, median, scale)))
    ex.rejects("not those described", prepare=ex.basic)
    ex.rejects("unseen", prepare=build(encoder=OneHotEncoder()))


def test_average_precision(ex):
    def curve(y, scores):
        order = np.argsort(-scores)
        last = np.r_[np.diff(scores[order]) != 0, True]
        hits = np.cumsum(y[order])[last]
        return hits / (np.flatnonzero(last) + 1), np.r_[0, hits / y.sum()]

    def by_steps(y, scores):
        precision, recall = curve(y, scores)
        return np.diff(recall) @ precision

    def by_lines(y, scores):
        precision, recall = curve(y, scores)
        return np.trapezoid(np.r_[1, precision], recall)

    def ignoring_ties(y, scores):
        return by_steps(y[np.argsort(-scores, kind="stable")], -np.arange(len(y)))

    def in_place(y, scores):
        result = by_steps(y, scores)
        scores.sort()
        return result

    ex.accepts(average_precision=by_steps)
    ex.rejects("straight lines", average_precision=by_lines)
    ex.rejects("equal scores", average_precision=ignoring_ties)
    ex.rejects("equal weight", average_precision=lambda y, s: curve(y, s)[0].mean())
    ex.rejects("highest score", average_precision=lambda y, s: by_steps(y, -s))
    ex.rejects("AUC", average_precision=lambda y, s: np.mean(s[y == 1, None] > s[y == 0]))
    ex.rejects("Something is off", average_precision=lambda y, s: by_steps(y, s.round(5)))
    ex.rejects("Do not change", average_precision=in_place)
    ex.rejects("without sklearn", average_precision=metrics.average_precision_score)


def test_search(ex):
    def changed(X=ex.X_dev, y=ex.y_dev, **options):
        search = clone(ex.searches["linear SVM"]).set_params(**options)
        return ex.searches | {"linear SVM": search.fit(X, y)}

    reordered = clone(ex.prepare).set_params(transformers=ex.prepare.transformers[::-1])
    ex.accepts(
        searches=changed(
            scoring=["average_precision"], refit="average_precision", estimator__prepare=reordered
        )
    )
    ex.rejects("keys", searches={"boosting": ex.searches["boosting"]})
    ex.rejects("fitted", searches={name: clone(s) for name, s in ex.searches.items()})
    ex.rejects("its model", searches=dict.fromkeys(ex.searches, ex.searches["boosting"]))
    by_default = copy.copy(ex.searches["RBF SVM"])
    by_default.scoring = None
    ex.rejects("accuracy", searches=ex.searches | {"RBF SVM": by_default})
    by_default.scoring = "accuracy"
    ex.rejects("ranks by accuracy", searches=ex.searches | {"RBF SVM": by_default})
    ex.rejects("budget", searches=changed(n_iter=2))
    ex.rejects("random_state", searches=changed(random_state=0))
    ex.rejects("start with prepare", searches=changed(estimator__prepare=ex.basic))
    ex.rejects("development set only", searches=changed(ex.X, ex.y))
    ex.rejects("metric", searches=changed(scoring="roc_auc"))
    ex.rejects("folds", searches=changed(cv=3))


def test_importance(ex):
    def with_indices(evaluate, Z, columns, orders):
        rows = np.tile(np.arange(len(Z))[:, None], (len(orders), 1, Z.shape[1]))
        rows[:, :, columns] = orders[:, :, None]
        return np.mean([evaluate(Z) - evaluate(np.take_along_axis(Z, r, 0)) for r in rows])

    def in_place(evaluate, Z, columns, orders):
        result = ex.importance(evaluate, Z, columns, orders)
        Z[:, columns] = Z[orders[0]][:, columns]
        return result

    right = ex.importance
    ex.accepts(importance=with_indices)
    ex.rejects("Do not change", importance=in_place)
    ex.rejects("sign", importance=lambda *a: -right(*a))
    ex.rejects("its fall", importance=lambda e, Z, c, o: e(Z) - right(e, Z, c, o))
    ex.rejects("not the sum", importance=lambda e, Z, c, o: len(o) * right(e, Z, c, o))
    ex.rejects("every order", importance=lambda e, Z, c, o: right(e, Z, c, o[:1]))
    ex.rejects("together", importance=lambda e, Z, c, o: sum(right(e, Z, [j], o) for j in c))
    ex.rejects("reverse", importance=lambda e, Z, c, o: right(e, Z, c, o.argsort(axis=1)))
    ex.rejects("only the listed", importance=lambda e, Z, c, o: right(e, Z, range(5), o))


def test_grouped_calibration(ex):
    def using(splitter, ensemble=False, **options):
        def calibrate(model, X, y, groups):
            cv = list(splitter.split(X, y, groups)) if splitter else None
            return CalibratedClassifierCV(model, cv=cv, ensemble=ensemble, **options).fit(X, y)

        return calibrate

    grouped = StratifiedGroupKFold()
    ex.accepts(calibrate_by_group=using(grouped))
    ex.rejects("ignore the groups", calibrate_by_group=using(None))
    ex.rejects("not stratified", calibrate_by_group=using(GroupKFold()))
    ex.rejects("ensemble", calibrate_by_group=using(grouped, ensemble=True))
    ex.rejects("isotonic", calibrate_by_group=using(grouped, method="isotonic"))
    ex.rejects("five", calibrate_by_group=using(StratifiedGroupKFold(3)))
    ex.rejects("fitted", calibrate_by_group=lambda model, *_: CalibratedClassifierCV(model))
    ex.rejects("given model", calibrate_by_group=lambda _, *a: using(grouped)(ex.flexible, *a))
