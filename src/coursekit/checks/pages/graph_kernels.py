from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import combinations, permutations
from numbers import Integral
from typing import Any

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, among, exercise, expect, numbers
from ..mathematics import cosines
from ..protocols import stratified_folds, svm

Graph = dict[str, Any]

TOYS: list[Graph] = [
    {"nodes": ["C", "C", "O"], "edges": [(0, 1), (1, 2)]},
    {"nodes": ["C", "O"], "edges": [(0, 1)]},
    {"nodes": ["C", "C", "C"], "edges": [(0, 1), (1, 2), (2, 0)]},
]
MAX_NODES = 8


@cache
def _random_graphs(elements: tuple[str, ...] = ("C", "C", "C", "O", "O", "N", "Cl")) -> list[Graph]:
    """Graphs of many sizes, with edges in any order and either way round."""
    rng = np.random.default_rng(0)
    graphs = []
    for n in [*range(4, 12), *range(4, 12)]:
        pairs = rng.permuted(list(combinations(range(n), 2)), axis=1)
        edges = [(i, j) for i, j in rng.permutation(pairs)[:n].tolist()]
        graphs.append({"nodes": rng.choice(elements, n).tolist(), "edges": edges})
    return [*graphs, {"nodes": ["O"], "edges": []}]


def _counts(graph: Graph, mixed: Sequence[str] = ("CO", "OC")) -> list[int]:
    nodes = graph["nodes"]
    bonds = Counter(nodes[i] + nodes[j] for i, j in graph["edges"])
    return [nodes.count("C"), nodes.count("O"), bonds["CC"], sum(bonds[bond] for bond in mixed)]


@exercise("graph-kernels/features")
def _features(graph_features: Function) -> None:
    graphs = _random_graphs()
    rows = [numbers(graph_features(graph), "graph_features(graph)").ravel() for graph in graphs]
    if lengths := {len(row) for row in rows} - {4}:
        raise Incorrect(f"Return four counts for each graph, even zeros. You gave {min(lengths)}.")
    found, right = np.array(rows), np.array([_counts(graph) for graph in graphs])

    def matches(counts: Any) -> bool:
        return among(counts, (found[:, order] for order in permutations(range(4))))

    if matches(right):
        return
    if any(matches([_counts(graph, [bond]) for graph in graphs]) for bond in ("CO", "OC")):
        raise Incorrect("The ends of an edge may come in either order. O–C is a C–O edge too.")
    initials = [graph | {"nodes": [label[0] for label in graph["nodes"]]} for graph in graphs]
    if matches([_counts(graph) for graph in initials]):
        raise Incorrect("Compare whole labels. Cl is chlorine, not carbon.")
    if any(matches(right * [1, 1, *factors]) for factors in [(2, 2), (2, 1), (1, 2)]):
        raise Incorrect("Some edges are counted twice. Count an edge once, not once for each end.")
    for column, part in enumerate(["C nodes", "O nodes", "C–C edges", "C–O edges"]):
        if not among(right[:, column], found.T):
            raise Incorrect(
                f"No position in your result always holds the number of {part}. Keep one order, "
                "and remember that a graph may have other elements and other kinds of edge."
            )


@exercise("graph-kernels/gram")
def _gram(K_toys: Any, eigenvalues: Any) -> None:
    features = np.array([_counts(graph) for graph in TOYS])
    right = features @ features.T
    mistakes = {
        "That compares features with features. Rows and columns should be graphs.": (
            features.T @ features
        )
    }
    expect(K_toys, right, "K_toys", mistakes, hint="Keep the order chain, pair, triangle.")
    found = np.sort(numbers(np.real(eigenvalues), "eigenvalues").ravel())
    hint = "Give all three eigenvalues of K_toys, to at least two decimal places."
    expect(found, np.linalg.eigvalsh(right), "eigenvalues", decimals=2, hint=hint)


