"""Read a Markdown notebook into cells that know their place in the file."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml
from nbformat import ValidationError

from .errors import CourseError
from .markdown import Link, Mark, find_marks


@dataclass(eq=False)
class Cell:
    """One cell of a page. `line` is where its first line of source stands in `file`."""

    is_code: bool
    source: str
    metadata: dict[str, Any]
    file: str
    line: int
    marks: list[Mark] = field(default_factory=list)
    # The files beside the page that this cell names, and those among them that it shows.
    files: list[str] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)
    outputs: list[dict[str, Any]] = field(default_factory=list)

    @property
    def tags(self) -> list[str]:
        return list(self.metadata.get("tags", []))

    @property
    def headings(self) -> list[str]:
        return [mark.value for mark in self.marks if mark.kind == "heading"]

    @property
    def links(self) -> list[Link]:
        return [mark for mark in self.marks if isinstance(mark, Link)]

    def error(self, problem: str, where: int | Mark = 0) -> CourseError:
        """Make an error that points at a mark, or so many lines into this cell."""
        offset = self.source.count("\n", 0, where.start) if isinstance(where, Mark) else where
        return CourseError(f"{self.file}:{self.line + offset}: {problem}")


def read_cells(
    text: str, file: str, extensions: frozenset[str]
) -> tuple[list[Cell], dict[str, Any]]:
    """Split a page into its cells and its front matter, exactly as Jupytext does."""
    # Slow to load, and not needed unless a page changed.
    from jupytext.myst import MystMetadataParsingError, myst_to_notebook

    try:
        notebook = myst_to_notebook(text, add_source_map=True)
    except (MystMetadataParsingError, yaml.YAMLError, ValidationError) as error:
        line = next(iter(re.findall(r"at line (\d+)", str(error))), 1)
        problem = getattr(error, "message", error)
        raise CourseError(f"{file}:{line}: malformed metadata. {problem}") from error
    lines = text.splitlines()
    cells = []
    for cell, start in zip(notebook.cells, notebook.metadata.pop("source_map"), strict=True):
        # Jupytext's map points at the fence or break, above any options and blank lines.
        first = cell.source.partition("\n")[0].strip()
        line = next((n for n in range(start, len(lines)) if lines[n].strip() == first), start) + 1
        cells.append(Cell(cell.cell_type == "code", cell.source, cell.metadata, file, line))
        if cell.cell_type == "raw":
            raise cells[-1].error("raw cells are not supported; use a Markdown or code cell")
    prose = [cell for cell in cells if not cell.is_code]
    for cell, marks in zip(prose, find_marks([c.source for c in prose], extensions), strict=True):
        cell.marks = marks
    return cells, notebook.metadata
