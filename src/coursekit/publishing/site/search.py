"""What the search page knows: the open text of each section. Sphinx's own search is off."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

from docutils import nodes

from ..source.page import Page

Section = dict[str, Any]

INDEX = "searchindex.js"
# Only a formula as short as one symbol reads well as text.
_LETTERS = {
    r"\alpha": "α", r"\gamma": "γ", r"\lambda": "λ", r"\mu": "μ", r"\nu": "ν", r"\xi": "ξ",
    r"\rho": "ρ", r"\sigma": "σ", r"\phi": "φ",
}  # fmt: skip
_PLAIN = re.compile(r"[\w.,%+=< -]*")


def sections_of(doctree: nodes.document, page: Page, address: str) -> list[Section]:
    found: list[Section] = []
    for section in doctree.findall(nodes.section):
        heading, *body = section.children
        pieces = [piece for child in body for piece in _open_text(child)]
        terms = [text for text, is_bold in pieces if is_bold]
        text = " ".join("".join(text for text, _ in pieces).split())
        text = re.sub(r"^\d+ minutes ", "", text)
        found.append(
            {
                "id": f"{address}#{section['ids'][0]}" if found else address,
                "page": found[0]["heading"] if found else heading.astext(),
                "heading": heading.astext(),
                "terms": terms,
                "text": text,
                "isLesson": page.is_lesson,
            }
        )
    return found


def _open_text(node: nodes.Node) -> Iterator[tuple[str, bool]]:
    """Each piece, and whether it is bold. Nothing in a fold counts, whatever kind of node it is."""
    if not isinstance(node, nodes.Element):
        yield node.astext(), isinstance(node.parent, nodes.strong)
    elif isinstance(node, nodes.math | nodes.math_block):
        tex = _LETTERS.get(node.astext(), node.astext())
        yield tex if _PLAIN.fullmatch(tex) else " … ", False
    elif not (
        isinstance(node, nodes.section | nodes.raw | nodes.comment)
        or node.get("tag") == "details"
        or "cell_output" in node["classes"]
    ):
        for child in node.children:
            yield from _open_text(child)
        yield "" if isinstance(node, nodes.Inline) else " ", False


def index_script(sections: Iterable[Section]) -> bytes:
    """A script, because a page opened from disk may not fetch. It brings Sphinx's stemmer."""
    stemmers = files("sphinx.search") / "minified-js"
    parts = [(stemmers / f"{name}-stemmer.js").read_text("utf-8") for name in ("base", "porter")]
    return "\n".join([*parts, f"const SECTIONS = {json.dumps(list(sections))};\n"]).encode()
