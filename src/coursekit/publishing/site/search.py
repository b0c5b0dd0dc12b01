"""Keep folded answers out of search. Sphinx 7 has no public way to do that."""

from pathlib import Path
from typing import Any

from docutils import nodes

from ..source.errors import CourseError


class SearchGuard:
    """Stands in for the builder's `index_page`, and can tell if Sphinx has stopped using it."""

    def __init__(self, builder: Any) -> None:
        if not hasattr(builder, "index_page"):
            raise _unguarded("index_page")
        self._index_page, builder.index_page = builder.index_page, self._index_without_secrets
        self._indexed: set[str] = set()

    def _index_without_secrets(self, docname: str, doctree: nodes.document, title: str) -> None:
        copy = doctree.deepcopy()
        for node in list(copy.findall(nodes.Element)):
            # TeX and chart data would be indexed as words.
            if node.get("secret") or isinstance(node, nodes.math | nodes.math_block | nodes.raw):
                node.parent.remove(node)
        self._index_page(docname, copy, title)
        self._indexed.add(docname)

    def require_guarded(self, written: set[str], site: Path) -> None:
        if not written <= self._indexed:
            raise _unguarded("index_page")
        # search-snippets.js replaces this function.
        if b"Search.htmlToText(" not in (site / "_static/searchtools.js").read_bytes():
            raise _unguarded("Search.htmlToText")


def _unguarded(name: str) -> CourseError:
    return CourseError(
        f"This Sphinx does not use {name}, so search would reveal the solutions. "
        "Install the version in uv.lock."
    )
