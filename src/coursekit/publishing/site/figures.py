"""Pictures that are described, load lazily and reserve their space."""

from collections.abc import Iterator
from html import escape
from urllib.parse import quote, unquote, urlsplit

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.writers.html5 import HTML5Translator

from ..source.errors import CourseError
from ..source.page import Page


def prepare_pictures(doctree: nodes.document, page: Page) -> Iterator[CourseError]:
    # These have been checked already, which leaves the pictures of directives and outputs.
    linked = {link.value for cell in page.cells for link in cell.links}
    for node in doctree.findall(nodes.image):
        if not node.get("alt", "").strip() and node["uri"] not in linked:
            line = get_source_line(node)[1]
            yield CourseError(f"{page.docname}.md:{line}: {node['uri']} needs alternative text")
        if not urlsplit(node["uri"]).scheme:
            # MyST writes a space in a file's name as %20, and Sphinx would look for just that.
            node["uri"] = unquote(node["uri"])


def visit_image(translator: HTML5Translator, node: nodes.image) -> None:
    """Sphinx gives sizes as a style, which distorts a picture or shifts the page as it shrinks."""
    builder = translator.builder
    source = node["uri"]
    if source in builder.images:
        source = f"{builder.imgpath}/{quote(builder.images[source])}"
    classes = [*node["classes"], *([f"align-{node['align']}"] if "align" in node else [])]
    given = {side: node.get(side) for side in ("width", "height")} | {"class": " ".join(classes)}
    others = "".join(f' {name}="{escape(value)}"' for name, value in given.items() if value)
    translator.body.append(
        f'<img src="{escape(source)}" alt="{escape(node["alt"])}"{others} loading="lazy">'
    )
    raise nodes.SkipNode