@exercise("graph-kernels/normalise")
def _normalise(normalise: Function) -> None:
    rng = np.random.default_rng(0)
    for features in (rng.normal(size=(4, 3)), rng.integers(1, 6, size=(5, 4))):
        K: Array = features @ features.T
        squares = np.outer(K.diagonal(), K.diagonal())
        right = cosines(K)
        one_sided = (
            "Each entry involves two graphs, but you divide by a value for only one of them."
        )
        mistakes = {
            "The diagonal holds squared lengths. A square root is missing.": K / squares,
            "K may hold integers, and an array of its type drops fractions. Use floats.": (
                right.round(9).astype(K.dtype)
            ),
        }
        changed = "normalise changes the matrix that it is given. Return a new one."
        found = numbers(marking.call_unchanged(normalise, K, message=changed), "normalise(K)")
        for divisor in (K.diagonal(), np.sqrt(K.diagonal())):
            if among(found, [K / divisor, K / divisor[:, None]]):
                raise Incorrect(one_sided)
        hint = "Each entry should be the cosine of an angle, so the diagonal should hold ones."
        expect(found, right, "normalise(K)", mistakes, hint=hint)


def _read_graph(graph: Any, what: str) -> Graph:
    if not isinstance(graph, dict) or not {"nodes", "edges"} <= graph.keys():
        raise Incorrect(f'{what} should be a dictionary with the keys "nodes" and "edges".')
    nodes, edges = list(graph["nodes"]), [tuple(edge) for edge in graph["edges"]]
    for edge in edges:
        in_range = all(isinstance(end, Integral) and 0 <= int(end) < len(nodes) for end in edge)
        if not in_range or len(edge) != 2 or edge[0] == edge[1]:
            raise Incorrect(f"In {what}, {edge} is not a pair of two different node positions.")
    if len(set(map(frozenset, edges))) < len(edges):
        raise Incorrect(f"{what} lists an edge twice. (i, j) and (j, i) are the same edge.")
    return {"nodes": nodes, "edges": edges}


def _isomorphic(a: Graph, b: Graph) -> bool:
    """Try every renumbering, which is affordable up to MAX_NODES."""
    edges = set(map(frozenset, b["edges"]))
    return any(
        [b["nodes"][i] for i in new] == a["nodes"]
        and {frozenset((new[i], new[j])) for i, j in a["edges"]} == edges
        for new in permutations(range(len(b["nodes"])))
    )


@exercise("graph-kernels/collision")
def _collision(graph_a: Any, graph_b: Any) -> None:
    a, b = _read_graph(graph_a, "graph_a"), _read_graph(graph_b, "graph_b")
    if any(len(g["nodes"]) > MAX_NODES or set(g["nodes"]) - {"C", "O"} for g in (a, b)):
        raise Incorrect(f"Use only C and O, and at most {MAX_NODES} nodes in each graph.")
    if _counts(a) != _counts(b):
        raise Incorrect(f"These graphs have different counts: {_counts(a)} and {_counts(b)}.")
    if _isomorphic(a, b):
        raise Incorrect("These graphs are isomorphic: renumbering one of them gives the other.")


def _count_gram(labels: Iterable[Iterable[Hashable]]) -> Array:
    counts = [Counter(of_graph) for of_graph in labels]
    columns = {label: i for i, label in enumerate(set().union(*counts))}
    features = np.zeros((len(counts), len(columns)))
    for row, count in zip(features, counts, strict=True):
        row[[columns[label] for label in count]] = list(count.values())
    return features @ features.T


@exercise("graph-kernels/label-counts")
def _label_counts(count_gram: Function) -> None:
    for graphs in (_random_graphs(), _random_graphs(("C(C)", "C(C,O)", "O(C)", "c(c)", "C O"))):
        right = _count_gram(graph["nodes"] for graph in graphs)
        mistakes = {
            "Count how often each label occurs, and not only whether it does.": _count_gram(
                set(graph["nodes"]) for graph in graphs
            ),
            "Return the Gram matrix without normalising it.": cosines(right),
        }
        hint = "Any string can be a label, and a column must mean the same label in every graph."
        found = count_gram(graphs)
        expect(found, right, "count_gram(graphs)", mistakes, hint=hint)
        if not isinstance(found, np.ndarray):
            raise Incorrect("The values are right. Return them as a NumPy array.")


def _correct(K: Array, y: Array, C: float, train: Array, test: Array) -> int:
    model = svm(kernel="precomputed", C=C).fit(K[np.ix_(train, train)], y[train])
    return int(np.sum(model.predict(K[np.ix_(test, train)]) == y[test]))


