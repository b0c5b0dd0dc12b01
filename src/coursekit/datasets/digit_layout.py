"""Find where the table of a digit file starts, and what each of its columns is."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from .text_files import BadFile

PIXELS = 784
_LABEL_NAMES = {"label", "class", "digit", "target"}
_INDEX_NAME = re.compile(r"|index|id|imageid|unnamed: ?[\d.]+")
_PIXEL_NAME = re.compile(r"(?:pixel[ _]?|v|x)?(\d+)|(\d+)x(\d+)")
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?")
_WANTED = f"expected {PIXELS} pixel columns and perhaps a label"
_MAX_TITLE_ROWS = 50

Lines = Iterator[tuple[int, str]]


@dataclass
class Layout:
    """`pixels` and `label` are positions of columns. `names` is None without a header.

    `is_guessed` means that no header says whether there is a label, and where.
    """

    separator: str
    width: int
    names: list[str] | None
    pixels: list[int]
    label: int | None
    is_guessed: bool

    def column(self, position: int) -> str:
        return f"column {position + 1}" + (f" ({self.names[position]})" if self.names else "")


def find_layout(lines: Lines) -> tuple[Layout, Lines]:
    """Read past any title and header. Return the layout and the rows of data."""
    above: list[tuple[int, list[str]]] = []
    for row, line in islice(lines, _MAX_TITLE_ROWS):
        if not above and re.match(r"\s*<(!doctype|html|head|body|\?xml|!--)", line, re.IGNORECASE):
            raise BadFile("it is an HTML page, perhaps a sign-in page; download the data again")
        if "\0" in line:
            raise BadFile("it is not UTF-8 text; unpack it, or save it as CSV (UTF-8)")
        # Between semicolons or tabs, a comma is a decimal mark.
        separator = next((mark for mark in ";\t|" if line.count(mark) >= PIXELS // 8), ",")
        cells = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=separator))]
        filled = list(filter(None, cells))
        if len(filled) < PIXELS // 8:
            above.append((row, re.findall(r'[^,;\t|"]+', line)))
        elif _are_numbers(filled) and not _counts_columns(filled):
            for earlier, found in above:
                # With no header to mark the start, a short row of numbers may be a damaged image.
                if _are_numbers(found):
                    raise BadFile(f"row {earlier} has {len(found)} columns; {_WANTED}")
            return _without_header(separator, len(cells), row), chain([(row, line)], lines)
        else:
            return _from_header(separator, cells, row), lines
    if not above:
        raise BadFile("it is empty")
    row, widest = max(above, key=lambda entry: len(entry[1]))
    raise BadFile(f"row {row} has {len(widest)} columns; {_WANTED}")


def _are_numbers(cells: list[str]) -> bool:
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _counts_columns(cells: list[str]) -> bool:
    """Whether this is the header 0, 1, 2, … of pandas. No image has so many different values."""
    return len(set(filter(str.isdecimal, cells))) >= PIXELS


def _without_header(separator: str, width: int, row: int) -> Layout:
    if width not in (PIXELS, PIXELS + 1):
        raise BadFile(f"row {row} has {width} columns; {_WANTED}")
    pixels = list(range(width - PIXELS, width))
    return Layout(separator, width, None, pixels, 0 if width > PIXELS else None, True)


def _from_header(separator: str, names: list[str], row: int) -> Layout:
    pixels, labels = [], []
    for position, name in enumerate(names):
        if found := _PIXEL_NAME.fullmatch(name):
            number = int(found[1]) if found[1] else 28 * int(found[2]) + int(found[3])
            pixels.append((number, position))
        elif name in _LABEL_NAMES:
            labels.append(position)
        # Beside a label, another column is a remark. Without one, it may be the label misspelt.
        elif not _INDEX_NAME.fullmatch(name) and _LABEL_NAMES.isdisjoint(names):
            raise BadFile(
                f"row {row}, column {position + 1}: {name[:40]!r} is not 'label', an index, or one "
                f"of pixel0 to pixel{PIXELS - 1}"
            )
    # Columns that are only numbered have no name for the label.
    is_guessed = not labels and all(
        names[position].lstrip("vx").isdecimal() for _, position in pixels
    )
    if is_guessed and len(pixels) == PIXELS + 1:
        labels.append(pixels.pop(pixels.index(min(pixels)))[1])
    if len(pixels) != PIXELS or len(labels) > 1:
        raise BadFile(
            f"row {row} names {len(pixels)} pixel and {len(labels)} label columns; {_WANTED}"
        )
    pixels.sort()
    for expected, (number, position) in enumerate(pixels, start=pixels[0][0]):
        if number != expected:
            raise BadFile(
                f"row {row}, column {position + 1}: the pixel columns repeat or skip a number "
                f"at {names[position]!r}"
            )
    positions = [position for _, position in pixels]
    return Layout(
        separator, len(names), names, positions, labels[0] if labels else None, is_guessed
    )
