"""Read a CSV file of digit images, refusing any value that would otherwise be altered."""

import csv
import os
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .digit_layout import PIXELS, Layout, Lines, find_layout
from .text_files import BadFile, numbered_lines

# Numbers are parsed to 8 bytes a value, so only this many rows are held in that form at once.
_BATCH_ROWS = 1500
_SCALED = "the pixels are already scaled to 0 to 1; expected whole numbers from 0 to 255"


def read_digit_csv(
    path: str | os.PathLike[str],
) -> tuple[NDArray[np.uint8], NDArray[np.int64] | None]:
    """Read `train.csv` or `test.csv` of the Kaggle digit task.

    The file may be plain, `.gz` or `.zip`, up to 2 GiB uncompressed, and separated by commas,
    semicolons or tabs. A title, empty rows and an index column are passed over. Where no header
    names it, a label must come first.

    Returns
    -------
    X : uint8 array of shape (n, 784)
    y : array of shape (n,), or None if the file has no label column

    Raises
    ------
    ValueError
        Naming the file, the cause and, where it applies, the row and column.
    """
    try:
        with closing(numbered_lines(Path(path).expanduser())) as lines:
            layout, rows = find_layout(lines)
            rows, batches = _unquoted(rows, layout), []
            while batch := list(islice(rows, _BATCH_ROWS)):
                batches.append(_parse(batch, layout))
        if not batches:
            raise BadFile("it has a header but no rows")
        X = np.concatenate([batch[:, :PIXELS] for batch in batches])
        y = None
        if layout.label is not None:
            y = np.concatenate([batch[:, PIXELS] for batch in batches]).astype(np.int64)
        if X.max() == 1:
            raise BadFile(_SCALED)
        if layout.is_guessed:
            _refuse_shifted_columns(X, y)
    except BadFile as error:
        raise ValueError(f"{path}: {error}.") from None
    return X, y


def _unquoted(lines: Lines, layout: Layout) -> Lines:
    """One line for each row, in which every separator ends a cell and a decimal mark is a point."""
    separator = layout.separator
    for row, line in lines:
        if '"' in line:
            # A quoted remark may go on over several lines.
            text = chain([line], (more for _, more in lines))
            try:
                cells = next(csv.reader(text, delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise BadFile(f"row {row} is damaged: a quote is not closed") from error
            line = separator.join(cell.replace(separator, ".") for cell in cells)
        if (width := line.count(separator) + 1) != layout.width:
            raise BadFile(f"row {row} has {width} columns, but the table has {layout.width}")
        if "\0" in line:
            raise BadFile(f"row {row} is damaged: it has a null byte")
        yield row, line if separator == "," else line.replace(",", ".")


def _parse(batch: list[tuple[int, str]], layout: Layout) -> NDArray[np.uint8]:
    """Return the pixels in order, followed by the label if there is one."""
    columns = layout.pixels + ([] if layout.label is None else [layout.label])

    def numbers(lines: list[str], columns: list[int]) -> NDArray[np.float64]:
        """NaN throughout if any cell is not a number."""
        try:
            return np.loadtxt(
                lines, delimiter=layout.separator, usecols=columns, comments=None, ndmin=2
            )
        except ValueError:
            return np.full((len(lines), len(columns)), np.nan)

    highest = np.array([255] * PIXELS + [9])[: len(columns)]

    def is_allowed(values: NDArray[np.float64]) -> Any:
        return (values >= 0) & (values <= highest) & (values == np.floor(values))

    values = numbers([line for _, line in batch], columns)
    if is_allowed(values).all():
        return values.astype(np.uint8)
    row, line = next(
        (n, text) for n, text in batch if not is_allowed(numbers([text], columns)).all()
    )
    values = np.hstack([numbers([line], [column])[0] for column in columns])
    position = int(is_allowed(values).argmin())
    cell = line.split(layout.separator)[columns[position]].strip()
    raise BadFile(
        f"row {row}, {layout.column(columns[position])}: {_fault(cell, values, position)}"
    )


def _fault(cell: str, row: NDArray[Any], position: int) -> str:
    if not cell:
        return "the cell is empty"
    if np.isnan(row[position]):
        return f"{cell[:40]!r} is not a number"
    if position == PIXELS:
        return f"the label {cell} is not a digit from 0 to 9"
    if not 0 <= row[position] <= 255:
        return f"the pixel {cell} is outside 0 to 255"
    return _SCALED if row[:PIXELS].max() <= 1 else f"the pixel {cell} is not a whole number"


def _refuse_shifted_columns(X: NDArray[np.uint8], y: NDArray[np.int64] | None) -> None:
    """Without a header, only the blank corners of the images show where the label stands."""

    def holds_labels(corner: NDArray[np.uint8]) -> bool:
        return 0 < int(corner.max()) <= 9

    advice = f"add a header with 'label' and pixel0 to pixel{PIXELS - 1}"
    if y is None:
        if holds_labels(X[:, 0]) or holds_labels(X[:, -1]):
            raise BadFile(f"its {PIXELS} columns seem to be a label and only {PIXELS - 1} pixels")
    elif holds_labels(X[:, -1]) or not (y.any() or X[:, -1].max() > 9):
        raise BadFile(f"the label could be in the first or the last column; {advice}")
    elif len(y) > 1 and y[0] <= 1 and (np.diff(y) == 1).all():
        raise BadFile(f"the first column could be labels or row numbers; {advice}")
