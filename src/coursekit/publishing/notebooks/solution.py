"""The solution notebook: the page's Jupytext pair, with the same cells and their outputs."""

import platform
from typing import Any

from nbformat import NotebookNode

from ..source.course import Course
from ..source.page import Page
from .assembly import KERNEL, assemble, code, markdown, with_files

_PAIRING = "book///md:myst,notebooks/solutions///ipynb"
# What JupyterLab writes once the kernel has started. With less, saving would change the file.
_LANGUAGE = {
    "codemirror_mode": {"name": "ipython", "version": 3},
    "file_extension": ".py",
    "mimetype": "text/x-python",
    "name": "python",
    "nbconvert_exporter": "python",
    "version": platform.python_version(),
}


def solution_notebook(page: Page, course: Course) -> NotebookNode:
    cells = [
        code(cell.source, cell.outputs, **cell.metadata)
        if cell.is_code
        else markdown(cell.source, **cell.metadata)
        for cell in page.cells
    ]
    for count, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), start=1):
        cell.execution_count = count
    return with_files(assemble(cells, **_metadata(page)), course.root, page.files)


def _metadata(page: Page) -> dict[str, Any]:
    """Jupytext opens a pair only if this turns back into the page's front matter and fences."""
    front = page.front_matter
    pairing = {"formats": _PAIRING} | front.get("jupytext", {})
    pairing.pop("text_representation", None)
    lexer = front.get("jupyter", {}).get("jupytext", {}).get("default_lexer", "ipython3")
    return {
        "jupytext": pairing | {"default_lexer": lexer},
        "kernelspec": front.get("kernelspec", KERNEL),
        "language_info": _LANGUAGE | {"pygments_lexer": lexer},
    }
