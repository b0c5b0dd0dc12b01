"""Run the digit lesson at Kaggle's size, with only `folder` changed: its time, memory and score.

python benchmarks/digit_lesson.py [MNIST_FOLDER]

Kaggle's files are MNIST in another order, so a seeded shuffle of it stands for them.
"""

import sys
import tempfile
import time
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from nbclient import NotebookClient

from coursekit.datasets import fetch_mnist, write_submission

NOTEBOOK = Path(__file__).parents[1] / "notebooks/solutions/case-studies/digit-recognition.ipynb"
PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def write_task(folder: Path, data_home: str | None) -> np.ndarray:
    """Write Kaggle's three files, and return the labels of its test images."""
    X, y = map(np.concatenate, zip(*fetch_mnist(data_home), strict=True))
    train, test = np.split(np.random.default_rng(0).permutation(len(y)), [42_000])
    table = pd.DataFrame(X).add_prefix("pixel")
    table.iloc[train].set_axis(pd.Index(y[train], name="label")).to_csv(folder / "train.csv")
    table.iloc[test].to_csv(folder / "test.csv", index=False)
    write_submission(np.zeros(len(test), int), folder / "sample_submission.csv")
    return y[test]


def main(data_home: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        truth = write_task(Path(folder), data_home)
        notebook = nbformat.read(NOTEBOOK, as_version=4)
        for cell in notebook.cells:
            cell.source = cell.source.replace("datasets.sample_task_folder()", repr(folder))
        notebook.cells.append(nbformat.v4.new_code_cell(PEAK))
        start = time.perf_counter()
        NotebookClient(notebook).execute(cwd=folder)
        seconds = time.perf_counter() - start
        right = np.mean(pd.read_csv(Path(folder, "submission.csv"))["Label"] == truth)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    verdicts = {o.get("metadata", {}).get("text/html", {}).get("verdict") for o in outputs} - {None}
    print(f"{seconds:.0f} s, {int(outputs[-1].text) // 1024} MB, {right:.2%} right, {verdicts}")


if __name__ == "__main__":
    main(*sys.argv[1:])
