"""Links between pages: where they lead, and whether anything is there."""

import posixpath
import re
from collections.abc import Mapping

from myst_parser.mdit_to_docutils.base import default_slugify

from .cells import Cell
from .page import Page

INTERNAL_LINK = re.compile(r"\]\((?P<file>[\w./-]+\.md)?(?:#(?P<anchor>[^)\s]+))?\)")


def linked_docname(link: re.Match[str], page: Page) -> str:
    if not link["file"]:
        return page.docname
    folder = posixpath.dirname(page.docname)
    return posixpath.normpath(posixpath.join(folder, link["file"].removesuffix(".md")))


def headings_by_anchor(page: Page) -> dict[str, str]:
    prose = [block for block in page.blocks if isinstance(block, Cell)]
    found = {default_slugify(title): title for cell in prose for title in cell.headings}
    return found | {exercise.anchor: exercise.heading for exercise in page.exercises}


def require_working_links(pages: Mapping[str, Page]) -> None:
    """Sphinx only warns of a broken link, and only while it rebuilds the page that holds it."""
    anchors = {docname: headings_by_anchor(page) for docname, page in pages.items()}
    for page in pages.values():
        for cell in page.cells:
            for link in [] if cell.is_code else INTERNAL_LINK.finditer(cell.source):
                docname, offset = (
                    linked_docname(link, page),
                    cell.source[: link.start()].count("\n"),
                )
                if docname not in pages:
                    raise cell.error(f"{docname}.md is linked to, but is not in _toc.yml", offset)
                if link["anchor"] and link["anchor"] not in anchors[docname]:
                    raise cell.error(f"{docname}.md has no section #{link['anchor']}", offset)
