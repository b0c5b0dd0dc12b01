from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import deepcopy
from functools import cache
from itertools import combinations, permutations
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold
from sklearn.svm import SVC

from ...datasets import load_mutag
from ..marking import Array, Function, Incorrect, Uncopied, close, exercise, expect, numbers

Graph = dict[str, Any]

TOYS: list[Graph] = [
    {"nodes": ["C", "C", "O"], "edges": [(0, 1), (1, 2)]},
    {"nodes": ["C", "O"], "edges": [(0, 1)]},
    {"nodes": ["C", "C", "C"], "edges": [(0, 1), (1, 2), (2, 0)]},
]
INNER = StratifiedKFold(3, shuffle=True, random_state=42)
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
        raise Incorrect(f"Return four counts for every graph, zeros too. You gave {min(lengths)}.")
    found, right = np.array(rows), np.array([_counts(graph) for graph in graphs])

    def matches(counts: Any) -> bool:
        return any(close(found[:, order], counts) for order in permutations(range(4)))

    if matches(right):
        return
    if any(matches([_counts(graph, [bond]) for graph in graphs]) for bond in ("CO", "OC")):
        raise Incorrect("An edge may be listed either way round. O–C is a C–O edge too.")
    initials = [graph | {"nodes": [label[0] for label in graph["nodes"]]} for graph in graphs]
    if matches([_counts(graph) for graph in initials]):
        raise Incorrect("Compare whole labels. Cl is chlorine, not carbon.")
    if any(matches(right * [1, 1, *factors]) for factors in [(2, 2), (2, 1), (1, 2)]):
        raise Incorrect("Some edges are counted twice. Each is one bond, though it has two ends.")
    for column, part in enumerate(["C nodes", "O nodes", "C–C edges", "C–O edges"]):
        if not any(close(counts, right[:, column]) for counts in found.T):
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
    hint = "Use np.linalg.eigvalsh on K_toys."
    expect(found, np.linalg.eigvalsh(right), "eigenvalues", atol=6e-3, hint=hint)


@exercise("graph-kernels/normalise")
def _normalise(normalise: Function) -> None:
    for n, dtype in [(3, float), (5, int)]:
        features = np.random.default_rng(n).integers(1, 6, size=(n, 4))
        K: Array = (features @ features.T).astype(dtype)
        squares = np.outer(K.diagonal(), K.diagonal())
        one_sided = K / K.diagonal()
        mistakes = {
            "The diagonal holds squared lengths. A square root is missing.": K / squares,
            "Each entry involves two graphs, but you divide by the column's only.": one_sided,
            "Each entry involves two graphs, but you divide by the row's only.": one_sided.T,
            "K may hold integers, and an array of its type drops fractions. Use floats.": (
                np.eye(n)
            ),
        }
        hint = "The result should be symmetric, with ones on its diagonal."
        expect(normalise(K), K / np.sqrt(squares), "normalise(K)", mistakes, hint=hint)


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
        raise Incorrect(f"The kernel tells these apart: they count {_counts(a)} and {_counts(b)}.")
    if _isomorphic(a, b):
        raise Incorrect("These are the same graph: renumbering the nodes of one gives the other.")


def _count_gram(labels: Iterable[Iterable[Hashable]]) -> Array:
    counts = [Counter(of_graph) for of_graph in labels]
    columns = {label: i for i, label in enumerate(set().union(*counts))}
    features = np.zeros((len(counts), len(columns)))
    for row, count in zip(features, counts, strict=True):
        row[[columns[label] for label in count]] = list(count.values())
    return features @ features.T


@exercise("graph-kernels/label-counts")
def _label_counts(count_gram: Function) -> None:
    for graphs in (_random_graphs(), _random_graphs(("C(C)", "C(C,O)", "O(C)"))):
        right = _count_gram(graph["nodes"] for graph in graphs)
        lengths = np.sqrt(right.diagonal())
        mistakes = {
            "Count how often each label occurs, and not only whether it does.": _count_gram(
                set(graph["nodes"]) for graph in graphs
            ),
            "Leave this matrix unnormalised.": right / np.outer(lengths, lengths),
        }
        hint = "Any string can be a label, and a column must mean the same label in every graph."
        expect(count_gram(graphs), right, "count_gram(graphs)", mistakes, hint=hint)


def _correct(K: Array, y: Array, C: float, train: Array, test: Array) -> int:
    model = SVC(kernel="precomputed", C=C).fit(K[np.ix_(train, train)], y[train])
    return int(np.sum(model.predict(K[np.ix_(test, train)]) == y[test]))


def _tables(
    grams: Sequence[Array], Cs: Sequence[float], y: Array, outer: Any, *, map_back: bool = True
) -> tuple[Array, Array]:
    """Inner and outer accuracies, each with a row for a split and a column for a candidate."""
    candidates = [(K, C) for K in grams for C in Cs]
    inside, outside = [], []
    for train, test in outer.split(y, y):
        splits = list(INNER.split(train, y[train]))
        if map_back:
            splits = [(train[a], train[b]) for a, b in splits]
        inside.append(
            [sum(_correct(K, y, C, a, b) for a, b in splits) / len(train) for K, C in candidates]
        )
        outside.append([_correct(K, y, C, train, test) / len(test) for K, C in candidates])
    return np.array(inside), np.array(outside)


def _of_winners(inside: Array, outside: Array) -> Array:
    return np.asarray(outside[np.arange(len(inside)), inside.argmax(axis=1)])


