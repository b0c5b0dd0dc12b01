"""Data that ships in the package. The site's credits page gives its sources and terms."""

import json
import lzma
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _read(name: str) -> bytes:
    return lzma.decompress((files(__package__) / "data" / f"{name}.xz").read_bytes())


def load_digit_sample() -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Return 5,000 MNIST digits, 500 of each, sorted by label.

    `X` has shape (5000, 784): each 28 × 28 image row by row, from 0 (paper) to 255 (ink).
    """
    rows = np.frombuffer(_read("digits.bin"), np.uint8).reshape(-1, 785)
    return rows[:, :-1].copy(), rows[:, -1].astype(np.int64)


def load_mutag() -> tuple[list[dict[str, Any]], NDArray[np.int64]]:
    """Return 188 molecules and their labels, +1 for mutagenic and -1 for not.

    A molecule is `{"nodes": [elements], "edges": [pairs of positions]}`. Each bond is listed once,
    without its type, and hydrogen atoms are left out.
    """
    stored = json.loads(_read("mutag.json"))
    graphs = [{"nodes": g["nodes"], "edges": list(map(tuple, g["edges"]))} for g in stored]
    return graphs, np.array([graph["label"] for graph in stored])


def load_recorded(name: str) -> dict[str, Any]:
    """Return what a full-size benchmark recorded: `"mnist_speed"` or `"mnist_record"`."""
    if name not in ("mnist_speed", "mnist_record"):
        raise ValueError(f"Expected 'mnist_speed' or 'mnist_record', but got {name!r}.")
    recorded: dict[str, Any] = json.loads((files(__package__) / f"data/{name}.json").read_bytes())
    return recorded


def load_splice() -> tuple[list[str], NDArray[np.str_]]:
    """Return 3,190 DNA sequences of 60 letters, and what lies at the middle of each.

    The labels are `"EI"` (exon to intron), `"IE"` (intron to exon) and `"N"` (neither). Some
    sequences are repeated, and a few hold the letters D, N, R or S for an uncertain base.
    """
    rows = [line.split() for line in _read("splice.txt").decode().splitlines()]
    return [sequence for sequence, _ in rows], np.array([label for _, label in rows])
