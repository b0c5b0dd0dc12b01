"""Parse prose as the site does, and say where in the text each link, formula and the like stands.

Other modules check these marks, or replace the text under them. Code is never marked.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from html.parser import HTMLParser
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

Kind = Literal[
    "heading", "link", "picture", "callout", "formula", "display", "environment", "reference",
    "dollar", "price", "stray TeX", "MyST", "target",
]  # fmt: skip

_KINDS: dict[str, Kind] = {
    "link_open": "link",
    "image": "picture",
    "math_inline": "formula",
    "math_inline_double": "display",
    "math_block": "display",
    "myst_target": "target",
    **dict.fromkeys(["myst_role", "colon_fence", "myst_line_comment", "math_block_label"], "MyST"),
    **dict.fromkeys(["substitution_inline", "substitution_block"], "MyST"),
    **dict.fromkeys(["dl_open", "field_list_open"], "MyST"),
}
# What JupyterLab or GitHub gives a meaning and MyST does not, as further rules of the parser.
_FURTHER_RULES: dict[Kind, str] = {
    "dollar": r"\\\\?\$",
    "environment": r"\\begin\{([A-Za-z]+\*?)\}.*?\\end\{\1\}",
    "reference": r"\\(?:eq)?ref\{[^{}]*\}",
    "stray TeX": r"\\(?:begin|end)\{|\$\$(?!.*\$\$)"
    r"|\\\\?[(\[](?=[^\\]*(?:\\[A-Za-z]|[_^=]).*?\\[)\]])",
    "callout": r"\A\[!(?i:note|tip|important|warning|caution)\]",
    # Two dollar signs with no TeX between them, and then one of: a space at either end of words
    # or of bare numbers; a number after each; a bracket that closes at once.
    "price": r"\$(?=[^$\\^_{]+\$)"
    r"(?=(?=\s|[^$]*\s\$)(?:[^$]*[A-Za-z]{2}|[^$A-Za-z]+\$)|\d[^$]*\$\d|\))",
}
_TABLE_RULE = re.compile(r"^[ :-]*\|[ |:-]*$", re.MULTILINE)


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass
class Mark:
    """`value` is a heading's text, a formula's TeX, or where a link or picture leads."""

    kind: Kind
    start: int
    end: int
    value: str
    in_table: bool = False

    def becomes(self, text: str) -> Edit:
        return Edit(self.start, self.end, text)


@dataclass(kw_only=True)
class Link(Mark):
    """A link or picture. The span is its HTML tag, or its Markdown from the closing bracket on."""

    alt: str
    around: tuple[str, str]
    opening_bracket: int | None = None

    @property
    def is_html(self) -> bool:
        return self.opening_bracket is None

    def leading_to(self, url: str) -> Edit:
        return self.becomes((escape(url) if self.is_html else url).join(self.around))

    def as_plain_text(self) -> list[Edit]:
        if self.opening_bracket is None:
            return [self.becomes("<a>")]
        return [Edit(self.opening_bracket, self.opening_bracket + 1, ""), self.becomes("")]


def edited(source: str, edits: Iterable[Edit]) -> str:
    for start, end, text in sorted(edits, reverse=True):
        source = source[:start] + text + source[end:]
    return source


def find_marks(sources: Sequence[str], extensions: frozenset[str]) -> list[list[Mark]]:
    """The marks of each of a page's cells, which share their link definitions."""
    parser = _parser(extensions)
    definitions: dict[str, Any] = {}
    parsed = [parser.parse(source, definitions) for source in sources]
    return [
        list(_marks(source, tokens, parser, definitions))
        for source, tokens in zip(sources, parsed, strict=True)
    ]


@cache
def _parser(extensions: frozenset[str]) -> MarkdownIt:
    # These only restyle text that has been parsed already.
    wanted = set(extensions) - {"linkify", "replacements", "smartquotes", "tasklist", "amsmath"}
    config = MdParserConfig(enable_extensions=wanted, dmath_double_inline=True)
    parser = create_md_parser(config, RendererHTML)
    # As in JupyterLab, formulas are found before a table is cut into cells. Inline text is
    # parsed later, when all link definitions are known.
    parser.disable(["front_matter", "table", "inline", "text_join", "wordcount"])
    rules = parser.inline.ruler
    rules.before("math_inline", "further", _further_rule)
    for name, rule in zip(rules.get_active_rules(), list(rules.getRules("")), strict=True):
        if name != "text":
            rules.at(name, _located(rule))
    return parser


