"""Write files in the layouts of the Kaggle digit task."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .bundled import load_digit_sample


def write_submission(labels: ArrayLike, path: str | os.PathLike[str]) -> None:
    """Write one predicted digit for each test image as `ImageId,Label`, counted from 1.

    A name that ends in `.gz` or `.zip` gives a compressed file. If anything fails,
    a file already at `path` is left as it was.
    """
    digits = np.asarray(labels)
    if digits.ndim != 1 or not digits.size:
        raise ValueError(f"Expected one label for each image, but got shape {digits.shape}.")
    if digits.dtype.kind not in "iuf":
        raise ValueError(f"Expected the labels to be numbers, but got {digits.dtype} values.")
    if (wrong := np.flatnonzero(~np.isin(digits, range(10)))).size:
        raise ValueError(f"Image {wrong[0] + 1} has the label {digits[wrong[0]]}, not 0 to 9.")
    named = Path(path).expanduser()
    target = named.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    # Replacing a file needs no right to write to it, so that has to be asked for.
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(f"Cannot write {path}: the file is read-only.")
    table = pd.DataFrame({"ImageId": range(1, len(digits) + 1), "Label": digits.astype(int)})
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        unfinished = Path(scratch, named.name)
        table.to_csv(unfinished, index=False, lineterminator="\n")
        if target.is_file():
            shutil.copymode(target, unfinished)
        unfinished.replace(target)


def sample_task_folder() -> Path:
    """Write the bundled digits as Kaggle lays its task out, and return the temporary folder.

    `train.csv` has 4,000 labelled rows, `test.csv` a stratified 1,000 without labels, and
    `sample_submission.csv` a zero for each of those. The folder is removed when Python exits.
    """
    from sklearn.model_selection import train_test_split

    X, y = load_digit_sample()
    X_train, X_test, y_train, _ = train_test_split(X, y, test_size=0.2, stratify=y, random_state=42)
    folder = Path(tempfile.mkdtemp(prefix="digits-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    pixels = ",".join(f"pixel{n}" for n in range(784))
    for name, header, rows in [
        ("train.csv", f"label,{pixels}", np.column_stack([y_train, X_train])),
        ("test.csv", pixels, X_test),
    ]:
        np.savetxt(folder / name, rows, fmt="%d", delimiter=",", header=header, comments="")
    write_submission(np.zeros(len(X_test), int), folder / "sample_submission.csv")
    return folder
