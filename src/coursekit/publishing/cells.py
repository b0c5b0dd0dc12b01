"""Read a Markdown notebook into cells that know their place in the file."""

import re
from dataclasses import dataclass, field
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .errors import CourseError

_MARKDOWN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin)
_DIRECTIVE = re.compile(r"^\s*(`{3,}|:{3,})\s*\{|(?<![`\w])\{[a-z:-]+\}`")


@dataclass(eq=False)
class Cell:
    """One cell of a page. `line` is where its first line of source stands in `file`."""

    is_code: bool
    source: str
    metadata: dict[str, Any]
    file: str
    line: int
    outputs: list[dict[str, Any]] = field(default_factory=list)
    headings: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.headings = [] if self.is_code else headings(self.source)

    @property
    def tags(self) -> list[str]:
        return list(self.metadata.get("tags", []))

    def error(self, problem: str, offset: int = 0) -> CourseError:
        """Make an error that points `offset` lines into this cell."""
        return CourseError(f"{self.file}:{self.line + offset}: {problem}")


def headings(source: str) -> list[str]:
    """The plain text of each heading in some Markdown."""
    # Parsing is slow, and most cells plainly have none.
    tokens = _MARKDOWN.parse(source) if re.search(r"#\s|[=-]\s*$", source, re.MULTILINE) else []
    return [
        "".join(child.content for child in tokens[index + 1].children or [])
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    ]


def read_cells(text: str, file: str) -> list[Cell]:
    """Split a page into its cells, exactly as Jupytext does."""
    # Slow to load, and not needed unless a page changed.
    from jupytext.myst import MystMetadataParsingError, myst_to_notebook

    try:
        notebook = myst_to_notebook(text, add_source_map=True)
    except MystMetadataParsingError as error:
        raise CourseError(f"{file}: {error}") from error
    lines = text.splitlines()
    cells = []
    for cell, start in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        # Jupytext's map points at the fence or break, above any options and blank lines.
        first = cell.source.partition("\n")[0].strip()
        line = next((n for n in range(start, len(lines)) if lines[n].strip() == first), start) + 1
        cells.append(Cell(cell.cell_type == "code", cell.source, cell.metadata, file, line))
        if cell.cell_type == "raw":
            raise cells[-1].error("raw cells are not supported; use a Markdown or code cell")
    return cells


def require_portable_markdown(cell: Cell) -> None:
    """Refuse Markdown that the site or JupyterLab would show as raw markup."""
    for offset, line in enumerate(cell.source.splitlines()):
        if _DIRECTIVE.search(line):
            raise cell.error("JupyterLab cannot show a MyST directive or role", offset)
    for token in _MARKDOWN.parse(cell.source) if "$$" in cell.source else []:
        prose = [child for child in token.children or [] if child.type != "code_inline"]
        if token.map and "$$" in token.content and any("$" in child.content for child in prose):
            raise cell.error("put a blank line before and after $$ ... $$", token.map[0])