def _tables(
    grams: Sequence[Array],
    Cs: Sequence[float],
    y: Array,
    outer: Any,
    inner: Any,
    *,
    map_back: bool = True,
    pooled: bool = True,
) -> tuple[Array, Array]:
    """Inner and outer accuracies, each with a row for a split and a column for a candidate."""
    candidates = [(K, C) for K in grams for C in Cs]
    inside, outside = [], []
    for train, test in outer.split(y, y):
        splits = list(inner.split(train, y[train]))
        if map_back:
            splits = [(train[a], train[b]) for a, b in splits]
        hits = np.array([[_correct(K, y, C, a, b) for a, b in splits] for K, C in candidates])
        sizes = [len(b) for _, b in splits]
        inside.append(hits.sum(axis=1) / len(train) if pooled else (hits / sizes).mean(axis=1))
        outside.append([_correct(K, y, C, train, test) / len(test) for K, C in candidates])
    return np.array(inside), np.array(outside)


def _of_winners(inside: Array, outside: Array) -> Array:
    return np.asarray(outside[np.arange(len(inside)), inside.argmax(axis=1)])


@exercise("graph-kernels/nested")
def _nested(nested_scores: Function) -> None:
    from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold

    # Weak features, so that the best candidate changes from fold to fold and each leak shows.
    # The draw has ties, the inner folds differ in size, and the earlier C is the larger one,
    # so that each part of the rule for choosing decides some fold.
    rng = np.random.default_rng(47)
    y = rng.permutation(np.repeat([-1, 1], 30))
    grams = [X @ X.T for X in rng.normal(size=(2, 60, 4)) + 0.25 * y[:, None]]
    Cs, outer = [1, 0.1], RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=0)
    given = (grams, Cs, y, outer, StratifiedKFold(4, shuffle=True, random_state=0))
    found = nested_scores(*given)
    inside, outside = _tables(*given)
    right = _of_winners(inside, outside)

    def preferring(*order: int) -> Array:
        return _of_winners(inside[:, order], outside[:, order])

    mistakes = {
        "In a tie, choose the earlier matrix, even if its C comes later.": preferring(0, 2, 1, 3),
        "In a tie, choose the C that comes first in Cs.": preferring(1, 0, 3, 2),
        "In a tie, choose the first candidate, not the last.": preferring(3, 2, 1, 0),
        "Only the first matrix in grams was tried.": preferring(0, 1),
        "The outer test fold chose the candidate. Only the inner folds may choose.": (
            outside.max(axis=1)
        ),
        "These are inner scores. Refit the chosen candidate, and test it on the outer fold.": (
            inside.max(axis=1)
        ),
        "Return accuracies, not numbers of correct predictions.": right * len(y) / 4,
        "Return the accuracy on every outer split, not their mean.": right.mean(),
        "The inner splits are positions within train, not within the whole data set.": lambda: (
            _of_winners(*_tables(*given, map_back=False))
        ),
        "Choose by the total of correct predictions, not by the mean of the folds' accuracies.": (
            lambda: _of_winners(*_tables(*given, pooled=False))
        ),
    }
    hint = "Use the Cs, outer and inner that are passed in, and choose again in each outer split."
    expect(found, right, "the nested scores", mistakes, hint=hint)


def _next_labels(
    graph: Graph, gather: Callable[[list[Any]], Any] = sorted, *, both_ends: bool = True
) -> list[Any]:
    old = graph["nodes"]
    near: list[list[Any]] = [[] for _ in old]
    for i, j in graph["edges"]:
        near[i].append(old[j])
        if both_ends:
            near[j].append(old[i])
    return [(own, tuple(gather(labels))) for own, labels in zip(old, near, strict=True)]


def _grouping(labels: Iterable[Iterable[Hashable]]) -> list[int]:
    """Which nodes share a label, across all the graphs, however the labels are spelt."""
    seen: dict[Hashable, int] = {}
    return [seen.setdefault(label, len(seen)) for of_graph in labels for label in of_graph]