@exercise("graph-kernels/nested")
def _nested(nested_scores: Function) -> None:
    # Weak features, so that the winner changes from fold to fold and each leak shows.
    # This draw also has ties between a later C of one matrix and an earlier C of the next.
    rng = np.random.default_rng(19)
    y = rng.permutation(np.repeat([-1, 1], 30))
    grams = [X @ X.T for X in rng.normal(size=(2, 60, 4)) + 0.25 * y[:, None]]
    Cs, outer = [0.03, 3], RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=0)
    found = nested_scores(grams, Cs, y, outer, INNER)
    inside, outside = _tables(grams, Cs, y, outer)
    right = _of_winners(inside, outside)
    by_C = [0, 2, 1, 3]
    mistakes = {
        "In a tie the earlier matrix wins, even with a later C.": (
            _of_winners(inside[:, by_C], outside[:, by_C])
        ),
        "In a tie keep the first candidate, not the last.": (
            _of_winners(inside[:, ::-1], outside[:, ::-1])
        ),
        "The outer test fold chose the winner. Only the inner folds may.": outside.max(axis=1),
        "These are the winners' inner scores. Refit, and score on the outer fold.": (
            inside.max(axis=1)
        ),
        "The inner splits are positions within train, not within the whole data.": lambda: (
            _of_winners(*_tables(grams, Cs, y, outer, map_back=False))
        ),
        "Only the first matrix in grams was tried.": _of_winners(inside[:, : len(Cs)], outside),
        "Return accuracies, not numbers of right answers.": right * len(y) / 4,
        "Return the score of every outer split, not their mean.": right.mean(),
    }
    hint = "Choose afresh in each outer split, take the first of tied candidates, and refit it."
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
    chain = deepcopy(TOYS[0])
    relabel(Uncopied(chain))
    if chain["nodes"] != TOYS[0]["nodes"]:
        raise Incorrect(
            "relabel changes the graph that it is given. Build a new one, and then run the cells "
            "that define toys and molecules again."
        )
    graphs = _random_graphs()
    for _ in range(2):
        results = [_read_graph(relabel(graph), "the result of relabel") for graph in graphs]
        for old, new in zip(graphs, results, strict=True):
            same_edges = set(map(frozenset, old["edges"])) == set(map(frozenset, new["edges"]))
            if not same_edges or len(old["nodes"]) != len(new["nodes"]):
                raise Incorrect("Change only the labels. Keep every node and every edge.")
        right = [_next_labels(graph) for graph in graphs]
        mistakes = {
            "The order of the edges affects your labels. Sort the neighbours' labels.": [
                _next_labels(graph, list) for graph in graphs
            ],
            "Repeats among the neighbours' labels matter, and a set drops them.": [
                _next_labels(graph, lambda labels: sorted(set(labels))) for graph in graphs
            ],
            "An edge makes each of its ends a neighbour of the other.": [
                _next_labels(graph, both_ends=False) for graph in graphs
            ],
            "The new label must include the node's own old label.": [
                [near for _, near in labels] for labels in right
            ],
        }
        expect(
            _grouping(graph["nodes"] for graph in results),
            _grouping(right),
            "which nodes share a new label",
            {message: _grouping(labels) for message, labels in mistakes.items()},
            hint="Build each new label from old labels only, in the same way for every graph.",
        )
        graphs = results


def _rounds(graphs: list[Graph], depth: int) -> Array:
    """The label-count Gram matrix of each round from 0 to `depth`."""
    grams = []
    for _ in range(depth + 1):
        grams.append(_count_gram(graph["nodes"] for graph in graphs))
        graphs = [graph | {"nodes": _next_labels(graph)} for graph in graphs]
    return np.array(grams)


@exercise("graph-kernels/wl-kernel")
def _wl_kernel(wl_grams: Function) -> None:
    graphs = _random_graphs()
    for depth in (2, 3, 0):
        rounds = _rounds(graphs, depth)
        right = rounds.cumsum(axis=0)
        mistakes = {
            "Each matrix holds one round only. Add the earlier rounds to it.": rounds,
            "Return depth + 1 matrices, the first of them for round 0.": right[1:],
            "One matrix is missing. The last is that of the depth given.": right[:-1],
            "All your matrices are the last one. `+=` changes an array in place.": (
                [right[-1]] * len(right)
            ),
        }
        hint = "Each round relabels the graphs of the round before."
        expect(wl_grams(graphs, depth), right, "wl_grams(graphs, depth)", mistakes, hint=hint)


@cache
def _mutag_tables() -> tuple[Array, Array]:
    molecules, y = load_mutag()
    outer = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=42)
    return _tables(list(_rounds(molecules, 3).cumsum(axis=0)), [0.001, 0.01, 0.1, 1, 10], y, outer)


@exercise("graph-kernels/compare")
def _compare(depth_scores: Any, tuned_scores: Any) -> None:
    inside, outside = _mutag_tables()
    right = np.array(list(map(_of_winners, np.hsplit(inside, 4), np.hsplit(outside, 4))))
    hint = "Use the unnormalised matrices, with Cs, outer and inner as on the page."
    transposed = {"Give each depth a row, and each outer split a column.": right.T}
    expect(depth_scores, right, "depth_scores", transposed, atol=6e-3, hint=hint)
    mistakes = {
        "You took each fold's best depth by its test score. Let the inner loop choose.": (
            right.max(axis=0)
        ),
        "That is the depth with the best outer scores. Let the inner loop choose.": (
            right[right.mean(axis=1).argmax()]
        ),
    }
    tuned = _of_winners(inside, outside)
    expect(tuned_scores, tuned, "tuned_scores", mistakes, atol=6e-3, hint=hint)
