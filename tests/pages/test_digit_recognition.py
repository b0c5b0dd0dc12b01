import io
from copy import deepcopy
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from coursekit import datasets
from coursekit.svm import ChunkedSVC


def test_results_match_the_reference_values(page):
    accuracy = {name: np.mean(p == page.y_val) for name, p in page.predictions.items()}
    assert accuracy == pytest.approx(
        {
            ("linear", "standardised"): 0.89,
            ("linear", "divided"): 0.8875,
            ("rbf", "standardised"): 0.9,
            ("rbf", "divided"): 0.945,
        }
    )
    assert page.final_model is page.models["rbf", "divided"]


def test_the_submission_labels_the_hidden_digits_as_well_as_the_page_predicts(page):
    X, y = datasets.load_digit_sample()
    label_of = {image.tobytes(): label for image, label in zip(X, y, strict=True)}
    written = pd.read_csv("submission.csv")
    assert written["ImageId"].tolist() == list(range(1, 1001))
    assert 0.92 < np.mean(written["Label"] == [label_of[x.tobytes()] for x in page.X_test]) < 0.97
    shown = [label_of[x.tobytes()] for x in page.X_test[:20]]
    assert np.flatnonzero(written["Label"][:20] != shown).tolist() == [9] and shown[9] == 3


def test_ink(ex):
    def spread(X):
        return np.where(X.std(0) > 0, X.std(0), 1)

    ex.accepts(standardised_ink=lambda X: ((255 - X.mean(0)) / spread(X)).tolist())
    ex.rejects("never vary", standardised_ink=lambda X: (255 - X.mean(0)) / X.std(0))
    ex.accepts(standardised_ink=lambda X: StandardScaler().fit(X).transform([[255] * 784]))
    ex.rejects("never vary", standardised_ink=lambda X: (255 - X.mean(0)) / (X.std(0) + 1e-12))
    ex.rejects(
        "never vary", standardised_ink=lambda X: np.where(X.std(0), ex.standardised_ink(X), 255)
    )
    ex.rejects(
        "n − 1",
        standardised_ink=lambda X: (255 - X.mean(0)) / np.where(X.std(0), X.std(0, ddof=1), 1),
    )
    ex.rejects("Something is off", standardised_ink=lambda X: ex.ink)
    ex.rejects("subtracts", standardised_ink=lambda X: 255 / spread(X))
    ex.rejects("variance", standardised_ink=lambda X: (255 - X.mean(0)) / spread(X) ** 2)
    ex.rejects("never reach", standardised_ink=lambda X: StandardScaler().fit_transform(X).max(0))


