"""How long a lesson takes, by one rule, and where a long one splits into two sittings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from .cells import Cell
from .markdown import Edit, Mark
from .page import Exercise, Page
from .quiz import Question

# book/instructors.md states this rule.
_WORDS_A_MINUTE = 120
_MINUTES_FOR_CODE, _MINUTES_FOR_WRITING = 6, 4
_STEP = 5
_LONGEST_SITTING = 100
_STATED = re.compile(r"\*\*Time:\*\*\D*(\d+)")


@dataclass
class Section:
    cell: Cell
    heading: Mark
    exact_minutes: float = 0

    @property
    def minutes(self) -> int:
        return _STEP * round(self.exact_minutes / _STEP)


class Timing:
    """A lesson that states a `**Time:**` of its own keeps it, and gets no further notes."""

    def __init__(self, page: Page) -> None:
        self._lead = next(iter(page.cells), None)
        stated = _STATED.search(self._lead.source) if self._lead else None
        self._sections = _sections(page) if page.is_lesson and not stated else []
        self.minutes = int(stated[1]) if stated else sum(s.minutes for s in self._sections)
        self._halfway = self._nearest_to_half() if self.minutes > _LONGEST_SITTING else None

    def _nearest_to_half(self) -> Section | None:
        starts = zip(
            self._sections[1:], accumulate(s.minutes for s in self._sections), strict=False
        )
        return min(starts, key=lambda s: abs(2 * s[1] - self.minutes), default=[None])[0]

    def edits(self, cell: Cell) -> Iterator[Edit]:
        """The notes that state the times, for one of the page's cells."""
        own = [section for section in self._sections if section.cell is cell]
        if cell is self._lead and self.minutes and self._sections:
            sittings = ", in two sittings" if self._halfway else ""
            at = own[0].heading.start if own else len(cell.source)
            yield Edit(at, at, f"\n\n**Time:** about {self.minutes} minutes{sittings}.\n\n")
        for section in own:
            start, end = section.heading.start, min(section.heading.end, len(cell.source))
            if section is self._halfway:
                note = "> **Tip:** You are about halfway. This is a good place to end a sitting."
                yield Edit(start, start, f"\n{note}\n\n")
            if section.minutes:
                yield Edit(end, end, f"\n*{section.minutes} minutes*\n")


def _sections(page: Page) -> list[Section]:
    """What stands before the first section counts towards it."""
    sections: list[Section] = []
    lead = 0.0

    def spend(minutes: float) -> None:
        nonlocal lead
        if sections:
            sections[-1].exact_minutes += minutes
        else:
            lead += minutes

    for block in page.blocks:
        if isinstance(block, Exercise):
            cells = [block.prompt, *block.hints, block.answer, *block.explanation]
            spend(sum(_reading(cell.source) for cell in cells if cell))
            spend(_MINUTES_FOR_CODE if block.check else _MINUTES_FOR_WRITING)
        elif isinstance(block, Question):
            spend(_reading(block.cell.source))
        else:
            read = 0
            for mark in block.marks:
                if mark.kind == "heading" and block.source.startswith("## ", mark.start):
                    spend(_reading(block.source[read : mark.start]))
                    sections.append(Section(block, mark, 0 if sections else lead))
                    read = mark.start
            spend(_reading(block.source[read:]))
    return sections


def _reading(source: str) -> float:
    return len(source.split()) / _WORDS_A_MINUTE
