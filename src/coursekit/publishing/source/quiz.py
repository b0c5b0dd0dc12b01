"""Read a quiz question, and put its options in order."""

import re
import textwrap
from dataclasses import dataclass
from string import ascii_uppercase

from .cells import Cell
from .fingerprints import digest

_OPTION = re.compile(r"^[-*] \[([ xX])\] ", re.MULTILINE)


@dataclass
class Option:
    letter: str
    text: str
    is_right: bool
    reply: str

    @property
    def label(self) -> str:
        # The letter also keeps an option such as "800." from being read as a list.
        return f"**{self.letter}.** {self.text}"

    @property
    def verdict(self) -> str:
        return "Right." if self.is_right else "Not so."


@dataclass
class Question:
    number: int
    text: str
    options: list[Option]
    cell: Cell
    # Where each option, as shown, stands in the cell.
    order: list[int]

    @property
    def id(self) -> str:
        """A reader's saved choice is kept for as long as the options and their order stay."""
        return digest([(option.text, option.is_right) for option in self.options])[:8]


def read_question(cell: Cell, number: int, order: list[int] | None = None) -> Question:
    text, *parts = _OPTION.split(cell.source)
    written = [body.partition("\n\n")[::2] for body in parts[1::2]]
    # Authors favour some places for the right option, so the words alone set the order.
    order = order or sorted(
        range(len(written)), key=lambda n: digest(text.split(), written[n][0].split())
    )
    options = []
    for letter, n in zip(ascii_uppercase, order, strict=False):
        mark, (option, reply) = parts[2 * n], written[n]
        if not reply.strip() or re.search(r"^\S", reply, re.MULTILINE):
            raise cell.error("each option needs a reply, indented under it after a blank line")
        options.append(
            Option(letter, " ".join(option.split()), mark != " ", textwrap.dedent(reply).strip())
        )
    if len(options) < 2 or sum(option.is_right for option in options) != 1:
        raise cell.error("a quiz question needs two or more options, exactly one marked [x]")
    if cell.headings:
        raise cell.error("a heading cannot stand inside a quiz question; put +++ before it")
    return Question(number, text.strip(), options, cell, order)