@exercise("graph-kernels/relabel")
def _relabel(relabel: Function) -> None:
    changed = (
        "relabel changes the graph that it is given. Build a new one, and then run the cells "
        "that define toys and molecules again."
    )
    graphs = [
        *_random_graphs(),
        # Joined without a separator, these two labels would both become CCC.
        {"nodes": ["C", "CC"], "edges": [(0, 1)]},
        # Without brackets, two iterations give the star's tips the label of the path's middle.
        {"nodes": ["C"] * 5, "edges": [(0, 1), (0, 2), (0, 3), (0, 4)]},
        {"nodes": ["C"] * 3, "edges": [(0, 1), (1, 2)]},
    ]
    for _ in range(2):
        answers = (marking.call_unchanged(relabel, graph, message=changed) for graph in graphs)
        results = [_read_graph(answer, "the result of relabel") for answer in answers]
        for old, new in zip(graphs, results, strict=True):
            same_edges = set(map(frozenset, old["edges"])) == set(map(frozenset, new["edges"]))
            if not same_edges or len(old["nodes"]) != len(new["nodes"]):
                raise Incorrect("Change only the labels. Keep every node and every edge.")
        right = [_next_labels(graph) for graph in graphs]
        mistakes = {
            "The order of the edges affects your labels. Sort the neighbours' labels.": [
                _next_labels(graph, list) for graph in graphs
            ],
            "The neighbours' labels form a multiset. A set drops the repeated labels.": [
                _next_labels(graph, lambda labels: sorted(set(labels))) for graph in graphs
            ],
            "An edge makes each of its ends a neighbour of the other.": [
                _next_labels(graph, both_ends=False) for graph in graphs
            ],
            "The new label must include the node's own old label.": [
                [near for _, near in labels] for labels in right
            ],
            "Different labels look the same once they are joined. Put separators between them.": [
                ["".join(map(str, [own, *near])) for own, near in labels] for labels in right
            ],
        }
        expect(
            _grouping(graph["nodes"] for graph in results),
            _grouping(right),
            "which nodes share a new label",
            {message: _grouping(labels) for message, labels in mistakes.items()},
            hint=(
                "Build each new label from old labels only, in the same way for every graph. It "
                "must show where the node's own label ends, and where each neighbour's label ends."
            ),
        )
        graphs = results


def _iterations(graphs: list[Graph], depth: int) -> Array:
    """The vertex histogram Gram matrix of each iteration from 0 to `depth`."""
    grams = []
    for _ in range(depth + 1):
        grams.append(_count_gram(graph["nodes"] for graph in graphs))
        graphs = [graph | {"nodes": _next_labels(graph)} for graph in graphs]
    return np.array(grams)


@exercise("graph-kernels/wl-kernel")
def _wl_kernel(wl_grams: Function) -> None:
    graphs = _random_graphs()
    for depth in (2, 3, 0):
        separate = _iterations(graphs, depth)
        right = separate.cumsum(axis=0)
        mistakes = {
            "Each matrix holds one iteration only. Add the earlier iterations to it.": separate,
            "Return depth + 1 matrices, the first of them for iteration 0.": right[1:],
            "One matrix is missing. The last is that of the depth given.": right[:-1],
            "All your matrices are the last one. `+=` changes an array in place.": (
                [right[-1]] * len(right)
            ),
        }
        hint = "Each iteration relabels the graphs of the iteration before. Do not normalise."
        expect(wl_grams(graphs, depth), right, "wl_grams(graphs, depth)", mistakes, hint=hint)


@cache
def _mutag_tables() -> tuple[Array, Array]:
    from sklearn.model_selection import RepeatedStratifiedKFold

    from ...datasets import load_mutag

    molecules, y = load_mutag()
    outer = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=42)
    grams = list(_iterations(molecules, 3).cumsum(axis=0))
    return _tables(grams, [0.001, 0.01, 0.1, 1, 10], y, outer, stratified_folds(3))


@exercise("graph-kernels/compare")
def _compare(depth_scores: Any, tuned_scores: Any) -> None:
    inside, outside = _mutag_tables()
    right = np.array(list(map(_of_winners, np.hsplit(inside, 4), np.hsplit(outside, 4))))
    hint = "Use the unnormalised matrices, with Cs, outer and inner as on the page."
    transposed = {"Give each depth a row, and each outer split a column.": right.T}
    expect(depth_scores, right, "depth_scores", transposed, decimals=2, hint=hint)
    mistakes = {
        "Each fold's depth was chosen by its test accuracy. The inner loop must choose.": (
            right.max(axis=0)
        ),
        "These are the scores of one fixed depth. The inner loop must choose the depth.": (
            right[right.mean(axis=1).argmax()]
        ),
    }
    tuned = _of_winners(inside, outside)
    expect(tuned_scores, tuned, "tuned_scores", mistakes, decimals=2, hint=hint)