def _further_rule(state: StateInline, silent: bool) -> bool:
    for kind, pattern in _FURTHER_RULES.items() if state.src[state.pos] in "\\$[" else []:
        if found := re.compile(pattern, re.DOTALL).match(state.src, state.pos, state.posMax):
            if not silent:
                token = state.push("further", "", 0)
                token.content, token.meta["kind"] = found[0], kind
            state.pos = found.end()
            return True
    return False


def _located(rule: RuleFuncInlineType) -> RuleFuncInlineType:
    """markdown-it records the lines of blocks, but no place for what stands within them."""

    def located(state: StateInline, silent: bool) -> bool:
        start, index = state.pos, len(state.tokens) + bool(state.pending)
        matched = rule(state, silent)
        if matched and index < len(state.tokens):
            token = state.tokens[index]
            token.meta["span"] = start, state.pos
            if token.type in {"link_open", "image"} and token.markup != "autolink":
                bracket = state.src.index("[", start)
                token.meta["label_end"] = state.md.helpers.parseLinkLabel(state, bracket)
        return matched

    return located


def _marks(
    source: str, blocks: list[Token], parser: MarkdownIt, definitions: dict[str, Any]
) -> Iterator[Mark]:
    lines = source.split("\n")
    line_starts = [0, *(found.end() for found in re.finditer("\n", f"{source}\n"))]
    for index, block in enumerate(blocks):
        if not block.map:
            continue
        start, end = (line_starts[line] for line in block.map)
        if block.type == "math_block":
            start, end = source.index("$$", start), source.rindex("$$", start, end) + 2
        if block.type in _KINDS:
            yield Mark(_KINDS[block.type], start, end, block.content)
        elif block.type == "fence" and block.info.lstrip().startswith("{"):
            yield Mark("MyST", start, end, block.info)
        elif block.type == "html_block":
            yield from _html_links(source, start, end)
        elif block.type == "inline":
            tokens = parser.inline.parse(block.content, parser, definitions, [])
            if blocks[index - 1].type == "heading_open":
                yield Mark("heading", start, end, "".join(token.content for token in tokens))
            # Where each character stands in the source, which may put `>` or `-` before a line.
            places: list[int] = []
            # The parser strips a first line that holds only a no-break space.
            first = next((n for n in range(*block.map) if lines[n].strip()), 0)
            for number, text in enumerate(block.content.split("\n"), start=first):
                stop = line_starts[number] + lines[number].rfind(text.lstrip()) + len(text.lstrip())
                places += range(stop - len(text), stop + 1)
            yield from _inline_marks(
                source, tokens, places, bool(_TABLE_RULE.search(block.content))
            )


def _inline_marks(
    source: str, tokens: list[Token], places: list[int], in_table: bool
) -> Iterator[Mark]:
    for token in tokens:
        if "span" not in token.meta or token.markup == "autolink":
            continue
        start, end = places[token.meta["span"][0]], places[token.meta["span"][1] - 1] + 1
        kind = token.meta.get("kind") or _KINDS.get(token.type)
        if token.type == "html_inline":
            yield from _html_links(source, start, end)
        elif kind in ("link", "picture"):
            title = f' "{escape(str(token.attrs["title"]))}"' if "title" in token.attrs else ""
            yield Link(
                kind,
                places[token.meta["label_end"]],
                end,
                str(token.attrs.get("href", token.attrs.get("src"))),
                alt=token.content,
                around=("](", f"{title})"),
                opening_bracket=source.index("[", start),
            )
        elif kind:
            yield Mark(kind, start, end, token.content, in_table)


def _html_links(source: str, start: int, end: int) -> list[Link]:
    links: list[Link] = []
    leads: dict[str, tuple[str, Kind]] = {"a": ("href", "link"), "img": ("src", "picture")}

    class Finder(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            others = {name: value or "" for name, value in attrs}
            if tag in leads and (url := others.pop(leads[tag][0], "")):
                text = self.get_starttag_text() or ""
                at = source.index(text, links[-1].end if links else start)
                kept = "".join(f' {name}="{escape(value)}"' for name, value in others.items())
                around = f'<{tag}{kept} {leads[tag][0]}="', '">'
                alt = others.get("alt", "")
                links.append(Link(leads[tag][1], at, at + len(text), url, alt=alt, around=around))

    Finder().feed(source[start:end])
    return links
