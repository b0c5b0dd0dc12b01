"""Time ChunkedSVC beside SVC and scikit-learn-intelex, fit plus predict, on random tables.

python benchmarks/svm_breadth.py [SEED]

Needs the `benchmark` extra. After changing the solver, take a seed that you have not looked at.
"""

import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.datasets import make_classification, make_moons
from sklearn.svm import SVC
from sklearnex.svm import SVC as IntelexSVC

from coursekit.svm import ChunkedSVC

TASKS = 24


def tasks(seed: int) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    rng = np.random.default_rng(seed)
    for _ in range(TASKS):
        rows = int(round(np.exp(rng.uniform(np.log(2000), np.log(20_000))), -2))
        columns = int(rng.choice([2, 5, 10, 20, 50, 100, 300]))
        classes = 2 if columns == 2 else int(rng.choice([2, 2, 3, 5, 10]))
        noise = float(rng.choice([0, 0.05, 0.15, 0.3]))
        kernel = str(rng.choice(["rbf", "rbf", "rbf", "poly", "linear"]))
        C = float(rng.choice([0.1, 1] if kernel == "linear" else [1, 1, 10, 100]))
        shape = {"n_samples": rows + rows // 4, "random_state": rng.integers(2**31)}
        if columns == 2:
            X, y = make_moons(noise=0.1 + 1.5 * noise, **shape)
        else:
            used = {"n_informative": min(columns, 15), "n_redundant": 0, "n_features": columns}
            X, y = make_classification(n_classes=classes, flip_y=noise, **used, **shape)
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        name = f"{rows:,} × {columns}, {classes} classes, noise {noise:g}, {kernel}, C = {C:g}"
        yield name, (X[:rows], y[:rows], X[rows:]), {"kernel": kernel, "C": C}


def best_time(model: Any, X: Any, y: Any, queries: Any) -> tuple[float, Any]:
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.perf_counter()
        predicted = model.fit(X, y).predict(queries)
        times.append(time.perf_counter() - start)
    return min(times), predicted


def main(seed: str = "0") -> None:
    seconds = []
    for name, data, settings in tasks(int(seed)):
        runs = [best_time(model(**settings), *data) for model in (SVC, IntelexSVC, ChunkedSVC)]
        (svc, expected), (intelex, _), (ours, predicted) = runs
        seconds.append([svc, intelex, ours])
        print(
            f"| {name} | {svc:.2f} s | {intelex:.2f} s | {ours:.2f} s | {svc / ours:.1f} "
            f"| {intelex / ours:.1f} | {np.sum(predicted != expected)} |",
            flush=True,
        )
    table = np.array(seconds)
    for column, rival in enumerate(["SVC", "intelex"]):
        ratios = table[:, column] / table[:, 2]
        print(
            f"Against {rival}: geometric mean {np.exp(np.log(ratios).mean()):.2f}, "
            f"lowest above 0.1 s {ratios[table[:, 2] > 0.1].min():.2f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
