"""Make prose mean the same on the site and in JupyterLab, or say why it cannot."""

import re
from collections.abc import Iterator, Sequence

from .cells import Cell
from .errors import CourseError
from .markdown import Edit, Mark

FORMULAS = {"formula", "display", "environment"}
_LABEL = re.compile(r"\\label\{([^{}]*)\}")
_TAG = re.compile(r"\\tag\*?\{((?:[^{}]|\{[^{}]*\})*)\}")
_REFERENCE = re.compile(r"\\(eq)?ref\{([^{}]*)\}")
_NUMBERED_BY_ROW = re.compile(r"\s*\\begin\{(align|alignat|flalign|gather|eqnarray)\*?\}")
_CLOSING = re.compile(
    r"(\\end\{(align|alignat|flalign|gather|eqnarray|equation|multline)\*?\})?\s*$"
)


def prose_faults(cells: Sequence[Cell]) -> Iterator[CourseError]:
    # The solution notebook holds the page's text as it stands, so no rewriting can help there.
    has_notebook = any(cell.is_code for cell in cells)
    numbers, seen = equation_numbers(cells), set()
    for cell, mark in [(each, mark) for each in cells for mark in each.marks]:
        if has_notebook and mark.kind in {"MyST", "target"}:
            yield cell.error(
                "JupyterLab cannot show a MyST directive, role, label or % comment, and this page "
                "has code. Use plain Markdown; for a callout, start a quotation with **Note:**",
                mark,
            )
        elif has_notebook and mark.kind == "price":
            yield cell.error(
                r"JupyterLab would take the text between two $ signs for a formula. Write \\$ for "
                "each dollar sign or, if it is a formula, remove the spaces just inside it",
                mark,
            )
        elif mark.kind == "stray TeX" or (mark.kind in FORMULAS and "$$" in mark.value):
            yield cell.error(
                "this would show as raw TeX. Write $...$, or $$...$$ with a blank line "
                "before and after",
                mark,
            )
        elif mark.kind in {*FORMULAS, "reference"}:
            for label in _LABEL.findall(mark.value):
                if label in seen or mark.kind == "formula":
                    yield cell.error(f"use the label '{label}' once, inside $$...$$", mark)
                seen.add(label)
            for _, label in _REFERENCE.findall(mark.value):
                if label not in numbers:
                    yield cell.error(rf"no formula on this page has \label{{{label}}}", mark)


def equation_numbers(cells: Sequence[Cell]) -> dict[str, str]:
    r"""What each \label is shown as: its own \tag, or else the next number that no tag has."""
    formulas = [mark.value for cell in cells for mark in cell.marks if mark.kind in FORMULAS]
    rows = [row for tex in formulas if r"\label" in tex or r"\tag" in tex for row in _rows(tex)]
    taken = {tag for row in rows for tag in _TAG.findall(row)}
    free = (str(number) for number in range(1, len(rows) + 1) if str(number) not in taken)
    numbers: dict[str, str] = {}
    for row in rows:
        if labels := _LABEL.findall(row):
            numbers |= dict.fromkeys(labels, next(iter(_TAG.findall(row)), None) or next(free))
    return numbers


def portable_edits(cell: Cell, numbers: dict[str, str], dollar: str) -> Iterator[Edit]:
    """Respell whatever the site and JupyterLab read differently. `dollar` is the reader's own."""
    for mark in cell.marks:
        if mark.kind in {"dollar", "price"}:
            yield mark.becomes(dollar)
        elif mark.kind == "callout":
            yield mark.becomes(f"**{mark.value[2:-1].title()}:**")
        elif mark.kind == "reference":
            yield mark.becomes(f"${_plain_tex(mark, numbers)}$")
        elif mark.kind in FORMULAS:
            tex = _plain_tex(mark, numbers)
            if tex != mark.value or mark.kind == "environment":
                # On one line it needs no indent or `>` of the list or quotation that holds it.
                line = " ".join(re.sub(r"(?<!\\)%.*", "", tex).split())
                yield mark.becomes(f"${line}$" if mark.kind == "formula" else f"$${line}$$")


def _rows(tex: str) -> list[str]:
    """The parts of a formula that can each have a number."""
    if not _NUMBERED_BY_ROW.match(tex):
        return [tex]
    rows: list[str] = []
    for piece in tex.split(r"\\"):
        # A line break inside a matrix or cases starts no new row.
        sofar = r"\\".join(rows)
        if sofar.count(r"\begin{") - sofar.count(r"\end{") > 1:
            rows[-1] += rf"\\{piece}"
        else:
            rows.append(piece)
    return rows


def _plain_tex(mark: Mark, numbers: dict[str, str]) -> str:
    """JupyterLab numbers no equation by itself, and a table would take a bar for a cell's end."""

    def tagged(row: str) -> str:
        tags = [rf"\tag{{{numbers.get(label)}}}" for label in _LABEL.findall(row)]
        if tags and not _TAG.search(row):
            row = _CLOSING.sub(lambda closing: f"\n{tags[0]}{closing[0]}", row, count=1)
        return _LABEL.sub("", row)

    def number(reference: re.Match[str]) -> str:
        shown = numbers.get(reference[2])
        return rf"\text{{({shown})}}" if reference[1] else rf"\text{{{shown}}}"

    tex = mark.value
    if r"\label" in tex:
        tex = r"\\".join(map(tagged, _rows(tex)))
    tex = _REFERENCE.sub(number, tex)
    return tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ") if mark.in_table else tex
