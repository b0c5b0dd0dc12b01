"""Derive starter code, and the answer as readers see it, from an answer cell."""

import ast
import re
from collections.abc import Sequence

from .cells import Cell

MARKER = re.compile(r"^(\s*)#+\s*(BEGIN|END)[ _-]*SOLUTION\s*$", re.IGNORECASE)
_TIMER = re.compile(r"\A%%.*|(?<![^\n])([ \t]*)%time +")


def _parse(source: str) -> ast.Module:
    """Parse a cell that may use IPython's magics, keeping its line numbers."""
    source = _TIMER.sub(r"\1", source)
    try:
        return ast.parse(source)
    except SyntaxError:
        # Slow to load, and seldom needed.
        from IPython.core.inputtransformer2 import TransformerManager

        lines = TransformerManager().do_token_transforms(f"{source}\n".splitlines(keepends=True))
        return ast.parse("".join(lines))


def parse_code(cell: Cell) -> ast.Module:
    try:
        return _parse(cell.source)
    except SyntaxError as error:
        raise cell.error(f"invalid Python: {error.msg}", (error.lineno or 1) - 1) from error


def without_markers(cell: Cell) -> str:
    return "\n".join(line for line in cell.source.splitlines() if not MARKER.match(line))


def starter_code(cell: Cell, asked: Sequence[str]) -> str:
    """Replace each solution region with `name = ...` for the asked names it binds, or `...`."""
    regions = _regions(cell)
    statements = parse_code(cell).body
    lines = cell.source.splitlines()
    for begin, end in reversed(regions):
        inside = [statement for statement in statements if begin < statement.lineno - 1 < end]
        bound = {name for statement in inside for name in _bound_names(statement)}
        blanks = [f"{name} = ..." for name in asked if name in bound] or ["..."]
        indent = lines[begin][: lines[begin].index("#")]
        lines[begin : end + 1] = [indent + blank for blank in blanks]
    starter = "\n".join(lines)
    try:
        _parse(starter)
    except SyntaxError as error:
        raise cell.error("a solution region must hold whole statements", regions[0][0]) from error
    return starter


def _regions(cell: Cell) -> list[tuple[int, int]]:
    regions = []
    begin = None
    for offset, line in enumerate(cell.source.splitlines()):
        if not (marker := MARKER.match(line)):
            continue
        if marker[2].upper() == "BEGIN":
            if begin is not None:
                break
            begin = offset
        elif begin is None:
            raise cell.error("# END SOLUTION has no # BEGIN SOLUTION before it", offset)
        else:
            regions.append((begin, offset))
            begin = None
    if begin is not None:
        raise cell.error("# BEGIN SOLUTION is not closed by # END SOLUTION", begin)
    if not regions:
        raise cell.error("this answer has no solution between # BEGIN SOLUTION and # END SOLUTION")
    return regions


def _bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return {
        node.id
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
