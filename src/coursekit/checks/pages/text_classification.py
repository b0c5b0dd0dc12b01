from functools import cache
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, exercise, expect
from ..protocols import stratified_folds


@exercise("text-classification/counts")
def _counts(count_words: Function) -> None:
    vocabulary = ["to", "be", "or", "tomorrow", "not"]
    for texts in (["to be or not to be", "tomorrow", "not not not"], ["to see", "", "maybe or"]):
        documents = [text.split() for text in texts]
        with marking.without_library():
            answer = count_words(documents, vocabulary)
        right = np.array([[tokens.count(word) for word in vocabulary] for tokens in documents])
        mistakes = {
            "That records only whether a word occurs. Count every occurrence.": right > 0,
            "Rows belong to documents and columns to words.": right.T,
            "Keep the words in the order of vocabulary.": right[:, np.argsort(vocabulary)],
            "Count whole tokens, not parts of longer ones.": [
                [text.count(word) for word in vocabulary] for text in texts
            ],
        }
        hint = "A token that is not in the vocabulary should change nothing."
        expect(answer, right, "the counts", mistakes, hint=hint)


def _idf(n: int, frequency: Array) -> Array:
    return np.asarray(1 + np.log((1 + n) / (1 + frequency)))


def _unit(rows: Array, order: int = 2) -> Array:
    lengths = np.linalg.norm(rows, order, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, 1))


@exercise("text-classification/tf-idf")
def _tf_idf(tf_idf: Function) -> None:
    rng = np.random.default_rng(0)
    train, new = rng.poisson(0.9, size=(9, 6)), rng.poisson(1.5, size=(4, 6))
    # Floats can be multiplied in place, and a word may be absent from every training document.
    for known, given in [(train, new), (train[:7] * (np.arange(6) > 0), new.astype(float))]:
        with marking.without_library():
            answer = marking.call_unchanged(tf_idf, known, given)
        n, frequency = len(known), np.count_nonzero(known, axis=0)
        idf = _idf(n, frequency)
        mistakes = {
            "A document frequency counts documents, not occurrences.": (
                given * _idf(n, known.sum(axis=0))
            ),
            "Learn the frequencies from train, not from new.": (
                given * _idf(len(given), np.count_nonzero(given, axis=0))
            ),
            "n is the number of training documents.": given * _idf(len(given), frequency),
            "The 1 in front of the logarithm is missing.": given * (idf - 1),
            "That is the books' version. Use the formula above.": given * np.log(n / frequency),
            "Use the natural logarithm.": given * (1 + (idf - 1) / np.log(10)),
            "Do not normalise the rows yet.": _unit(given * idf),
        }
        hint = "Multiply each count by the inverse document frequency of its column."
        expect(answer, given * idf, "the weights", mistakes, hint=hint)


@exercise("text-classification/cosine")
def _cosine(cosine_kernel: Function) -> None:
    rng = np.random.default_rng(0)
    U, V = rng.random((4, 5)), rng.random((3, 5))
    counts = np.array([[2, 0, 1, 0, 3], [0, 0, 0, 0, 0], [0, 4, 1, 1, 0]])
    for A, B in [(U, V), (U - 0.5, V / 100), (counts, V), (U, counts)]:
        with marking.forbidding("sklearn.*", "scipy.*", message="Write this with NumPy only."):
            answer = marking.call_unchanged(cosine_kernel, A, B)
        right = _unit(A) @ _unit(B).T
        mistakes = {
            "These are plain dot products. Divide by the lengths.": A @ B.T,
            "Divide by the lengths of both rows.": _unit(A) @ B.T,
            "Each row needs its own length, not the norm of the whole array.": (
                A @ B.T / np.linalg.norm(A) / np.linalg.norm(B)
            ),
            "A row's length is not the sum of its entries.": _unit(A, 1) @ _unit(B, 1).T,
            "That is the cosine distance. The kernel is 1 for equal directions.": 1 - right,
            "Rows belong to U and columns to V.": right.T,
        }
        hint = "A row of zeros should give 0." if A is counts or B is counts else ""
        expect(answer, right, "the kernel values", mistakes, atol=1e-5, hint=hint)


@exercise("text-classification/naive-bayes")
def _naive_bayes(naive_bayes: Function) -> None:
    rng = np.random.default_rng(0)
    for n, a in [(11, 1), (14, 0.3)]:
        y = (np.arange(n) % 3 == 1).astype(int)
        counts = rng.poisson(1.2, size=(n, 6))
        counts[y == 0, 2] = 0
        with marking.without_library():
            answer = naive_bayes(counts, y, a)
        if not isinstance(answer, tuple | list) or len(answer) != 2 or np.size(answer[1]) != 1:
            raise Incorrect("Return a pair: the array of weights, and then the bias.")
        N = np.array([counts[y == c].sum(axis=0) for c in (0, 1)])
        totals = N.sum(axis=1, keepdims=True)
        right = _log_ratio(_unit(N + a, 1))
        mistakes = {
            "The signs are reversed. Spam belongs in the numerator.": -right,
            "Smooth the denominator too: a is added once for each word.": _log_ratio(
                (N + a) / totals
            ),
            "In the denominator, a is added once for each word.": _log_ratio(
                (N + a) / (totals + a)
            ),
            "Divide each class's counts by their total.": _log_ratio(N + a),
            "Use the argument a, which need not be 1.": _log_ratio(_unit(N + 1, 1)),
            "A weight is the logarithm of this ratio.": np.exp(right),
        }
        hint = "Count every occurrence of a word, and smooth before you divide."
        expect(answer[0], right, "the weights", mistakes, hint=hint)
        bias = _log_ratio(np.bincount(y))
        mistakes = {
            "The sign of the bias is reversed.": -bias,
            "The prior counts documents, not tokens.": _log_ratio(totals),
            "The bias compares the priors of both classes.": np.log(y.mean()),
        }
        expect(answer[1], bias, "the bias", mistakes)


