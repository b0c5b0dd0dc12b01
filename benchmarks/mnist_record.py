"""Choose among the scaling-up page's recipes on all of MNIST, test the winner, and record it.

python benchmarks/mnist_record.py DATA_HOME
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
from hardware import describe_hardware
from scipy.stats import binomtest
from sklearn.model_selection import train_test_split

from coursekit.datasets import fetch_mnist
from coursekit.publishing.source.course import read_course
from coursekit.svm import ChunkedSVC

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "src/coursekit/datasets/data/mnist_record.json"
VALIDATION_IMAGES = 10_000


def page_answers() -> dict[str, Any]:
    """Run the answer cells that define the recipes, so that what is measured is what is taught."""
    page = read_course(ROOT).pages["book/case-studies/scaling-up"]
    answers = {exercise.id: exercise.answer for exercise in page.exercises if exercise.answer}
    names: dict[str, Any] = {"np": np, "ChunkedSVC": ChunkedSVC}
    for id_ in ("deskew", "strokes", "shifts", "choose"):
        exec(compile(answers[id_].source, f"{page.name}/{id_}", "exec"), names)
    return names


def validate(page: dict[str, Any], X: Any, y: Any) -> tuple[dict[str, int], str]:
    X_train, X_val, y_train, y_val = train_test_split(
        X / np.float32(255), y, test_size=VALIDATION_IMAGES, stratify=y, random_state=42
    )
    predictors = {}
    for name, recipe in page["recipes"].items():
        print(f"training: {name}", flush=True)
        predictors[name] = page["train"](X_train, y_train, **recipe)
    errors, winner = page["choose"](predictors, X_val, y_val)
    return errors, winner


def main(data_home: Path) -> None:
    page = page_answers()
    (X, y), (X_test, y_test) = fetch_mnist(data_home)
    validation_errors, winner = validate(page, X, y)

    start = time.perf_counter()
    predict = page["train"](X / np.float32(255), y, **page["recipes"][winner])
    predicted = predict(X_test / np.float32(255))
    seconds = time.perf_counter() - start

    errors = int(np.sum(predicted != y_test))
    interval = binomtest(errors, len(y_test)).proportion_ci(method="wilson")
    record = {
        "command": "python benchmarks/mnist_record.py DATA_HOME",
        "hardware": describe_hardware(),
        "validation": {"images": VALIDATION_IMAGES, "errors": validation_errors},
        "winner": winner,
        "test": {
            "images": len(y_test),
            "errors": errors,
            "wilson_95": [round(float(end), 6) for end in interval],
        },
        "seconds": round(seconds, 1),
    }
    text = json.dumps(record, indent=2)
    RECORD.write_text(f"{text}\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_home", type=Path, help="the folder for MNIST's four files")
    main(parser.parse_args().data_home)