def test_candidates(ex):
    def written(slip=None, pick=max, **settings):
        def compare(X, y, X_val, y_val):
            models, predictions = {}, {}
            for name in product(["rbf", "linear"], ["divided", "standardised"]):
                step = FunctionTransformer(lambda X: X.astype("float32") / 255)
                if name[1] == "standardised":
                    step = StandardScaler()
                elif slip == "minmax":
                    step = MinMaxScaler()
                elif slip == "floor":
                    step = FunctionTransformer(lambda X: X // 255)
                steps = [("scale", step), ("svm", SVC(kernel=name[0], **settings))]
                if slip == "sparse":
                    steps.insert(1, ("csr", FunctionTransformer(sparse.csr_matrix)))
                step.fit(np.vstack([X, X_val]) if slip == "early" else X)
                models[name] = model = Pipeline(steps)
                if slip == "early":
                    model[-1].fit(step.transform(X), y)
                elif slip == "unscaled":
                    model[-1].fit(X, y)
                else:
                    model.fit(X, y)
                if slip == "second":
                    predictions[name] = model[-1].predict(StandardScaler().fit_transform(X_val))
                elif slip == "refit":
                    predictions[name] = model[-1].predict(step.fit_transform(X_val))
                else:
                    predictions[name] = model.predict(X_val).tolist()
            best = pick(models, key=lambda name: np.sum(predictions[name] == y_val))
            return models, predictions, best

        return compare

    ex.accepts(compare=written())
    ex.rejects("seen the validation", compare=written("early"))
    ex.rejects("second scaler", compare=written("second"))
    ex.rejects("fitted again", compare=written("refit"))
    ex.rejects("few zeros", compare=written("sparse"))
    ex.rejects("MinMaxScaler", compare=written("minmax"))
    ex.rejects("rounds down", compare=written("floor"))
    ex.rejects("default gamma", compare=written(gamma="auto"))
    ex.rejects("highest accuracy", compare=written(pick=min))
    ex.rejects("C=1", compare=written(C=10))
    ex.rejects("scaled X_train", compare=written("unscaled"))
    for name in ex.models:
        ex.rejects("highest accuracy", compare=written(pick=lambda *_, name=name, key: name))
    ex.rejects("is given", compare=lambda *data: (ex.models, ex.predictions, ex.best_name))
    ex.rejects("keys", compare=lambda *data: ({}, {}, "rbf"))
    ex.rejects("three things", compare=lambda *data: ex.models)


def test_report(ex):
    def in_place(confusion):
        rates = [confusion.diagonal() / confusion.sum(axis) for axis in (0, 1)]
        np.fill_diagonal(confusion, 0)
        return *rates, divmod(confusion.argmax(), 10)

    ex.accepts(read_confusion=in_place)
    ex.rejects("Rows are true", read_confusion=lambda c: in_place(c.T))
    ex.rejects(
        "most common error", read_confusion=lambda c: (*in_place(+c)[:2], in_place(c + c.T)[2])
    )
    ex.rejects("true digit first", read_confusion=lambda c: (*in_place(c)[:2], in_place(c.T)[2]))
    ex.rejects(
        "diagonal", read_confusion=lambda c: (*ex.read_confusion(c)[:2], divmod(c.argmax(), 10))
    )


def test_votes(ex):
    first, second = np.transpose(ex.pairs)

    def by_row(scores):
        return [np.bincount(np.where(s > 0, first, second), minlength=10) for s in scores]

    ex.accepts(count_votes=by_row)
    ex.rejects("first digit", count_votes=lambda s: by_row(-s))
    ex.rejects("Every SVM", count_votes=lambda s: (s > 0) @ np.eye(10)[first])
    ex.rejects("one vote", count_votes=lambda s: s @ (np.eye(10)[first] - np.eye(10)[second]))
    ex.rejects("exactly 0", count_votes=lambda s: by_row(s + 1e-12))


def test_worst_errors(ex):
    def stored(scores, true, predicted):
        columns = [ex.pairs.index(tuple(sorted(p))) for p in zip(true, predicted, strict=True)]
        return scores[np.arange(len(scores)), columns]

    ex.accepts(leads=lambda s, t, p: stored(s, t, p) * np.sign(t - p))
    ex.rejects("smaller digit", leads=stored)
    ex.rejects("Keep the sign", leads=lambda s, t, p: abs(stored(s, t, p)))
    ex.rejects("not the true one", leads=lambda s, t, p: ex.leads(s, p, t))


def test_submit(ex):
    def file(labels, start=1, index=False):
        table = pd.DataFrame({"ImageId": np.arange(len(labels)) + start, "Label": labels})
        return pd.read_csv(io.StringIO(table.to_csv(index=index)))

    labels = ex.test_labels
    ex.accepts(submission=file(labels))
    ex.rejects("starts from 0", submission=file(labels, start=0))
    ex.rejects("index was written", submission=file(labels, index=True))
    ex.rejects("columns", submission=file(labels).rename(columns=str.lower))
    ex.rejects("1000 rows", submission=file(ex.predicted))
    ex.rejects("decimal point", submission=file(labels.astype(float)))
    ex.rejects("in order", submission=file(labels[::-1]))
    for name in [("linear", "divided"), ("rbf", "standardised")]:
        ex.rejects("best validation", final_model=ex.models[name])
    for row in (0, 503, 998):
        edited = labels.copy()
        edited[row] = (edited[row] + 1) % 10
        ex.rejects(f"1 of the rows, first at ImageId {row + 1}.", submission=file(edited))
    ex.rejects("best validation", final_model=deepcopy(ex.final_model).set_params(svc__C=10))
    X_sample, y_sample = datasets.load_digit_sample()

    def refitted(X, y, C=1):
        model = Pipeline([("scale", clone(ex.final_model[0])), ("svm", ChunkedSVC(C=C))]).fit(X, y)
        return {"final_model": model, "submission": file(model.predict(ex.X_test))}

    ex.rejects("nothing else", **refitted(ex.X, ex.y))
    ex.rejects("nothing else", **refitted(X_sample, y_sample))
    for other_file in [refitted(ex.X[:250], ex.y[:250]), refitted(ex.X[:3700], ex.y[:3700], C=10)]:
        verdict = ex.verdict(**other_file)
        assert verdict.status == "correct" and "another train.csv" in verdict.message
    ex.rejects("raw pixels", X_test=ex.X_test / 255)

    large_task = {
        "X_test": np.tile(ex.X_test, (28, 1)),
        "sample_submission": file(np.zeros(28_000, int)),
    }
    # A train.csv of 4,000 rows gives a model of 3,600, whatever the size of test.csv.
    quick = refitted(ex.X_train, ex.y_train)
    repeated = file(quick["final_model"].predict(large_task["X_test"]))
    verdict = ex.verdict(final_model=quick["final_model"], submission=repeated, **large_task)
    assert verdict.status == "correct" and "with_all_images" in verdict.message
    chunked = Pipeline([("scale", FunctionTransformer(np.float32)), ("svm", ChunkedSVC())])
    many = chunked.fit(ex.X_train[:200], ex.y_train[:200]).predict(large_task["X_test"])
    ex.accepts(final_model=chunked, submission=file(many), **large_task)
    many[27_001] = (many[27_001] + 1) % 10
    ex.rejects("ImageId 27002", final_model=chunked, submission=file(many), **large_task)

    X = ex.X_test[:40]
    other_task = {"X_test": X, "sample_submission": file(np.zeros(40, int))}
    ex.accepts(submission=file(labels[:40]), **other_task)
    linear = ex.models["linear", "divided"]  # on other files, any candidate may have won
    ex.accepts(final_model=linear, submission=file(linear.predict(X)), **other_task)
    rescaled = ex.final_model[-1].predict(StandardScaler().fit_transform(X))
    ex.rejects("second scaler", submission=file(rescaled), **other_task)
    ex.rejects("twice", submission=file(ex.final_model.predict(X / 255)), **other_task)


def test_second_scaler(ex):
    def written(score):
        def accuracy(model, X, y, size):
            starts = range(0, len(X), size)
            return np.mean([score(model, X[n : n + size], y[n : n + size]) for n in starts])

        return accuracy

    scale = StandardScaler().fit_transform
    ex.accepts(batch_accuracy=written(lambda m, X, y: m["svc"].score(scale(X), y)))
    ex.rejects("on purpose", batch_accuracy=written(lambda m, X, y: m.score(X, y)))
    ex.rejects("second time", batch_accuracy=written(lambda m, X, y: m.score(scale(X), y)))
    ex.rejects("each batch", batch_accuracy=lambda m, X, y, size: m[-1].score(scale(X), y))
    refits = written(lambda m, X, y: m[-1].score(m[0].fit_transform(X), y))
    ex.rejects("changes the model", batch_accuracy=refits)
    strips = written(lambda m, X, y: m.set_params(standardscaler=None).score(scale(X), y))
    ex.rejects("changes the model", batch_accuracy=strips)

    def overwrites_its_data(model, X, y, size):
        accuracy = ex.batch_accuracy(model, X, y, size)
        X[:] = 0
        return accuracy

    ex.accepts(batch_accuracy=overwrites_its_data)

    def interleaved(model, X, y, size):
        order = np.arange(len(X)).reshape(size, -1).T.ravel()
        return ex.batch_accuracy(model, X[order], y[order], size)

    ex.rejects("Something is off", batch_accuracy=interleaved)


def test_sparse(ex):
    def counted(each, rows=1, stored=lambda Z: np.sum(Z != 0)):
        return lambda Z: [stored(Z), each * stored(Z) + rows * 4 * (len(Z) + 1)]

    def built(form):
        def storage(Z):
            matrix = form(Z)
            return matrix.nnz, matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes

        return storage

    ex.accepts(storage=counted(12))
    ex.accepts(storage=built(sparse.csr_matrix))
    ex.rejects("by columns", storage=built(sparse.csc_matrix))
    ex.rejects("alone", storage=counted(8, rows=0))
    ex.rejects("row start", storage=counted(12, rows=0))
    ex.rejects("last row", storage=lambda Z: np.subtract(ex.storage(Z), [0, 4]))
    ex.rejects("negative", storage=counted(12, stored=lambda Z: np.sum(Z > 0)))