def _log_ratio(ham_and_spam: Array) -> Array:
    return np.asarray(np.log(ham_and_spam[1] / ham_and_spam[0]))


@exercise("text-classification/compare")
def _compare(cv_ap: Function) -> None:
    from sklearn import metrics
    from sklearn.base import clone
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import LinearSVC

    from ...datasets import load_sms

    messages, labels = load_sms()
    # The beginnings alone are hard to classify, so different procedures give different results.
    texts, y = np.array([text[:25] for text in messages[:300]], dtype=object), labels[:300]
    vectoriser = TfidfVectorizer(ngram_range=(1, 2))
    svm, bayes = LinearSVC(C=3, random_state=0), MultinomialNB(alpha=0.5)

    def results(metric: Function, leak: bool = False) -> Array:
        values = []
        for fit, held in stratified_folds().split(texts, y):
            X = clone(vectoriser).fit(texts if leak else texts[fit]).transform(texts)
            joint = clone(bayes).fit(X[fit], y[fit]).predict_joint_log_proba(X[held])
            f = clone(svm).fit(X[fit], y[fit]).decision_function(X[held])
            values.append([metric(y[held], scores) for scores in (f, joint @ [-1, 1])])
        return np.asarray(np.mean(values, axis=0))

    ap = metrics.average_precision_score
    mistakes = {
        "The vectoriser has seen the held-out texts. Fit it inside each fold.": lambda: results(
            ap, leak=True
        ),
        "That is the AUC. Use average precision.": lambda: results(metrics.roc_auc_score),
        "AP needs scores, not predicted labels.": lambda: results(lambda y, f: ap(y, f > 0)),
    }
    hint = "Use the arguments and folds. Compute one AP for each fold, and then their mean."
    answer = cv_ap(vectoriser, [svm, bayes], texts, y)
    expect(answer, results(ap), "the mean APs", mistakes, decimals=3, hint=hint)


def _lowest(scores: Array, limit: float) -> Any:
    return min(t for t in scores if np.mean(scores > t) <= limit)


@exercise("text-classification/threshold")
def _threshold(lowest_threshold: Function) -> None:
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([0, 1], [40, 24]))
    noisy = rng.normal(size=64) + 1.5 * y
    for scores, limit in [(noisy, 0.12), (noisy, 0.25), (noisy, 0), (noisy.round(), 0.2)]:
        answer = marking.call_unchanged(lowest_threshold, y, scores, limit)
        ham = scores[y == 0]
        right = _lowest(ham, limit)
        mistakes = {
            "The limit is a fraction of the ham only.": _lowest(scores, limit),
            "That interpolates between two scores. Count the ham that you may block.": (
                np.quantile(ham, 1 - limit)
            ),
            "That blocks more ham than the limit allows.": ham[ham < right].max(),
            "That is within the limit, but a lower threshold is too.": (
                ham[ham > right].min(initial=ham.max())
            ),
        }
        hint = "A score that equals the threshold is not blocked."
        expect(answer, right, f"the threshold for limit={limit}", mistakes, hint=hint)


@cache
def _replica(tf_idf: bool = False) -> Array:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.metrics import confusion_matrix
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    from ...datasets import load_sms

    messages, labels = load_sms()
    vectoriser = TfidfVectorizer() if tf_idf else CountVectorizer()
    model = make_pipeline(vectoriser, LinearSVC(random_state=0)).fit(messages[:1674], labels[:1674])
    return np.asarray(confusion_matrix(labels[1674:], model.predict(messages[1674:])))


@exercise("text-classification/replicate")
def _replicate(confusion: Any, n_seen: Any) -> None:
    from ...datasets import load_sms

    right = _replica()
    mistakes = {
        "Rows belong to the true classes, and columns to the predictions.": right.T,
        "Put ham first, in the rows and in the columns.": right[::-1, ::-1],
        "That uses TF-IDF weights. The replication uses counts.": lambda: _replica(tf_idf=True),
    }
    hint = "Use the messages in their original order, with duplicates, and the default models."
    expect(confusion, right, "confusion", mistakes, hint=hint)

    messages, _ = load_sms()
    known, test = set(messages[:1674]), messages[1674:]
    repeats = {
        "That counts distinct texts. Count every copy in the test set.": len(known & set(test)),
        "That counts the repeats in the whole corpus.": len(messages) - len(set(messages)),
    }
    expect(n_seen, sum(text in known for text in test), "n_seen", repeats)
