"""Show a quotation that opens with **Note:** or the like as the theme's box of that name."""

from docutils import nodes

_BOXES: list[type[nodes.Element]] = [
    nodes.note,
    nodes.tip,
    nodes.important,
    nodes.warning,
    nodes.caution,
]


def box_callouts(doctree: nodes.document) -> None:
    boxes = {box.__name__: box for box in _BOXES}
    for quote in list(doctree.findall(nodes.block_quote)):
        label = quote.next_node(nodes.strong)
        box = label and boxes.get(label.astext().rstrip(":.").lower())
        if label and box and quote.astext().startswith(label.astext()):
            label.parent.remove(label)
            quote.replace_self(box("", *quote.children))
